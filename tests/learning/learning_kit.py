"""Running specs straight on the engine, and seeded random tasks and features."""

import numpy as np

from rlexp.engine.batch import Batch, Lane
from rlexp.registry import build
from rlexp.spec.load import load_spec

STATES, ACTIONS = 5, 2


def configure(**spec):
    (entry,) = load_spec(spec).entries
    return entry.config


def play(config, runs=1):
    return Batch([Lane(config, run) for run in range(runs)]).run()


def learn(runs=1, **spec):
    """The final weights [runs, D]."""
    return np.array([run.arrays["weights"] for run in play(configure(**spec), runs)])


def weight_count(**spec):
    return build.problem(configure(**spec)).weight_count


def mdp(rows, start):
    return {"name": "mdp", "transitions": rows, "start": start}


def random_task(seed, ending=0.0):
    """Every action may lead on round a ring, so every policy visits every state."""
    rng, rows = np.random.default_rng(seed), []
    for state, action in np.ndindex(STATES, ACTIONS):
        targets = [(state + 1) % STATES, *rng.integers(STATES, size=2).tolist()]
        chances = (rng.dirichlet([3, 3, 3]) * (1 - ending)).tolist()
        outcomes = [*zip(targets, chances, strict=True)] + [("end", ending)] * bool(ending)
        rows += [[state, action, to, chance, rng.normal()] for to, chance in outcomes]
    return mdp(rows, rng.dirichlet(np.ones(STATES)).tolist())


def random_policy(seed):
    return {"table": np.random.default_rng(seed).dirichlet([6] * ACTIONS, STATES).tolist()}


def random_numbers(seed, *shape):
    return np.random.default_rng(seed).uniform(-1, 1, shape)


def matrix(rows):
    return {"name": "matrix", "rows": np.asarray(rows).tolist()}


def label(value):
    """A test's id for a mapping of settings."""
    if isinstance(value, dict):
        return ",".join(
            f"{item}" if key == "name" else key if isinstance(item, dict) else f"{key}={item}"
            for key, item in value.items()
        )
    return None
