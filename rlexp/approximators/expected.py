"""Linear values at every state at once, so that a sampled rule makes its expected update.

A one-step linear rule is linear in the reward and the next features. Given their expectations at
each state, and a gradient that averages over states, the rule's own code gives the expectation.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Gradient
from rlexp.core.arrays import Array, Floats, Ints


@dataclass(slots=True)
class ExpectedGradient(Gradient):
    """The features [S, F] of every state. Dot products and scales have a row for each: [S, L]."""

    x: Floats
    weighting: Floats  # [S]

    def dot(self, vector: Floats) -> Floats:
        product: Floats = (self.x @ vector[:, :, None])[:, :, 0].T
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        by_lane = np.ascontiguousarray(scale.T * self.weighting)
        vector += (by_lane[:, None] @ self.x)[:, 0]


class ExpectedLinear(Approximator):
    def __init__(self, sampled: Approximator, weighting: Floats) -> None:
        super().__init__(sampled.features, 1, sampled.weights(sampled.lane))
        self.gradient_at = partial(ExpectedGradient, weighting=weighting)

    def __call__(self, observation: Array) -> Floats:
        values: Floats = self.w @ self.features.matrix(observation).T
        return values

    def of(self, x: Floats) -> Floats:
        return self.gradient_at(x).dot(self.w)[None]

    def at(self, x: Floats, action: Ints) -> tuple[Floats, ExpectedGradient]:
        gradient = self.gradient_at(x)
        return gradient.dot(self.w), gradient
