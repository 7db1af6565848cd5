"""What the running of experiments asks of any batch of runs, whatever kind of learner it has."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from rlexp.agents.base import WEIGHTS
from rlexp.core.arrays import Array, Ints
from rlexp.registry.config import Config

FINDINGS = "findings"  # the array that holds what a batch agent found in its data, as JSON


class Lane(NamedTuple):
    config: Config
    run: int


@dataclass
class Run:
    """A finished run. `lane` is its place in the batch as that began."""

    lane: int
    read_columns: Callable[[], dict[str, Array]]  # a long run's rows are not all in memory
    arrays: dict[str, Array]
    diverged: bool
    steps: int
    episodes: int
    truncated: int
    growth: float  # the largest weight, over the size that can be accounted for

    @cached_property
    def columns(self) -> dict[str, Array]:
        return self.read_columns()


Saved = tuple[list[Lane | None], dict[str, Array]]


class BatchOfRuns(Protocol):
    """Runs whose configurations have the same structure. A lane that is None holds no run."""

    lanes: list[Lane | None]
    abandoned: set[int]  # the places of lanes that are no longer wanted, and need not be finished
    steps: Ints  # that each lane has taken by the latest block, as far as they are counted

    def blocks(self) -> Iterator[list[Run]]:
        """Work to the end, yielding the newly finished runs, if any, many times a second."""

    def save(self) -> Saved | None:
        """The lanes and arrays of a batch that carries on from here; None if it cannot now."""

    @property
    def progress(self) -> float:
        """How much of the work is done, in runs."""


def snapshots_of(name: str) -> str:
    """The name under which the snapshots of an agent's array are stored."""
    return "snapshots" if name == WEIGHTS else f"{name}_snapshots"


def at_snapshot(arrays: Mapping[str, Array], place: int) -> dict[str, Array]:
    """A run's arrays as they were at one of its snapshots."""
    return {
        name: arrays[snapshots_of(name)][place] for name in arrays if snapshots_of(name) in arrays
    }
