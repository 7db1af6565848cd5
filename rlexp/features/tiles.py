"""Tile coding."""

import math
from functools import cached_property

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.core.randomness import fixed_uniform
from rlexp.core.spaces import Space
from rlexp.features.base import Bounded, SparseFeatures

JOINT_ENTRIES = 2**17  # dimensions share one look-up table while it stays this small


@register("tiles")
class Tiles(Bounded, SparseFeatures):
    """Overlapping grids, with one active tile in each (Sutton & Barto, Section 9.5.4).

    Tiling t is shifted by t (2 i + 1) / tilings of a tile in dimension i, so a tiling has one more
    tile a side than `tiles` says, unless it wraps around. A step size of 1/tilings reaches its
    target in one update.
    """

    tilings: int = param(8, "Grids laid over each other", ge=1, le=4096)
    tiles: int = param(8, "Tiles across each dimension", ge=1, le=10**6)
    tiles_per_dim: list[int] | None = param(None, "Tiles across each dimension in turn")
    hash_size: int | None = param(None, "Hash the tiles into this many features", ge=1)
    wrap: list[int] | None = param(
        None, "The dimensions, from 0, that are angles, whose bounds meet; default: the task's own"
    )

    def setup(self) -> None:
        self.sides = self.tiles_per_dim or [self.tiles] * self.space.dimensions
        if len(self.sides) != self.space.dimensions or min(self.sides) < 1:
            wanted = f"one count of 1 or more for each of the {self.space.dimensions} dimensions"
            raise InputError(f"needs {wanted}", "tiles_per_dim")
        if sum(self.sides) * self.tilings**2 > limits.TABLE_ENTRIES:
            limit = f"{limits.TABLE_ENTRIES:,}"
            raise InputError(f"tiles x tilings^2, summed over dimensions, may be at most {limit}")
        whole_turns = [
            i for i in self.space.angles if np.allclose(self.box[i], self.space.bounds[i], 1e-2)
        ]
        self.angles = whole_turns if self.wrap is None else self.wrap
        if not set(self.angles) <= set(range(self.space.dimensions)):
            raise InputError(f"the dimensions are 0 to {self.space.dimensions - 1}", "wrap")
        self.counts = [side + (i not in self.angles) for i, side in enumerate(self.sides)]
        self.active, self.distinct = self.tilings, not self.hash_size
        self.count = self.tilings * math.prod(self.counts)
        self.size = self.hash_size or self.count
        if self.size > limits.WEIGHTS:
            raise InputError(
                f"these are more tiles than the limit of {limits.WEIGHTS:,}; use fewer, hash "
                "them into fewer features with `hash_size`, or use `linear` or `mlp`"
            )
        self.extent = np.array(self.sides, float)[:, None] * self.tilings

    def encode(self, points: Floats) -> Ints:
        if self.angles and self._may_stray:
            points = Space(self.space.names, self.box).wrapped(points, self.angles)
        cell = self.unit(points).astype(np.intp)  # on the finest grid, which has all the borders
        strides, table = self.tables[0]
        shares = table.take(strides.dot(cell), 0, None, "clip")  # valid even for NaN
        for strides, table in self.tables[1:]:
            shares += table.take(strides.dot(cell), 0, None, "clip")
        indices: Ints = shares.T.astype(np.intp, order="C")
        return indices % self.size if self.hash_size else indices

    def outside(self, points: Floats) -> Bools:
        beyond = super().outside(points)
        beyond[self.angles] = False
        return beyond

    def notes(self) -> list[str]:
        if not self.hash_size:
            return []
        count = min(self.count, 10**15)
        colliding = 1 - (1 - 1 / self.size) ** (count - 1)  # with at least one of the others
        return [
            f"{'Over ' * (count < self.count)}{count:,} tiles are hashed into {self.size:,} "
            f"features, so about {colliding:.1%} of them collide. That matters if both are visited."
        ]

    @cached_property
    def tables(self) -> list[tuple[Ints, Array]]:
        """An index is a sum of one share from each dimension. These tabulate the shares [cells, K].

        Each covers as many dimensions as fit, and comes with the strides that number their cells.
        """
        tables: list[tuple[Ints, Ints]] = []
        for i, axis in enumerate(np.eye(len(self.sides), dtype=np.intp)):
            share = self._share(i)
            if tables and tables[-1][1].size * share.shape[1] <= JOINT_ENTRIES:
                strides, table = tables.pop()
                joint = (table[:, :, None] + share[:, None]).reshape(self.tilings, -1)
                tables.append((strides * share.shape[1] + axis, joint))
            else:
                tables.append((axis, share))
        narrow = np.min_scalar_type(self.size * len(self.sides))  # to leave the cache to weights
        return [(strides, table.T.astype(narrow, order="C")) for strides, table in tables]

    def _share(self, i: int) -> Ints:
        tiling = np.arange(self.tilings)[:, None]
        cell = np.arange(self.sides[i] * self.tilings + 1)
        coordinate = (cell + tiling * (2 * i + 1) % self.tilings) // self.tilings
        coordinate %= self.counts[i]
        if self.hash_size:  # tabulation hashing: a fixed random number for each coordinate
            numbers = fixed_uniform(f"hash {i}", self.tilings, self.sides[i] + 1) * self.size
            return np.take_along_axis(numbers.astype(np.intp), coordinate, 1)
        # The tiling varies fastest, which keeps a point's tiles close together in memory.
        stride = self.tilings * math.prod(self.counts[i + 1 :])
        share: Ints = coordinate * stride + (0 if i else tiling)
        return share
