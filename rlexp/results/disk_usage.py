"""An estimate of the disk that runs will take, for `--dry-run`."""

import math

import numpy as np

from rlexp.engine.footprint import transition_count
from rlexp.registry import build
from rlexp.results.run_files import COMPRESS_BYTES
from rlexp.spec.entries import Entry

BLOCK = 4096  # most file systems give each file and folder a whole number of these
RECORD_BYTES, RUN_INFO_BYTES, ZIP_BYTES = 1500, 350, 800
EPISODE_ROW_BYTES, NUMBER_BYTES = 25, 13
# Guesses, since only the runs can tell.
DISCRETE_EPISODE_STEPS, CONTINUOUS_EPISODE_STEPS = 20, 100
VISITED_SHARE = 0.53  # of the tiles, for each dimension; from Acrobot and Cart Pole


def disk_bytes(entry: Entry, runs: int) -> float:
    """The size of so many runs, with their configuration's folder and records."""
    if not runs:
        return 0
    run = _in_blocks(_csv_bytes(entry)) + _in_blocks(_npz_bytes(entry))
    return BLOCK + RECORD_BYTES + _in_blocks(RECORD_BYTES + runs * RUN_INFO_BYTES) + runs * run


def _in_blocks(size: float) -> int:
    return BLOCK * math.ceil(size / BLOCK)


def _csv_bytes(entry: Entry) -> float:
    config, names = entry.config, [column.name for column in entry.columns]
    rows = config.budget.number / (config.record_every or 1)
    if "end" not in names:
        return rows * (5 + NUMBER_BYTES * (len(names) - 1))
    if config.budget.unit == "steps":
        is_discrete = build.problem(config).env.space.grid
        rows /= DISCRETE_EPISODE_STEPS if is_discrete else CONTINUOUS_EPISODE_STEPS
    added = len(names) - 4 - ("scored_steps" in names)
    return rows * (EPISODE_ROW_BYTES + NUMBER_BYTES * added)


def _npz_bytes(entry: Entry) -> float:
    config = entry.config
    problem = build.problem(config)
    features, space = problem.features, problem.env.space
    copies = 1 + len(config.snapshots)
    size: float = copies * problem.weight_count * np.dtype(features.precision).itemsize
    if config.data:
        size += copies * features.sample_bytes * transition_count(config.data, problem)
    visited = VISITED_SHARE**space.dimensions
    if size >= COMPRESS_BYTES and features.binary and not space.grid and space.dimensions > 2:
        size *= visited + 0.002
    return ZIP_BYTES + size + 16 * (space.states or 1024) * config.visits
