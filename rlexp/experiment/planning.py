"""Sharing runs among batches."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from rlexp.engine.footprint import run_bytes, step_nanoseconds, tick_nanoseconds
from rlexp.engine.runs import Lane
from rlexp.registry import build
from rlexp.registry.config import Config

BATCH_BYTES = 250e6
MOST_LANES = 1024  # beyond this a tick's arrays leave the cache
SHORT_LANES = 128  # in a batch that must start again if it is interrupted


@dataclass(frozen=True)
class Job:
    """The lanes of one batch, and the file of its saved progress if it has begun."""

    lanes: list[Lane | None]
    checkpoint: Path | None = None
    abandons_diverged: bool = False

    @property
    def live(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane]

    def by_configuration(self) -> list["Job"]:
        configs = dict.fromkeys(lane.config for lane in self.live)
        apart = ([lane for lane in self.live if lane.config is config] for config in configs)
        return [Job([*lanes], abandons_diverged=self.abandons_diverged) for lanes in apart]


def widest_batch(config: Config, remote: bool = False) -> int:
    restarts = remote or not build.problem(config).env.resumable
    # Once the lanes cost much more than the tick, more of them gain nothing.
    worthwhile = 15 * tick_nanoseconds(config) / step_nanoseconds(config)
    lanes = min(
        SHORT_LANES if restarts else MOST_LANES, worthwhile, BATCH_BYTES / run_bytes(config)
    )
    return max(int(lanes), 1 if config.data else 2)  # a lone run is padded to two lanes anyway


def plan(lanes: Iterable[Lane], workers: int, remote: bool = False) -> list[Job]:
    """As few batches as keep the workers evenly busy, since each pays for its own ticks."""
    structures: dict[Config, str] = {}
    by_structure: dict[str, list[Lane]] = {}
    for lane in lanes:
        if lane.config not in structures:
            structures[lane.config] = build.structure(lane.config)
        by_structure.setdefault(structures[lane.config], []).append(lane)
    groups = list(by_structure.values())
    counts = [ceil(len(group) / widest_batch(group[0].config, remote)) for group in groups]
    costs = [len(group) * step_nanoseconds(group[0].config) for group in groups]
    while sum(counts) % workers:
        heaviest = max(range(len(groups)), key=lambda i: costs[i] / counts[i])
        tick = tick_nanoseconds(groups[heaviest][0].config)
        too_light = costs[heaviest] / counts[heaviest] < tick / 5
        if too_light or counts[heaviest] == len(groups[heaviest]):
            break
        counts[heaviest] += 1
    order = sorted(range(len(groups)), key=lambda i: -costs[i] / counts[i])
    return [job for i in order for job in _jobs(groups[i], counts[i], workers)]


def _jobs(lanes: list[Lane], batches: int, workers: int) -> Iterable[Job]:
    """Batches that run side by side share their configurations, so they end together. Later
    ones get other configurations, so that a slow one does not give every batch a long tail.
    """
    for first in range(0, batches, workers):
        count = min(workers, batches - first)
        chunk = lanes[len(lanes) * first // batches : len(lanes) * (first + count) // batches]
        yield from (Job([*chunk[i::count]]) for i in range(count))
