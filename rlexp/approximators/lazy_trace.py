"""A trace on binary features that costs the active features instead of all weights."""

import math
from typing import TYPE_CHECKING

import numpy as np

from rlexp.approximators.directions import Direction, Gradient
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Floats, Ints

if TYPE_CHECKING:
    from rlexp.approximators.sparse import SparseGradient

FOLD_BELOW = np.array(1e-6)  # a lazy trace loses about as many digits as this has


class LazyTrace(Trace):
    """The true trace is `size * z`, and the true weights are `w + owed * z`.

    So decay changes one number for each lane, and so does adding the trace to the weights. A lane
    is folded back to plain vectors once its `size` is small.
    """

    def __init__(self, w: Floats) -> None:
        super().__init__(w)
        self.size = np.ones(len(self.z))
        self.owed = np.zeros(len(self.z))

    def decay(self, factor: Floats) -> None:
        self.size *= factor
        for lane in (self.size < FOLD_BELOW).nonzero()[0].tolist():
            self.fold(lane)
            self.size[lane], self.owed[lane] = 1.0, 0.0

    def fold(self, lane: int) -> None:
        z, w = self.z[lane], self.w[lane]
        w += self.owed[lane] * z
        z *= self.size[lane]

    def add(self, gradient: Direction, scale: Floats) -> None:
        change = scale / self.size
        gradient.add_to(self.z, change)
        gradient.add_to(self.w, -self.owed * change)

    def replace(self, gradient: "SparseGradient") -> None:
        cells = gradient.cells
        one = np.reciprocal(self.size)[None].repeat(len(cells), 0)  # quicker than broadcasting
        correction = self.z.take(cells, mode="clip") - one
        correction *= self.owed
        correction += self.w.take(cells, mode="clip")
        self.w.ravel()[cells] = correction
        self.z.ravel()[cells] = one

    def dot(self, gradient: Gradient) -> Floats:
        return self.size * gradient.dot(self.z)

    def add_to(self, vector: Floats, scale: Floats) -> None:
        if vector is self.w:
            self.owed += scale * self.size
        else:
            super().add_to(vector, scale * self.size)

    def clear(self, lanes: Ints) -> None:
        self.size[lanes] = 0.0  # the next decay folds them


class MarkedTrace(LazyTrace):
    """Among very many weights, few have a trace. It marks those, and folds no others."""

    def __init__(self, w: Floats) -> None:
        super().__init__(w)
        self.marks = np.zeros(w.shape, bool)

    def fold(self, lane: int) -> None:
        z, w, marks = self.z[lane], self.w[lane], self.marks[lane]
        if not math.isfinite(self.owed[lane]):  # then even a trace of 0 changes its weight
            marks[:] = True
        (cells,) = marks.nonzero()
        trace = z[cells]
        w[cells] += self.owed[lane] * trace
        trace *= self.size[lane]
        z[cells], marks[cells] = trace, trace != 0

    def add(self, gradient: Direction, scale: Floats) -> None:
        super().add(gradient, scale)
        gradient.mark(self.marks)

    def replace(self, gradient: "SparseGradient") -> None:
        super().replace(gradient)
        gradient.mark(self.marks)
