"""Refusing a complete configuration that cannot work, or that would pass a limit."""

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.core import limits
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.engine.footprint import run_bytes
from rlexp.registry import build
from rlexp.registry.config import Config

MOST_LOOKED_AHEAD = 100  # steps


def check_agent(config: Config, problem: Problem) -> None:
    if problem.weight_count > limits.WEIGHTS:
        raise InputError(f"a run would have more weights than the limit, {limits.WEIGHTS:,}")
    build.agent_class(config).check(config.agent, problem)
    if problem.prediction:
        _ = problem.prediction.truth  # refuses a policy that has no values


def check_column_names(columns: tuple[Column, ...]) -> None:
    names = ["run", "config", *(column.name for column in columns)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"there is a column named {twice[0]} already; give yours another name")


def check_score_range(ends: tuple[float, float] | None, metric: Column) -> None:
    if ends and not (ends[0] < ends[1] if metric.maximize else ends[0] > ends[1]):
        better = f"for {metric.name}, {'higher' if metric.maximize else 'lower'} is better"
        raise InputError(f"give the worst score and then the best; {better}", "score_range")


def check_size(config: Config, problem: Problem) -> None:
    number, unit = config.budget
    longest = 1 if unit != "steps" else _longest_episode(problem, number // limits.ROWS + 1)
    if number // (config.record_every or longest) > limits.ROWS:
        key = "record_every" if config.record_every else unit
        raise InputError(f"a run's CSV may have at most {limits.ROWS:,} rows", key)
    space, features = problem.env.space, problem.features
    if config.visits and not (space.grid or (abs(features.box[:2]) < 1e300).all()):
        raise InputError("counting visits needs features that have bounds", "visits")
    if (needed := run_bytes(config)) > limits.RUN_BYTES:
        less = "fewer features, snapshots or steps, or set `max_episode_steps`"
        less = "less data, or fewer features, trees or neighbours" if config.data else less
        raise InputError(
            f"one run would need about {needed / 2**30:,.1f} GB of memory, and the limit is "
            f"{limits.RUN_BYTES / 2**30:g}; use {less}"
        )


def _longest_episode(problem: Problem, enough: int) -> int:
    """The most steps that an episode can take, or `enough` if it may take that many."""
    enough = min(enough, problem.time_limit or enough)
    if not 1 < enough <= MOST_LOOKED_AHEAD or not (mdp := problem.env.mdp):
        return enough
    reached = np.append(mdp.start > 0, False)
    for steps in range(1, enough):
        arrivals = mdp.next_state[reached[mdp.state]]
        if (arrivals == mdp.states).all():
            return steps
        reached = np.isin(np.arange(len(reached)), arrivals)
    return enough
