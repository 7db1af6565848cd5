"""Seeded logs, and what can be worked out from them with plain dense algebra."""

import numpy as np
import pandas as pd

from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch
from rlexp.registry import build
from rlexp.spec.load import load_spec

STATES, ACTIONS, GAMMA = 6, 3, 0.8
EVERY_STATE = np.arange(STATES)[None]


def configure(**spec):
    (entry,) = load_spec(spec).entries
    return entry.config


def finish(lanes):
    return sorted((r for runs in start_batch(lanes).blocks() for r in runs), key=lambda r: r.lane)


def fit(**spec):
    """Run 0, and an agent that has nothing but its arrays."""
    config = configure(**spec)
    (run,) = finish([Lane(config, 0)])
    return run, build.learned_agent(config, 0, run.arrays)


def random_log(seed, rows=400):
    """Episodes of a random finite task, which terminate or time out."""
    rng = np.random.default_rng(seed)
    moves = rng.dirichlet(np.ones(STATES), (STATES, ACTIONS))
    rewards, state, log = rng.normal(size=(STATES, ACTIONS)), 0, []
    for action in rng.integers(ACTIONS, size=rows):
        following = rng.choice(STATES, p=moves[state, action])
        terminated, truncated = rng.random(2) < 0.08
        reward = round(rewards[state, action] + rng.normal(), 2)
        log.append((state, action, reward, following, terminated, truncated and not terminated))
        state = rng.integers(STATES) if terminated or truncated else following
    names = ["state", "action", "reward", "next_state", "terminated", "truncated"]
    return pd.DataFrame(log, columns=names)


def saved(log, folder):
    log.to_csv(folder / "log.csv", index=False)
    return {"file": str(folder / "log.csv")}


def empirical_task(log):
    """Mean rewards [S, A], and probabilities [S, A, S] of going on."""
    counts, rewards = np.zeros((2, STATES, ACTIONS))
    moves = np.zeros((STATES, ACTIONS, STATES))
    for row in log.itertuples():
        counts[row.state, row.action] += 1
        rewards[row.state, row.action] += row.reward
        moves[row.state, row.action, row.next_state] += not row.terminated
    return rewards / counts, moves / counts[..., None]


def fixed_point(log, state_values):
    """Action values [S, A] under a backup, which turns them into state values."""
    (rewards, moves), q = empirical_task(log), np.zeros((STATES, ACTIONS))
    for _ in range(200):
        q = rewards + GAMMA * moves @ state_values(q)
    return q
