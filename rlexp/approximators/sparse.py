"""Linear values on binary features: a step touches only the active weights."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlexp.approximators.base import Values
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.features.base import Features, SparseFeatures

total = np.add.reduce  # over the leading axis, which is by far the fastest
add_at = np.add.at


def _aligned_zeros(*shape: int) -> Floats:
    """Starting on a cache line, so that no feature's weights straddle two."""
    room = np.zeros(math.prod(shape) + 8)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip - 8].reshape(shape)


@dataclass(slots=True)
class SparseGradient:
    """Ones at `cells` [K, L], which index all lanes' weights as one flat array."""

    cells: Ints

    def dot(self, vector: Floats) -> Floats:
        product: Floats = total(vector.take(self.cells))
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        # `add.at` counts a repeated cell twice. It is only fast, and right, on flat arguments.
        amounts = scale[None].repeat(len(self.cells), 0)
        add_at(vector.ravel(), self.cells.ravel(), amounts.ravel())


class SparseValues(Values):
    """A feature's weights for all actions lie side by side, so one gather gives every value."""

    features: SparseFeatures

    def __init__(self, features: Features, outputs: int, weights: Floats) -> None:
        self.width = 4 if outputs == 3 else outputs  # `take` has a fast path for 32 bytes
        padded = _aligned_zeros(len(weights), features.size, self.width)
        padded[..., :outputs] = weights.reshape(len(weights), outputs, -1).swapaxes(1, 2)
        super().__init__(features, outputs, padded.reshape(len(weights), -1))
        self.stride = np.array(self.width)

    @cached_property
    def first_row(self) -> Ints:
        return np.tile(self.lane * self.features.size, (self.features.active, 1))

    def encode(self, observation: Array) -> Ints:
        rows: Ints = self.features.of(observation)
        rows += self.first_row
        return rows

    def of(self, x: Ints) -> Floats:
        return self.sums(self.w, x)

    def sums(self, vector: Floats, x: Ints) -> Floats:
        """For every action [A, L], the sum of the vector's active entries."""
        sums: Floats = total(vector.reshape(-1, self.width).take(x, 0))
        return sums.T[: self.outputs].copy()

    def at(self, x: Ints, action: Ints) -> tuple[Floats, SparseGradient]:
        if self.outputs > 1:
            x = x * self.stride
            x += action[None].repeat(len(x), 0)  # quicker than broadcasting
        gradient = SparseGradient(x)
        return gradient.dot(self.w), gradient

    def weights(self, lanes: Ints) -> Floats:
        return self.stacked(self.w.take(lanes, 0))

    def stacked(self, vectors: Floats) -> Floats:
        by_action = vectors.reshape(len(vectors), -1, self.width).swapaxes(1, 2)
        return by_action[:, : self.outputs].reshape(len(vectors), -1)

    @classmethod
    def tabulate(cls, features: Features, outputs: int, weights: Floats, x: Ints) -> Floats:
        by_action = weights.reshape(len(weights), outputs, -1)
        values: Floats = by_action.take(x[0], 2)
        for indices in x[1:]:
            values += by_action.take(indices, 2)
        return values
