"""A trace on binary features that costs the active features instead of all weights."""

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
            z, w = self.z[lane], self.w[lane]
            w += self.owed[lane] * z
            z *= self.size[lane]
            self.size[lane], self.owed[lane] = 1.0, 0.0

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
