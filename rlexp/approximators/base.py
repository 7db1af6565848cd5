"""What every rule may ask of a value function, whatever holds the values."""

from functools import cached_property
from typing import Protocol

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.features.base import Features


class Gradient(Protocol):
    """The gradient of one value in each lane. Vectors are `Values.w` or from `Values.zeros`."""

    def dot(self, vector: Floats) -> Floats:
        """The dot product [L] with each lane's vector."""

    def add_to(self, vector: Floats, scale: Floats) -> None:
        """vector += scale * gradient, with one scale for each lane."""


class Values(PerLane):
    """The weights `w` [L, D] of every lane, with one output for each action.

    `w` is laid out for speed. Weights that come in, or go out through `weights`, are in the
    documented order: all of action 0's, then all of action 1's, and so on.
    """

    def __init__(self, features: Features, outputs: int, weights: Floats) -> None:
        self.features = features
        self.outputs = outputs
        self.w = np.ascontiguousarray(weights, float)

    @cached_property
    def lane(self) -> Ints:
        return np.arange(len(self.w))

    def encode(self, observation: Array) -> Array:
        """x: the features of each lane's observation, in whatever form the other methods take."""
        return self.features.of(observation)

    def of(self, x: Array) -> Floats:
        """The value of every action [A, L]."""
        raise NotImplementedError

    def at(self, x: Array, action: Ints) -> tuple[Floats, Gradient]:
        """The value [L] of one action in each lane, and its gradient."""
        raise NotImplementedError

    def zeros(self) -> Floats:
        """A vector like `w`, for a trace or a second set of weights."""
        return np.zeros(self.w.shape)

    def weights(self, lanes: Ints) -> Floats:
        """A copy of these lanes' weights."""
        return self.w.take(lanes, 0)

    def largest_weights(self) -> Floats:
        """The size [L] of each lane's largest weight; NaN if any is."""
        largest: Floats = np.maximum(self.w.max(1), -self.w.min(1))
        return largest

    @classmethod
    def tabulate(cls, features: Features, outputs: int, weights: Floats, x: Array) -> Floats:
        """The values [runs, A, S] under each row of `weights`, of states with features `x`."""
        raise NotImplementedError

    @classmethod
    def constant(cls, features: Features, outputs: int, value: Floats, keys: Array) -> Floats:
        """Weights [L, D] under which each lane gives every state and action its `value`."""
        copies = features.weight_count(outputs) // features.size
        if not value.any():
            return np.zeros((len(value), copies * features.size))
        return value[:, None] * np.tile(features.unit_weights, copies)
