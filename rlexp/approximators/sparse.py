"""Linear values on binary features: a step touches only the active weights.

No index here is out of range. Mode "clip" only spares `take` a slower check.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from rlexp.approximators.base import Approximator, Forward
from rlexp.approximators.directions import Direction, Gradient
from rlexp.approximators.lazy_trace import LazyTrace, MarkedTrace
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Array, Bools, Floats, Ints

if TYPE_CHECKING:
    from rlexp.features.base import Features

LAZY_FROM = 256  # weights; with fewer, a trace that touches them all is cheaper
MARKED_FROM = 50_000  # weights; with fewer, marking costs more than it spares
total = np.add.reduce  # over the leading axis, which is by far the fastest
add_at = np.add.at  # counts a repeated cell twice; only fast, and right, on flat arguments


@dataclass(slots=True)
class SparseGradient(Gradient):
    """Ones at `cells` [K, L], which index all lanes' weights as one flat array."""

    cells: Ints

    def dot(self, vector: Floats) -> Floats:
        product: Floats = total(vector.take(self.cells, mode="clip"))
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        amounts = scale[None].repeat(len(self.cells), 0)
        add_at(vector.ravel(), self.cells.ravel(), amounts.ravel())

    def mark(self, marks: Bools) -> None:
        marks.ravel()[self.cells] = True


@dataclass(slots=True)
class RowGradient(Direction):
    """`amounts` [A, L] in each of the `rows` [K, L] of weights, which are `width` wide."""

    rows: Ints
    amounts: Floats
    width: int
    distinct: bool  # whether a lane's rows never repeat

    def add_to(self, vector: Floats, scale: Floats) -> None:
        if not self.distinct:
            for output, amount in enumerate(self.amounts):
                SparseGradient(self.rows * self.width + output).add_to(vector, scale * amount)
            return
        # Reading whole rows and writing them back is four times as fast as `add_at`.
        change = np.zeros((len(scale), self.width))
        np.multiply(self.amounts, scale, change.T[: len(self.amounts)])
        changed = vector.reshape(-1, self.width).take(self.rows, 0, mode="clip")
        changed += change
        row = _row_type(self.width)
        vector.view(row).put(self.rows, changed.view(row), "clip")

    def mark(self, marks: Bools) -> None:
        for output in range(len(self.amounts)):
            SparseGradient(self.rows * self.width + output).mark(marks)


class SparseLinear(Approximator):
    """A feature's weights for all actions lie side by side, so one gather gives every value."""

    def __init__(self, features: "Features", outputs: int, weights: Floats) -> None:
        self.width = 4 if outputs == 3 else outputs  # `take` has a fast path for 32 bytes
        super().__init__(
            features, outputs, _aligned_zeros(len(weights), features.size * self.width)
        )
        self.load(weights)
        self.stride = np.array(self.width)
        self.lazy: LazyTrace | None = None

    @cached_property
    def first_row(self) -> Ints:
        return np.tile(self.lane * self.features.size, (self.features.entries, 1))

    def encode(self, observation: Array) -> Ints:
        rows: Ints = self.features.of(observation)
        rows += self.first_row
        return rows

    def of(self, x: Ints) -> Floats:
        values = self._sums(self.w, x)
        if self.lazy is not None:
            values += self.lazy.owed * self._sums(self.lazy.z, x)
        return values

    def _sums(self, vector: Floats, x: Ints) -> Floats:
        sums: Floats = total(vector.reshape(-1, self.width).take(x, 0, mode="clip"))
        return sums.T[: self.outputs].copy()

    def at(self, x: Ints, action: Ints) -> tuple[Floats, SparseGradient]:
        if self.outputs > 1:
            x = x * self.stride
            x += action[None].repeat(len(x), 0)  # quicker than broadcasting
        gradient = SparseGradient(x)
        if self.lazy is None:
            return total(self.w.take(x, mode="clip")), gradient
        return gradient.dot(self.w) + self.lazy.owed * gradient.dot(self.lazy.z), gradient

    def gradient(self, x: Ints, amounts: Floats) -> Direction:
        return RowGradient(x, amounts, self.width, self.features.distinct)

    def forward(self, inputs: Array, w: Floats | None = None) -> Forward:
        rows = self.features_of(inputs).reshape(self.features.entries, len(inputs), -1)
        return SparseForward(self, rows + self.first_row[..., None], self.w if w is None else w)

    def trace(self) -> Trace:
        if self.lazy or self.w.shape[1] < LAZY_FROM:
            return Trace(self.w)
        self.lazy = (LazyTrace if self.w.shape[1] < MARKED_FROM else MarkedTrace)(self.w)
        return self.lazy

    def weights(self, lanes: Ints) -> Floats:
        w = self._in_order(self.w, lanes)
        if self.lazy:
            w += self.lazy.owed[lanes, None] * self._in_order(self.lazy.z, lanes)
        return w

    def _in_order(self, vectors: Floats, lanes: Ints) -> Floats:
        """These lanes' rows, action by action, in a single copy."""
        if self.outputs == 1:
            return vectors.take(lanes, 0)
        by_action = self._by_action(vectors)[lanes[:, None], np.arange(self.outputs)]
        return by_action.reshape(len(lanes), -1)

    def load(self, weights: Floats) -> None:
        self._by_action(self.w)[:] = weights.reshape(len(weights), self.outputs, -1)

    def largest_weights(self) -> Floats:
        if not self.lazy:
            return super().largest_weights()
        rows = zip(self.w, self.lazy.owed, self.lazy.z, strict=True)
        return np.array([abs(w + owed * z).max() for w, owed, z in rows])

    def _by_action(self, vectors: Floats) -> Floats:
        return vectors.reshape(len(vectors), -1, self.width).swapaxes(1, 2)[:, : self.outputs]

    @classmethod
    def tabulate(cls, features: "Features", outputs: int, weights: Floats, x: Ints) -> Floats:
        by_action = weights.reshape(len(weights), outputs, -1)
        values: Floats = by_action.take(x[0], 2)
        for indices in x[1:]:
            values += by_action.take(indices, 2)
        return values


class SparseForward(Forward):
    def __init__(self, linear: SparseLinear, rows: Ints, w: Floats) -> None:
        self.linear, self.rows = linear, rows  # [K, L, B]
        # One tiling at a time, so that the order of the sum is the same for any L and B.
        table = w.reshape(-1, linear.width)
        values = table.take(rows[0], 0, mode="clip")
        for active in rows[1:]:
            values += table.take(active, 0, mode="clip")
        self.values = values.mT[:, : linear.outputs]

    def backward(self, errors: Floats) -> Direction:
        (terms,) = (errors != 0).ravel().nonzero()  # far quicker than on three axes
        lane, action, sample = np.unravel_index(terms, errors.shape)
        cells = self.rows.reshape(len(self.rows), -1).take(lane * errors.shape[2] + sample, 1)
        cells *= self.linear.stride
        cells += action
        return SparseSum(cells, lane, errors.take(terms))

    def last_layer(self, weights: Floats) -> Forward:
        return SparseForward(self.linear, self.rows, weights)


@dataclass(slots=True)
class SparseSum(Direction):
    """M terms, each an amount at K cells of one lane."""

    cells: Ints  # [K, M]
    lanes: Ints
    amounts: Floats

    def add_to(self, vector: Floats, scale: Floats) -> None:
        SparseGradient(self.cells).add_to(vector, scale[self.lanes] * self.amounts)


@cache
def _row_type(width: int) -> np.dtype[np.void]:
    return np.dtype((np.void, 8 * width))


def _aligned_zeros(*shape: int) -> Floats:
    """Starting on a cache line, so that no feature's weights straddle two."""
    room = np.zeros(math.prod(shape) + 8)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip - 8].reshape(shape)
