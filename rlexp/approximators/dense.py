"""Linear values on dense features.

Every product here is one BLAS call for each lane. One call for all lanes would round differently
for different numbers of them, and a run's result would depend on its batch.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rlexp.approximators.base import Approximator, Forward
from rlexp.approximators.directions import DenseGradient, Direction, Gradient, MinibatchGradient
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.products import matmul, vecdot

if TYPE_CHECKING:
    from rlexp.features.base import Features


@dataclass(slots=True)
class StackedGradient(Gradient):
    """The features `x` [L, F] in one action's block of weights, and zeros in the others."""

    x: Floats
    block: Ints  # counted over all lanes

    def dot(self, vector: Floats) -> Floats:
        blocks = vector.reshape(-1, self.x.shape[1])
        product: Floats = vecdot(self.x, blocks.take(self.block, 0))
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        blocks = vector.reshape(-1, self.x.shape[1])
        changed = scale[:, None] * self.x
        changed += blocks.take(self.block, 0)
        blocks[self.block] = changed


class DenseLinear(Approximator):
    """Each action has its own block of weights."""

    def of(self, x: Floats) -> Floats:
        values: Floats = vecdot(self.w.reshape(len(x), self.outputs, -1), x[:, None])
        return values.T.copy()

    def at(self, x: Floats, action: Ints) -> tuple[Floats, Gradient]:
        gradient: Gradient = (
            StackedGradient(x, self.lane * self.outputs + action)
            if self.outputs > 1
            else DenseGradient(x)
        )
        return gradient.dot(self.w), gradient

    def gradient(self, x: Floats, amounts: Floats) -> Direction:
        return DenseGradient((amounts.T[..., None] * x[:, None]).reshape(len(x), -1))

    def forward(self, inputs: Array, w: Floats | None = None) -> Forward:
        x = self.features_of(inputs).reshape(len(inputs), -1, self.features.size)
        return DenseForward(x, self.w if w is None else w)

    @classmethod
    def tabulate(cls, features: "Features", outputs: int, weights: Floats, x: Floats) -> Floats:
        return weights.reshape(len(weights), outputs, -1) @ x.T


class DenseForward(Forward):
    def __init__(self, x: Floats, w: Floats) -> None:
        self.x = x  # [L, B, F]
        self.values = w.reshape(len(w), -1, x.shape[2]) @ x.mT

    def backward(self, errors: Floats) -> Direction:
        return MinibatchGradient((errors @ self.x).reshape(len(errors), -1))

    def last_layer(self, weights: Floats) -> Forward:
        return DenseForward(self.x, weights)


class SharedLinear(Approximator):
    """The actions share the weights, and each has its own features: x is [L, A, F]."""

    def of(self, x: Floats) -> Floats:
        values: Floats = vecdot(x, self.w[:, None])
        return values.T.copy()

    def at(self, x: Floats, action: Ints) -> tuple[Floats, Gradient]:
        gradient = DenseGradient(x[self.lane, action])
        return gradient.dot(self.w), gradient

    def gradient(self, x: Floats, amounts: Floats) -> Direction:
        return DenseGradient(matmul(amounts.T.copy()[:, None], x)[:, 0])

    def forward(self, inputs: Array, w: Floats | None = None) -> Forward:
        x = self.features_of(inputs).reshape(len(inputs), -1, self.outputs, self.features.size)
        return SharedForward(np.ascontiguousarray(x.swapaxes(1, 2)), self.w if w is None else w)

    @classmethod
    def tabulate(cls, features: "Features", outputs: int, weights: Floats, x: Floats) -> Floats:
        values: Floats = vecdot(x.swapaxes(0, 1), weights[:, None, None])
        return values


class SharedForward(Forward):
    def __init__(self, x: Floats, w: Floats) -> None:
        self.x = x  # [L, A, B, F]
        self.values = vecdot(x, w[:, None, None])

    def backward(self, errors: Floats) -> Direction:
        lanes, size = len(errors), self.x.shape[-1]
        summed = errors.reshape(lanes, 1, -1) @ self.x.reshape(lanes, -1, size)
        return MinibatchGradient(summed[:, 0])

    def last_layer(self, weights: Floats) -> Forward:
        return SharedForward(self.x, weights)
