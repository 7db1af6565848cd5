"""Eligibility traces."""

from typing import TYPE_CHECKING

import numpy as np

from rlexp.approximators.directions import Direction, Gradient
from rlexp.core.arrays import Floats, Ints
from rlexp.core.lanes import PerLane

if TYPE_CHECKING:
    from rlexp.approximators.sparse import SparseGradient


class Trace(Direction, PerLane):
    """The vector z, beside the weights w."""

    def __init__(self, w: Floats) -> None:
        self.w, self.z = w, np.zeros_like(w)

    def decay(self, factor: Floats) -> None:
        self.z *= factor[:, None]

    def add(self, gradient: Direction, scale: Floats) -> None:
        gradient.add_to(self.z, scale)

    def replace(self, gradient: "SparseGradient") -> None:
        """Set the entries of the active binary features to 1."""
        self.z.ravel()[gradient.cells] = 1.0

    def dot(self, gradient: Gradient) -> Floats:
        return gradient.dot(self.z)

    def add_to(self, vector: Floats, scale: Floats) -> None:
        vector += scale[:, None] * self.z

    def add_to_weights(self, scale: Floats) -> None:
        self.add_to(self.w, scale)

    def clear(self, lanes: Ints) -> None:
        self.z[lanes] = 0.0
