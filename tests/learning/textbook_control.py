"""The control algorithms of Sutton & Barto (2nd edition), box by box.

Each takes a `World`, action values `q` and settings `p`, and changes `q.w`. An episode that is
cut is not terminal, so it bootstraps from the value that its last state has at that moment.
"""

from itertools import count

import numpy as np
from textbook_world import Average


def action_values(q, S):
    return np.array([q(S, a) for a in range(q.outputs)])


def chances(q, p, S):
    Q = action_values(q, S)
    if p.temperature:
        return np.exp(Q / p.temperature) / np.exp(Q / p.temperature).sum()
    best = Q.max() == Q
    return p.epsilon / len(Q) + (1 - p.epsilon) * best / best.sum()


def choose(world, q, p, S):
    if p.temperature:
        return world.draw("explore", chances(q, p, S))
    u, Q = world.chance("explore"), action_values(q, S)
    if u < p.epsilon:
        return int(u / p.epsilon * len(Q))
    return world.draw("ties", Q.max() == Q)


def expected_value(q, p, S):
    return chances(q, p, S) @ action_values(q, S)


def best_value(q, p, S):
    return action_values(q, S).max()


def sarsa(world, q, p):
    """Section 10.1."""
    for S in world.starts():
        A = choose(world, q, p, S)
        while not world.over:
            R, S2 = world.step(S, A)
            if world.terminal:
                q.w += p.alpha * (R - q(S, A)) * q.gradient(S, A)
                break
            A2 = choose(world, q, p, S2)
            q.w += p.alpha * (R + p.gamma * q(S2, A2) - q(S, A)) * q.gradient(S, A)
            S, A = S2, A2


def q_learning(world, q, p, next_value=best_value):
    """Section 6.5, with the update of Section 11.1."""
    for S in world.starts():
        while not world.over:
            A = choose(world, q, p, S)
            R, S2 = world.step(S, A)
            target = R if world.terminal else R + p.gamma * next_value(q, p, S2)
            q.w += p.alpha * (target - q(S, A)) * q.gradient(S, A)
            S = S2


def expected_sarsa(world, q, p):
    """Section 6.6."""
    q_learning(world, q, p, expected_value)


def n_step_sarsa(world, q, p, expected=False):
    """Section 10.2. Expected Sarsa, as with one step, picks its action after the update."""
    for start in world.starts():
        S, A, R, T = [start], [choose(world, q, p, start)], [None], np.inf
        for t in count():
            if t < T:
                reward, S2 = world.step(S[t], A[t])
                R, S, A = [*R, reward], [*S, S2], [*A, choose(world, q, p, S2)]
                last = expected_value(q, p, S2) if expected else q(S2, A[t + 1])
                if world.over:
                    T, last = t + 1, 0 if world.terminal else last
            tau = t - p.n + 1
            if tau >= 0:
                end = min(tau + p.n, T)
                G = sum(p.gamma ** (i - tau - 1) * R[i] for i in range(tau + 1, end + 1))
                G += p.gamma ** (end - tau) * last
                q.w += p.alpha * (G - q(S[tau], A[tau])) * q.gradient(S[tau], A[tau])
            if expected and t + 1 < T:
                A[t + 1] = choose(world, q, p, S[t + 1])
            if tau == T - 1 or world.interrupted:
                break


def n_step_expected_sarsa(world, q, p):
    """Equation 7.7."""
    n_step_sarsa(world, q, p, expected=True)


def sarsa_lambda(world, q, p):
    """Section 12.7, with accumulating or replacing traces."""
    for S in world.starts():
        A, z = choose(world, q, p, S), 0 * q.w
        while not world.over:
            R, S2 = world.step(S, A)
            delta, x = R - q(S, A), q.gradient(S, A)
            z = np.where(x > 0, 1, z) if p.trace == "replacing" else z + x
            A2 = choose(world, q, p, S2)
            if not world.terminal:
                delta += p.gamma * q(S2, A2)
            q.w += p.alpha * delta * z
            S, A, z = S2, A2, p.gamma * p.lambda_ * z


def true_online_sarsa(world, q, p):
    """Section 12.7."""
    decay = p.gamma * p.lambda_
    for S in world.starts():
        A = choose(world, q, p, S)
        x, z, Q_old = q.gradient(S, A), 0 * q.w, 0
        while not world.over:
            R, S = world.step(S, A)
            A = choose(world, q, p, S)
            x2 = 0 * x if world.terminal else q.gradient(S, A)
            Q, Q2 = q.w @ x, q.w @ x2
            delta = R + p.gamma * Q2 - Q
            z = decay * z + (1 - p.alpha * decay * z @ x) * x
            q.w += p.alpha * (delta + Q - Q_old) * z - p.alpha * (Q - Q_old) * x
            Q_old, x = Q2, x2


def watkins_q(world, q, p):
    """Section 12.10: the trace ends at an action that is not greedy."""
    for S in world.starts():
        z = 0 * q.w
        while not world.over:
            A = choose(world, q, p, S)
            if q(S, A) < best_value(q, p, S):
                z = 0 * z
            R, S2 = world.step(S, A)
            target = R if world.terminal else R + p.gamma * best_value(q, p, S2)
            z = p.gamma * p.lambda_ * z + q.gradient(S, A)
            q.w += p.alpha * (target - q(S, A)) * z
            S = S2


def monte_carlo_control(world, q, p):
    """Section 5.4, with the gradient update of Section 9.3."""
    for S in world.starts():
        A, pairs, rewards = choose(world, q, p, S), [], []
        while not world.over:
            pairs.append((S, A))
            R, S = world.step(S, A)
            rewards.append(R)
            A = choose(world, q, p, S)
        if world.interrupted:
            return
        rewards.append(0 if world.terminal else q(S, A))
        seen = [(S.tolist(), A) for S, A in pairs]
        for t, (S, A) in enumerate(pairs):
            if p.visit == "every" or seen[t] not in seen[:t]:
                G = sum(p.gamma**k * R for k, R in enumerate(rewards[t:]))
                q.w += p.alpha * (G - q(S, A)) * q.gradient(S, A)


def greedy_gq(world, q, p):
    """Maei, Szepesvári, Bhatnagar & Sutton (2010)."""
    h = 0 * q.w
    for S in world.starts():
        while not world.over:
            A = choose(world, q, p, S)
            R, S2 = world.step(S, A)
            x = q.gradient(S, A)
            x2 = 0 * x if world.terminal else q.gradient(S2, action_values(q, S2).argmax())
            delta = R + p.gamma * q.w @ x2 - q.w @ x
            q.w += p.alpha * (delta * x - p.gamma * (h @ x) * x2)
            h, S = h + p.beta * (delta - h @ x) * x, S2


def differential_sarsa(world, q, p):
    """Section 10.3."""
    average = Average(p)
    for S in world.starts():
        A = choose(world, q, p, S)
        while not world.over:
            R, S2 = world.step(S, A)
            A2 = choose(world, q, p, S2)
            delta = R - average.value + q(S2, A2) - q(S, A)
            average.learn(R, delta)
            q.w += p.alpha * delta * q.gradient(S, A)
            S, A = S2, A2
    return average.value


def differential_q_learning(world, q, p):
    """Wan, Naik & Sutton (2021)."""
    average = Average(p)
    for S in world.starts():
        while not world.over:
            A = choose(world, q, p, S)
            R, S2 = world.step(S, A)
            delta = R - average.value + best_value(q, p, S2) - q(S, A)
            average.learn(R, delta)
            q.w += p.alpha * delta * q.gradient(S, A)
            S = S2
    return average.value


def differential_n_step_sarsa(world, q, p):
    """Section 10.5."""
    average = Average(p)
    for start in world.starts():
        S, A, R, T = [start], [choose(world, q, p, start)], [None], np.inf
        for t in count():
            stepped, tau = t < T, t - p.n + 1
            if stepped:
                reward, S2 = world.step(S[t], A[t])
                R, S, A = [*R, reward], [*S, S2], [*A, choose(world, q, p, S2)]
                last, T = q(S2, A[t + 1]), t + 1 if world.over else T
            if tau >= 0:
                excess = sum(R[i] - average.value for i in range(tau + 1, min(tau + p.n, T) + 1))
                delta = excess + last - q(S[tau], A[tau])
                q.w += p.alpha * delta * q.gradient(S[tau], A[tau])
            if p.average_from == "reward" and stepped:
                average.move(reward - average.value)
            if p.average_from == "td_error" and tau >= 0:
                average.move(delta)
            if tau == T - 1 or world.interrupted:
                break
    return average.value
