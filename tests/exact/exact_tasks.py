"""Small tasks for the solvers' tests, and the dense arrays that check them by brute force."""

import numpy as np

from rlexp.envs.mdp import MDP
from rlexp.exact.evaluation import Evaluation

END = -1


def task(rows, start):
    """Rows are (state, action, next state, probability, reward)."""
    state, action, following, probability, reward = map(np.array, zip(*sorted(rows), strict=True))
    following = np.where(following == END, len(start), following)
    return MDP(state, action, following, probability * 1.0, reward * 1.0, np.array(start, float))


def random_task(rng, states=7, actions=2, ending=0.0):
    """Every action may lead on round a ring, so every policy visits every state."""
    rows = []
    for state, action in np.ndindex(states, actions):
        targets = [(state + 1) % states, *rng.integers(states, size=2)]
        for target, probability in zip(targets, rng.dirichlet([3, 3, 3]), strict=True):
            rows.append((state, action, target, probability * (1 - ending), rng.normal()))
        if ending:
            rows.append((state, action, END, ending, rng.normal()))
    return task(rows, rng.dirichlet(np.ones(states)))


def random_policy(rng, mdp):
    return rng.dirichlet(np.ones(mdp.actions), mdp.states)


def uniform(mdp):
    return np.full((mdp.states, mdp.actions), 1 / mdp.actions)


def evaluate(mdp, gamma, time_limit=None):
    return Evaluation(mdp, uniform(mdp), uniform(mdp), gamma, time_limit)


def dense_chain(mdp, policy):
    P, r = np.zeros((mdp.states, mdp.states + 1)), np.zeros(mdp.states)
    probability = policy[mdp.state, mdp.action] * mdp.probability
    np.add.at(P, (mdp.state, mdp.next_state), probability)
    np.add.at(r, mdp.state, probability * mdp.reward)
    return P[:, :-1], r


def limiting(P):
    """The Cesàro limit of P's powers: the lazy chain has the same one, and no period."""
    power = (P + np.eye(len(P))) / 2
    for _ in range(30):
        power = power @ power
        power /= power.sum(axis=1, keepdims=True)
    return power
