"""Estimates of what one run takes, for refusing, for sizing batches and for `--dry-run`."""

import numpy as np

from rlexp.agents.batch.base import BatchAgent
from rlexp.agents.problem import Problem
from rlexp.core.parts import Settings
from rlexp.data.log import logged_transitions
from rlexp.registry import build
from rlexp.registry.config import Config

VECTORS = 5  # like the weights: traces, second weights, and copies while lanes are retired
EPISODE_STEPS = 100  # a guess, for data that is yet to be collected
STREAM_NUMBERS = 1000


def run_bytes(config: Config) -> float:
    """Rows are left out: those of a batch never take more than a fixed amount of memory."""
    problem = build.problem(config)
    copies = VECTORS + len(config.snapshots) + bool(config.plays_out) + 4 * bool(config.optimizer)
    vectors = problem.weight_count * copies * np.dtype(problem.features.precision).itemsize / 8
    part = build.agent_class(config)
    own = part.memory(config.agent, problem)
    if config.data and issubclass(part, BatchAgent):
        own += part.data_memory(problem, transition_count(config.data, problem))
    visits = 2 * (problem.env.space.states or 1024) * config.visits
    return 8 * (vectors + own + visits + _own_features(problem) + STREAM_NUMBERS)


def _own_features(problem: Problem) -> float:
    """A run that draws its features keeps them, and the matrix that gives their RMSPBE."""
    features, states = problem.features, problem.env.space.states
    if not features.per_run:
        return 0
    projection = min(states, features.size) * features.size * bool(problem.prediction)
    return 3 * states * features.entries + projection


def tick_nanoseconds(config: Config) -> float:
    return build.agent_class(config).tick_nanoseconds(config.agent)


def step_nanoseconds(config: Config) -> float:
    """Roughly what a lane adds to a tick."""
    problem = build.problem(config)
    learning = build.agent_class(config).nanoseconds(config.agent, problem)
    # Plain SGD on sparse features touches only the active weights.
    moments = 4 * problem.weight_count * bool(config.optimizer and problem.features.binary)
    return learning + moments + problem.env.step_nanoseconds


def transition_count(data: Settings, problem: Problem) -> int:
    if data["file"]:
        return len(logged_transitions(data, problem.env))
    length = min(problem.time_limit or EPISODE_STEPS, EPISODE_STEPS)
    return int(data["steps"] or data["episodes"] * length)
