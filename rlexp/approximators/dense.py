"""Linear values on dense features.

Every product here is one BLAS call for each lane. One call for all lanes would round differently
for different numbers of them, and a run's result would depend on its batch.
"""

from dataclasses import dataclass

import numpy as np

from rlexp.approximators.base import Gradient, Values
from rlexp.core.arrays import Floats, Ints
from rlexp.features.base import Features


@dataclass(slots=True)
class DenseGradient:
    entries: Floats  # [L, D]

    def dot(self, vector: Floats) -> Floats:
        product: Floats = np.vecdot(self.entries, vector)
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        vector += scale[:, None] * self.entries


@dataclass(slots=True)
class StackedGradient:
    """The features `x` [L, F] in one action's block of weights, and zeros in the others."""

    x: Floats
    block: Ints  # counted over all lanes

    def dot(self, vector: Floats) -> Floats:
        blocks = vector.reshape(-1, self.x.shape[1])
        product: Floats = np.vecdot(self.x, blocks.take(self.block, 0))
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        blocks = vector.reshape(-1, self.x.shape[1])
        changed = scale[:, None] * self.x
        changed += blocks.take(self.block, 0)
        blocks[self.block] = changed


class DenseValues(Values):
    """Each action has its own block of weights."""

    def of(self, x: Floats) -> Floats:
        values: Floats = np.vecdot(self.w.reshape(len(x), self.outputs, -1), x[:, None])
        return values.T.copy()

    def at(self, x: Floats, action: Ints) -> tuple[Floats, Gradient]:
        gradient: Gradient = (
            StackedGradient(x, self.lane * self.outputs + action)
            if self.outputs > 1
            else DenseGradient(x)
        )
        return gradient.dot(self.w), gradient

    @classmethod
    def tabulate(cls, features: Features, outputs: int, weights: Floats, x: Floats) -> Floats:
        return weights.reshape(len(weights), outputs, -1) @ x.T


class SharedValues(Values):
    """The actions share the weights, and each has its own features: x is [L, A, F]."""

    def of(self, x: Floats) -> Floats:
        values: Floats = np.vecdot(x, self.w[:, None])
        return values.T.copy()

    def at(self, x: Floats, action: Ints) -> tuple[Floats, Gradient]:
        gradient = DenseGradient(x[self.lane, action])
        return gradient.dot(self.w), gradient

    @classmethod
    def tabulate(cls, features: Features, outputs: int, weights: Floats, x: Floats) -> Floats:
        values: Floats = np.vecdot(x.swapaxes(0, 1), weights[:, None, None])
        return values
