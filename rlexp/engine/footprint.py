"""Estimates of what one run takes, for refusing, for sizing batches and for `--dry-run`."""

from rlexp.features.base import SparseFeatures
from rlexp.features.network import Network
from rlexp.registry import build
from rlexp.registry.config import Config

VECTORS = 5  # like the weights: traces, second weights, and copies while lanes are retired
STREAM_NUMBERS = 1000
ROW_NUMBERS, ROW_BYTES = 8, 40  # in memory, with room to grow, and on disk


def rows(config: Config) -> float:
    """A step budget's episodes are unknown, so this guesses short ones."""
    number, unit = config.budget
    if config.record_every or unit == "episodes":
        return number / (config.record_every or 1)
    return number / (2 if build.problem(config).env.space.grid else 20)


def run_bytes(config: Config) -> float:
    problem = build.problem(config)
    vectors = problem.weight_count * (VECTORS + len(config.snapshots))
    own = build.agent_class(config).memory(config.agent, problem)
    visits = 2 * (problem.env.space.states or 1024) * config.visits
    return 8 * (vectors + own + visits + STREAM_NUMBERS + ROW_NUMBERS * rows(config))


def disk_bytes(config: Config) -> float:
    weights = build.problem(config).weight_count * (1 + len(config.snapshots))
    return 8 * weights + ROW_BYTES * rows(config) + 1000


def step_nanoseconds(config: Config) -> float:
    """Roughly what a lane adds to a tick."""
    problem = build.problem(config)
    features, weights = problem.features, problem.weight_count
    if isinstance(features, SparseFeatures):
        cost = 40.0 + 8 * features.active
    else:
        cost = 500 + 3 * weights if isinstance(features, Network) else 150 + 1.5 * weights
    return cost + problem.env.step_nanoseconds
