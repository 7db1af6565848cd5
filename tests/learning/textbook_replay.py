"""Learning from a replay buffer, and other rules from outside the book, for one run."""

import copy

import numpy as np
from textbook_control import action_values, chances, choose
from textbook_optimizers import Optimizer
from textbook_prediction import every_step


def control_steps(world, q, p):
    for S in world.starts():
        while not world.over:
            A = choose(world, q, p, S)
            R, S2 = world.step(S, A)
            yield S, A, 1, R, S2, 0 if world.terminal else p.gamma
            S = S2


def minibatches(world, q, p, steps):
    """Each minibatch, with the values that it bootstraps from."""
    buffer, drawn, frozen = {}, 0, copy.copy(q)
    frozen.w = np.array(q.w)
    for transition in steps:
        buffer[(world.steps - 1) % p.buffer] = transition
        if world.steps > p.warmup and world.steps % p.update_every == 0:
            for _ in range(p.updates):
                u, drawn = world.random("replay", drawn, p.batch_size)[:, 0], drawn + 1
                yield [buffer[int(one * len(buffer))] for one in u], frozen if p.target_every else q
        if p.target_every and world.steps % p.target_every == 0:
            frozen.w = np.array(q.w)


def semi_gradient(world, q, p, steps, next_value):
    for batch, frozen in minibatches(world, q, p, steps):
        g = 0
        for S, A, rho, R, S2, gamma in batch:
            A = min(A, q.outputs - 1)
            delta = R + gamma * next_value(q if p.double else frozen, frozen, S2) - q(S, A)
            delta = np.clip(delta, -1, 1) if p.loss == "huber" else delta
            g = g + rho * delta * q.gradient(S, A) / len(batch)
        q.w += p.alpha * g


def q_learning(world, q, p):
    """Mnih et al. 2015, and van Hasselt et al. 2016."""

    def best(choosing, valuing, S):
        return valuing(S, action_values(choosing, S).argmax())

    semi_gradient(world, q, p, control_steps(world, q, p), best)


def expected_sarsa(world, q, p):
    def mean(choosing, valuing, S):
        return chances(choosing, p, S) @ action_values(valuing, S)

    semi_gradient(world, q, p, control_steps(world, q, p), mean)


def td(world, v, p):
    semi_gradient(world, v, p, every_step(world, p), lambda _, valuing, S: valuing(S))


def last_features(q, S, A):
    """φ(S), in the action's own block."""
    if not hasattr(q, "parts"):
        return q.gradient(S, A)
    return np.outer(np.arange(q.outputs) == A, q.parts(S)[1][:-1]).ravel()


def qrc(world, q, p):
    """Ghiassian et al. 2020."""
    h, second = 0, Optimizer(getattr(q, "optimizer_settings", None))
    for batch, _ in minibatches(world, q, p, control_steps(world, q, p)):
        g = g_h = 0
        for S, A, _, R, S2, gamma in batch:
            best, phi = action_values(q, S2).argmax(), last_features(q, S, A)
            delta, estimate = R + gamma * q(S2, best) - q(S, A), np.sum(h * phi)
            g = g + delta * q.gradient(S, A) - gamma * estimate * q.gradient(S2, best)
            g_h = g_h + (delta - estimate) * phi
        q.w += p.alpha * g / len(batch)
        h = h + second.step(p.beta or p.alpha, np.asarray(g_h / len(batch) - p.penalty * h))


def tdrc(world, v, p):
    """With an optimizer for each of the two vectors."""
    h, second = np.zeros(len(v.w)), Optimizer(v.optimizer_settings)
    for S, _, rho, R, S2, gamma in every_step(world, p):
        x, x2, delta = v.gradient(S), v.gradient(S2), R + gamma * v(S2) - v(S)
        v.w += p.alpha * rho * (delta * x - gamma * (h @ x) * x2)
        h = h + second.step(p.beta, rho * (delta - h @ x) * x - p.penalty * h)


def obgd_sarsa(world, q, p):
    """Elsayed et al. 2024."""
    bound = []
    for S in world.starts():
        A, z = choose(world, q, p, S), 0
        while not world.over:
            R, S2 = world.step(S, A)
            A2 = choose(world, q, p, S2)
            delta = R + (0 if world.terminal else p.gamma * q(S2, A2)) - q(S, A)
            z = p.gamma * p.lambda_ * z + q.gradient(S, A)
            M = p.alpha * q.optimizer_settings["kappa"] * max(abs(delta), 1) * abs(z).sum()
            q.w = q.w + p.alpha * delta * z / max(M, 1)
            S, A = S2, A2
            bound.append(M > 1)
    assert any(bound)
