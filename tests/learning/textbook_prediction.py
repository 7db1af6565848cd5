"""The prediction algorithms of Sutton & Barto (2nd edition), box by box.

Each takes a `World`, values `v` and settings `p`, and changes `v.w`. On-policy, ρ is 1.
"""

from itertools import count
from math import prod

import numpy as np
from textbook_world import Average


def chances(world, policy, S):
    actions = len(world.env.actions)
    return [1 / actions] * actions if policy == "uniform" else policy["table"][S.item()]


def episode(world, p, S):
    """S, A, ρ, R, S′ and γ for each step of the behaviour. γ is 0 if S′ is terminal."""
    while not world.over:
        b = chances(world, p.behavior, S)
        A = world.draw("behavior", b)
        R, S2 = world.step(S, A)
        yield S, A, chances(world, p.policy, S)[A] / b[A], R, S2, 0 if world.terminal else p.gamma
        S = S2


def every_step(world, p):
    for start in world.starts():
        yield from episode(world, p, start)


def true_action_values(world, p):
    """By iterative policy evaluation (Section 4.1)."""
    mdp, pi = world.env.mdp, np.array(p.policy["table"])
    Q = np.zeros(pi.shape)
    for _ in range(400):
        V, Q = np.append((pi * Q).sum(1), 0), np.zeros(pi.shape)
        backups = mdp.probability * (mdp.reward + p.gamma * V[mdp.next_state])
        np.add.at(Q, (mdp.state, mdp.action), backups)
    return Q


def oracle(world, v, p):
    """Equation 9.5."""
    Q = true_action_values(world, p)
    for S, A, *_ in every_step(world, p):
        if p.learns == "action_values":
            v.w += p.alpha * (Q[S.item(), A] - v(S, A)) * v.gradient(S, A)
        else:
            v.w += p.alpha * (Q[S.item()] @ chances(world, p.policy, S) - v(S)) * v.gradient(S)


def returns(world, v, p):
    """For each visit that counts, once its episode ends: S, G, the importance-sampling ratio, and
    the gradient of G, which is zero unless the episode was cut.
    """
    for start in world.starts():
        S, _, rho, R, S2, gamma = zip(*episode(world, p, start), strict=True)
        if world.interrupted:
            return
        R = [*R[:-1], R[-1] + gamma[-1] * v(S2[-1])]
        last = v.gradient(S2[-1])
        seen = [state.tolist() for state in S]
        for t in range(len(S)):
            if p.visit == "every" or seen[t] not in seen[:t]:
                G = sum(p.gamma**k * r for k, r in enumerate(R[t:]))
                yield S[t], G, prod(rho[t:]), prod(gamma[t:]) * last


def monte_carlo(world, v, p):
    """Section 9.3."""
    for S, G, rho, _ in returns(world, v, p):
        v.w += p.alpha * rho * (G - v(S)) * v.gradient(S)


def batch_monte_carlo(world, v, p):
    """Weighted least squares on all returns, moving the first weights as little as it can."""
    A = b = 0
    for S, G, rho, slope in returns(world, v, p):
        x = v.gradient(S)
        A, b = A + rho * np.outer(x, x - slope), b + rho * (G - v(S)) * x
    v.w += np.linalg.lstsq(A, b, rcond=1e-11)[0]


def td(world, v, p):
    """Sections 9.3 and 11.1."""
    for S, _, rho, R, S2, gamma in every_step(world, p):
        v.w += p.alpha * rho * (R + gamma * v(S2) - v(S)) * v.gradient(S)


def n_step_td(world, v, p):
    """Section 9.4, with the ratios of Equation 7.9."""
    for start in world.starts():
        steps, S, rho, R, T = episode(world, p, start), [start], [], [None], np.inf
        for t in count():
            if t < T:
                _, _, ratio, reward, S2, _ = next(steps)
                S, rho, R = [*S, S2], [*rho, ratio], [*R, reward]
                last, T = 0 if world.terminal else v(S2), t + 1 if world.over else T
            tau = t - p.n + 1
            if tau >= 0:
                end = min(tau + p.n, T)
                G = sum(p.gamma ** (i - tau - 1) * R[i] for i in range(tau + 1, end + 1))
                G += p.gamma ** (end - tau) * last
                v.w += p.alpha * prod(rho[tau:end]) * (G - v(S[tau])) * v.gradient(S[tau])
            if tau == T - 1 or world.interrupted:
                break


def td_lambda(world, v, p):
    """Sections 12.2 and 12.9."""
    for start in world.starts():
        z = 0 * v.w
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            z = rho * (p.gamma * p.lambda_ * z + v.gradient(S))
            if p.trace == "replacing":
                z[v.gradient(S) > 0] = 1
            v.w += p.alpha * (R + gamma * v(S2) - v(S)) * z


def true_online_td(world, v, p):
    """Section 12.5."""
    decay = p.gamma * p.lambda_
    for start in world.starts():
        z, V_old = 0 * v.w, 0
        for S, _, _, R, S2, gamma in episode(world, p, start):
            x, V, V2 = v.gradient(S), v(S), v(S2)
            delta = R + gamma * V2 - V
            z = decay * z + (1 - p.alpha * decay * z @ x) * x
            v.w += p.alpha * (delta + V - V_old) * z - p.alpha * (V - V_old) * x
            V_old = V2


def lstd(world, v, p):
    """Section 9.8, with Boyan's trace, moving the first weights as little as it can."""
    A, b = np.zeros((len(v.w), len(v.w))), 0 * v.w
    for start in world.starts():
        z = 0 * v.w
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            z = rho * (p.gamma * p.lambda_ * z + v.gradient(S))
            A += np.outer(z, v.gradient(S) - gamma * v.gradient(S2))
            b += R * z
    v.w += np.linalg.lstsq(A, b - A @ v.w, rcond=1e-11)[0]


def gtd2(world, v, p):
    """Section 11.7."""
    h = 0 * v.w
    for S, _, rho, R, S2, gamma in every_step(world, p):
        x, x2, delta = v.gradient(S), v.gradient(S2), R + gamma * v(S2) - v(S)
        v.w += p.alpha * rho * (x - gamma * x2) * (x @ h)
        h += p.beta * rho * (delta - h @ x) * x


def tdc(world, v, p):
    """Section 11.7. With a penalty, it is TDRC (Ghiassian et al. 2020)."""
    h = 0 * v.w
    for S, _, rho, R, S2, gamma in every_step(world, p):
        x, x2, delta = v.gradient(S), v.gradient(S2), R + gamma * v(S2) - v(S)
        v.w += p.alpha * rho * (delta * x - gamma * x2 * (x @ h))
        h += p.beta * (rho * (delta - h @ x) * x - (p.penalty or 0) * h)


def gradient_td_lambda(world, v, p):
    """GTD(λ) of Section 12.11. Ghiassian & Sutton (2021) give GTD2(λ) and TDRC(λ)."""
    h = 0 * v.w
    for start in world.starts():
        z = 0 * v.w
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            x, x2, delta = v.gradient(S), v.gradient(S2), R + gamma * v(S2) - v(S)
            z = rho * (p.gamma * p.lambda_ * z + x)
            first = (h @ x) * x if p.name == "gtd2" else delta * z
            v.w += p.alpha * (first - gamma * (1 - p.lambda_) * (z @ h) * x2)
            h += p.beta * (delta * z - (h @ x) * x - (p.penalty or 0) * h)


def hybrid_td(world, v, p):
    """HTD(λ), Section 12.11."""
    h = 0 * v.w
    for start in world.starts():
        z = z_b = 0 * v.w
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            x, x2, delta = v.gradient(S), v.gradient(S2), R + gamma * v(S2) - v(S)
            z, z_b = rho * (p.gamma * p.lambda_ * z + x), p.gamma * p.lambda_ * z_b + x
            v.w += p.alpha * delta * z + p.alpha * ((z - z_b) @ h) * (x - gamma * x2)
            h += p.beta * delta * z - p.beta * (z_b @ h) * (x - gamma * x2)


def tree_backup(world, v, p):
    """Ghiassian & Sutton (2021)."""
    for start in world.starts():
        z, last_pi = 0 * v.w, 0
        for S, A, rho, R, S2, gamma in episode(world, p, start):
            z = p.gamma * p.lambda_ * last_pi * z + v.gradient(S)
            v.w += p.alpha * rho * (R + gamma * v(S2) - v(S)) * z
            last_pi = chances(world, p.policy, S)[A]


def vtrace(world, v, p):
    """Espeholt et al. (2018), in its backward view."""
    for start in world.starts():
        z, last_rho = 0 * v.w, 0
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            z = p.gamma * p.lambda_ * min(1, last_rho) * z + v.gradient(S)
            v.w += p.alpha * min(rho, p.rho_max or np.inf) * (R + gamma * v(S2) - v(S)) * z
            last_rho = rho


def emphatic_td(world, v, p):
    """Section 12.11, with an interest of 1."""
    for start in world.starts():
        z, F, last_rho = 0 * v.w, 0, 0
        for S, _, rho, R, S2, gamma in episode(world, p, start):
            F = last_rho * (p.followon_decay or p.gamma) * F + 1
            M = p.lambda_ + (1 - p.lambda_) * F
            z = rho * (p.gamma * p.lambda_ * z + M * v.gradient(S))
            v.w += p.alpha * (R + gamma * v(S2) - v(S)) * z
            last_rho = rho


def differential_td(world, v, p):
    """Equations 10.10 and 11.4."""
    average = Average(p)
    for S, _, rho, R, S2, _ in every_step(world, p):
        delta = R - average.value + v(S2) - v(S)
        average.learn(R, delta, rho)
        v.w += p.alpha * rho * delta * v.gradient(S)
