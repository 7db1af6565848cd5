"""Sharing runs among batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import heapreplace
from math import ceil
from pathlib import Path

from rlexp.engine.footprint import run_bytes, step_nanoseconds, tick_nanoseconds
from rlexp.engine.runs import Lane
from rlexp.experiment.pruning import Pruning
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
    prunings: Sequence[Pruning] = ()

    @property
    def live(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane]

    def by_configuration(self) -> list["Job"]:
        configs = dict.fromkeys(lane.config for lane in self.live)
        apart = ([lane for lane in self.live if lane.config is config] for config in configs)
        return [replace(self, lanes=[*lanes], checkpoint=None) for lanes in apart]


def widest_batch(config: Config, remote: bool = False) -> int:
    restarts = remote or not build.problem(config).env.resumable
    # Once the lanes cost much more than the tick, more of them gain nothing.
    worthwhile = 15 * tick_nanoseconds(config) / step_nanoseconds(config)
    lanes = min(
        SHORT_LANES if restarts else MOST_LANES, worthwhile, BATCH_BYTES / run_bytes(config)
    )
    return max(int(lanes), 1 if config.data else 2)  # a lone run is padded to two lanes anyway


def plan(
    lanes: Iterable[Lane], workers: int, remote: bool = False, pruned: bool = False
) -> list[Job]:
    """As few batches as keep the workers evenly busy, since each pays for its own ticks.

    To be `pruned`, a configuration's runs stay together.
    """
    structures: dict[Config, str] = {}
    by_structure: dict[str, list[Lane]] = {}
    for lane in lanes:
        if lane.config not in structures:
            structures[lane.config] = build.structure(lane.config)
        by_structure.setdefault(structures[lane.config], []).append(lane)
    fewest = [_Kind.of(group, remote) for group in by_structure.values()]
    kinds = min(fewest, _evened(fewest, workers), key=lambda kinds: _duration(kinds, workers))
    kinds.sort(key=lambda kind: -kind.nanoseconds)
    return [
        job for kind in kinds for job in _jobs(kind.lanes, kind.batches, 1 if pruned else workers)
    ]


@dataclass(frozen=True)
class _Kind:
    """Lanes that could share a batch, and how many batches they get."""

    lanes: list[Lane]
    batches: int
    tick: float  # nanoseconds
    step: float

    @classmethod
    def of(cls, lanes: list[Lane], remote: bool) -> "_Kind":
        config = lanes[0].config
        batches = ceil(len(lanes) / widest_batch(config, remote))
        return cls(lanes, batches, tick_nanoseconds(config), step_nanoseconds(config))

    @property
    def nanoseconds(self) -> float:
        """Of a tick of one batch."""
        return self.tick + self.step * len(self.lanes) / self.batches

    @property
    def worth_dividing(self) -> bool:
        return self.nanoseconds >= 1.2 * self.tick and self.batches < len(self.lanes)


def _evened(kinds: list[_Kind], workers: int) -> list[_Kind]:
    """With the heaviest divided further, until every worker gets as many batches."""
    kinds = kinds.copy()
    for _ in range(-sum(kind.batches for kind in kinds) % workers):
        place, heaviest = max(enumerate(kinds), key=lambda placed: placed[1].nanoseconds)
        if not heaviest.worth_dividing:
            break
        kinds[place] = replace(heaviest, batches=heaviest.batches + 1)
    return kinds


def _duration(kinds: list[_Kind], workers: int) -> float:
    """Of the busiest worker's ticks, when each batch goes to the next free one, heaviest first."""
    loads = [0.0] * workers
    for kind in sorted(kinds, key=lambda kind: -kind.nanoseconds):
        for _ in range(kind.batches):
            heapreplace(loads, loads[0] + kind.nanoseconds)
    return max(loads)


def _jobs(lanes: list[Lane], batches: int, workers: int) -> Iterable[Job]:
    """Batches that run side by side share their configurations, so they end together. Later
    ones get other configurations, so that a slow one does not give every batch a long tail.
    """
    for first in range(0, batches, workers):
        count = min(workers, batches - first)
        chunk = lanes[len(lanes) * first // batches : len(lanes) * (first + count) // batches]
        yield from (Job([*chunk[i::count]]) for i in range(count))
