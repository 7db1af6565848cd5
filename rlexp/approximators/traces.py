"""Eligibility traces."""

import numpy as np

from rlexp.approximators.base import Gradient, Values
from rlexp.approximators.sparse import SparseGradient, SparseValues
from rlexp.core.arrays import Floats, Ints
from rlexp.core.lanes import PerLane

FOLD_BELOW = np.array(1e-6)  # a lazy trace loses about as many digits as this has
LAZY_FROM = 256  # weights; with fewer, touching them all is cheaper than the bookkeeping


class Trace(PerLane):
    """The vector z. A rule that has one reaches the weights through the trace's `values`."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self.z = values.zeros()

    def decay(self, factor: Floats) -> None:
        self.z *= factor[:, None]

    def add(self, gradient: Gradient, scale: Floats) -> None:
        gradient.add_to(self.z, scale)

    def replace(self, gradient: Gradient) -> None:
        """Set the entries of the active features to 1."""
        assert isinstance(gradient, SparseGradient)
        self.z.ravel()[gradient.cells] = 1.0

    def dot(self, gradient: Gradient) -> Floats:
        return gradient.dot(self.z)

    def add_to_weights(self, scale: Floats) -> None:
        self.values.w += scale[:, None] * self.z

    def clear(self, lanes: Ints) -> None:
        self.z[lanes] = 0.0


class DeferredValues(SparseValues):
    """Sparse values whose true weights are `w + owed * z`."""

    def __init__(self, values: SparseValues) -> None:
        super().__init__(values.features, values.outputs, values.weights(values.lane))
        self.z = self.zeros()
        self.owed = np.zeros(len(self.w))

    def of(self, x: Ints) -> Floats:
        return self.sums(self.w, x) + self.owed * self.sums(self.z, x)

    def at(self, x: Ints, action: Ints) -> tuple[Floats, SparseGradient]:
        value, gradient = super().at(x, action)
        return value + self.owed * gradient.dot(self.z), gradient

    def weights(self, lanes: Ints) -> Floats:
        return self.stacked(self.w[lanes] + self.owed[lanes, None] * self.z[lanes])

    def largest_weights(self) -> Floats:
        rows = zip(self.w, self.owed, self.z, strict=True)
        return np.array([abs(w + owed * z).max() for w, owed, z in rows])


class LazyTrace(Trace):
    """A trace that costs the active features instead of all weights.

    The true trace is `size * z`, so decay changes one number for each lane, and so does adding
    the trace to the weights. A lane is folded back to plain vectors once its `size` is small.
    """

    values: DeferredValues

    def __init__(self, values: SparseValues) -> None:
        self.values = DeferredValues(values)
        self.z = self.values.z
        self.size = np.ones(len(self.z))

    def decay(self, factor: Floats) -> None:
        self.size *= factor
        for lane in (self.size < FOLD_BELOW).nonzero()[0].tolist():
            z, w = self.z[lane], self.values.w[lane]
            w += self.values.owed[lane] * z
            z *= self.size[lane]
            self.size[lane], self.values.owed[lane] = 1.0, 0.0

    def add(self, gradient: Gradient, scale: Floats) -> None:
        change = scale / self.size
        gradient.add_to(self.z, change)
        gradient.add_to(self.values.w, -self.values.owed * change)

    def replace(self, gradient: Gradient) -> None:
        assert isinstance(gradient, SparseGradient)
        cells, one = gradient.cells, 1.0 / self.size
        correction = self.z.take(cells) - one
        correction *= self.values.owed
        correction += self.values.w.take(cells)
        self.values.w.ravel()[cells] = correction
        self.z.ravel()[cells] = one

    def dot(self, gradient: Gradient) -> Floats:
        return self.size * gradient.dot(self.z)

    def add_to_weights(self, scale: Floats) -> None:
        self.values.owed += scale * self.size

    def clear(self, lanes: Ints) -> None:
        self.size[lanes] = 0.0  # the next decay folds them


def trace_for(values: Values) -> Trace:
    if isinstance(values, SparseValues) and values.w.shape[1] >= LAZY_FROM:
        return LazyTrace(values)
    return Trace(values)
