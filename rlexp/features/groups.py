"""Features that put each state in exactly one group."""

import math

import numpy as np

from rlexp.core.arrays import Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.features.base import Bounded, SparseFeatures


@register("tabular")
class Tabular(SparseFeatures):
    """One feature for each state of a discrete task, or each vector of bounded whole numbers."""

    def setup(self) -> None:
        space = self.space
        if not (space.grid or (space.whole and np.isfinite(space.bounds).all())):
            raise InputError("tabular features need a discrete task; try aggregation or tiles")
        self.shape = space.grid or tuple(int(high - low) + 1 for low, high in space.bounds)
        self.size, self.clips = math.prod(self.shape), not space.grid

    def encode(self, points: Floats) -> Ints:
        cell = points if self.space.grid else points - self.space.bounds[:, :1]
        index = np.ravel_multi_index(tuple(cell.astype(np.intp)), self.shape, "clip")
        return np.array(index, ndmin=2)


@register("constant")
class Constant(SparseFeatures):
    """One feature that is always 1, so that every state has the same value."""

    def setup(self) -> None:
        self.size = 1

    def encode(self, points: Floats) -> Ints:
        return np.zeros((1, points.shape[1]), np.intp)


@register("aggregation")
class Aggregation(Bounded, SparseFeatures):
    """Equal groups of neighbouring states (Sutton & Barto, Example 9.1).

    A discrete task's states are split in the order of their numbers. A continuous task is split
    into a grid with `groups` cells across each dimension.
    """

    groups: int = param(10, "Groups in all, or across each continuous dimension", ge=1, le=10**7)

    def setup(self) -> None:
        if self.space.grid and self.bounds:
            raise InputError("a discrete task's states are grouped by their numbers", "bounds")
        self.size = self.groups ** (1 if self.space.grid else self.space.dimensions)

    def encode(self, points: Floats) -> Ints:
        if self.space.grid:
            group: Ints = self.space.state_at(points) * self.groups // self.space.states
            return group[None]
        cell = (self.unit(points) * self.groups).astype(np.intp)
        shape = (self.groups,) * len(cell)
        return np.array(np.ravel_multi_index(tuple(cell), shape, "clip"), ndmin=2)
