"""Random numbers addressed by (seed, run, purpose, counter).

A number is a hash of its address (SplitMix64), so nothing that another lane does can shift a
stream, and run k of every configuration meets the same numbers, which pairs the comparisons.
"""

import zlib
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane

GOLDEN, FIRST, SECOND, BY_30, BY_27, BY_31, BY_11 = (
    np.array(constant, np.uint64)
    for constant in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 30, 27, 31, 11)
)
SPAN = 120  # ticks between refills of a stream; not a power of two, which would thrash the cache


def _hash(keys: Array, counter: ArrayLike) -> Array:
    z: Array = np.add(np.asarray(counter, np.uint64) * GOLDEN, keys, order="C")
    z ^= z >> BY_30
    z *= FIRST
    z ^= z >> BY_27
    z *= SECOND
    z ^= z >> BY_31
    return z


def run_keys(seeds: ArrayLike, runs: ArrayLike) -> Array:
    return _hash(_hash(np.array(seeds, np.uint64, ndmin=1), 1), runs)


def keys_for(keys: Array, purpose: str) -> Array:
    return _hash(keys, zlib.crc32(purpose.encode()))


def uniform(keys: Array, counter: ArrayLike) -> Floats:
    """The number in [0, 1) at each address."""
    bits = _hash(keys, counter)
    bits >>= BY_11
    u: Array = bits.view(np.int64) * 2.0**-53
    return u


def _block(keys: Array, first: Ints, width: int) -> Floats:
    """The `width` numbers of each lane's next `SPAN` counts, as [width, L x SPAN].

    Counts enter the hash linearly, so each lane's first can go into its key.
    """
    moved = keys + (first * width).astype(np.uint64) * GOLDEN
    counter = np.arange(SPAN * width).reshape(SPAN, 1, width).T
    return uniform(moved[:, None], counter).reshape(width, len(keys) * SPAN)


def fixed_uniform(purpose: str, rows: int, columns: int) -> Floats:
    """A table of numbers that is the same for every run, seed and machine."""
    keys = keys_for(run_keys(0, np.arange(rows)), purpose)
    return uniform(keys[:, None], np.arange(columns))


def sample(weights: Array, u: Floats) -> Ints:
    """For each lane, the index drawn by `u` [L] in proportion to `weights` [A, L]."""
    cumulative = np.add.accumulate(weights, 0, float)
    chosen: Ints = np.add.reduce(cumulative[:-1] <= u * cumulative[-1], 0, np.intp)
    return chosen


class StepStream(PerLane):
    """`width` numbers for each step of each lane, computed a block at a time."""

    def __init__(self, clock: Clock, purpose: str, width: int = 1) -> None:
        self.clock = clock
        self.keys = keys_for(clock.keys, purpose)
        self.width = width

    @cached_property
    def block(self) -> tuple[int, Floats, Ints]:
        """The tick at which the block runs out, its numbers, and each lane's offset in them."""
        steps = self.clock.steps
        numbers = _block(self.keys, steps, self.width)
        return self.clock.tick + SPAN - 1, numbers, np.arange(len(steps)) * SPAN - steps

    def draw(self) -> Floats:
        """The numbers [width, L] of each lane's present step."""
        if self.clock.tick >= self.block[0]:
            del self.block
        _, numbers, offset = self.block
        return numbers.take(offset + self.clock.steps, 1)


class EpisodeStream(PerLane):
    """What `make` builds from `width` numbers, for each episode of each lane, made in advance."""

    def __init__(
        self, clock: Clock, purpose: str, width: int, make: Callable[[Floats], Array]
    ) -> None:
        self.clock = clock
        self.keys = keys_for(clock.keys, purpose)
        self.width = width
        self.make = make
        self.first = clock.episodes.copy()
        self.stock = self._made(np.arange(len(clock)))
        self.checked = 0

    @cached_property
    def offset(self) -> Ints:
        return np.arange(len(self.keys)) * SPAN - self.first

    @cached_property
    def rows(self) -> Array:
        return self.stock.reshape(-1, self.stock.shape[-1])

    def draw(self, lanes: Ints) -> Array:
        """One row for the present episode of each of these lanes."""
        if self.clock.tick - self.checked >= SPAN // 2 - 1:
            self._restock()
        return self.rows.take(self.offset[lanes] + self.clock.episodes[lanes], 0)

    def _restock(self) -> None:
        """An episode takes a tick or more, so half a stock lasts until the next check."""
        (low,) = (self.clock.episodes - self.first >= SPAN // 2).nonzero()
        if len(low):
            self.first[low] = self.clock.episodes[low]
            self.stock[low] = self._made(low)
            self.__dict__.pop("offset", None)
        self.checked = self.clock.tick

    def _made(self, lanes: Ints) -> Array:
        made = self.make(_block(self.keys[lanes], self.first[lanes], self.width))
        return np.ascontiguousarray(made.T).reshape(len(lanes), SPAN, -1)
