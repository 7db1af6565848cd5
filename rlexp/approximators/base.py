"""What a learner may ask of a function approximator."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rlexp.approximators.directions import Direction, Gradient
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.lanes import PerLane

if TYPE_CHECKING:
    from rlexp.features.base import Features


class Forward:
    """The values [L, A, B] of a minibatch of B states in each lane, and the way back."""

    values: Floats

    def backward(self, errors: Floats) -> Direction:
        """Σ error × ∇value, over the actions and states of `errors` [L, A, B]."""
        raise NotImplementedError

    def last_layer(self, weights: Floats) -> "Forward":
        """Other outputs, with these weights, on the features that the values are linear in."""
        raise NotImplementedError


class Approximator(PerLane):
    """The weights `w` [L, D] of every lane, and `outputs` values of a state: one for each action.

    `w` is laid out for speed. Weights that come in, or go out through `weights`, are in the
    documented order: all of action 0's, then all of action 1's, and so on.
    """

    def __init__(self, features: "Features", outputs: int, weights: Floats) -> None:
        self.features = features
        self.outputs = outputs
        self.w = np.ascontiguousarray(weights, features.precision)

    def __call__(self, observation: Array) -> Floats:
        """The values [A, L] of each lane's observation. A single lane takes any number of them."""
        if len(self.w) > 1:
            return self.of(self.encode(observation))
        x = self.features.of(observation)
        values: Floats = self.tabulate(self.features, self.outputs, self.weights(self.lane), x)[0]
        return values

    @cached_property
    def lane(self) -> Ints:
        return np.arange(len(self.w))

    # One state in each lane.

    def encode(self, observation: Array) -> Array:
        """x: the features of each lane's observation, in whatever form `of` and `at` take."""
        return self.features.of(observation)

    def of(self, x: Array) -> Floats:
        """The value of every action [A, L]."""
        raise NotImplementedError

    def at(self, x: Array, action: Ints) -> tuple[Floats, Gradient]:
        """The value [L] of one action in each lane, and its gradient."""
        raise NotImplementedError

    def gradient(self, x: Array, amounts: Floats) -> Direction:
        """Σ amount × ∇output over all outputs: the chain rule for a function of them, such as ln π.

        `amounts` is [A, L].
        """
        raise NotImplementedError

    # A minibatch of states in each lane.

    def inputs(self, observation: Array, x: Array | None = None) -> Array:
        """What a buffer keeps [n, S] of observations [N, S], whose features may be known."""
        return observation

    def forward(self, inputs: Array, w: Floats | None = None) -> Forward:
        """Of `inputs` [L, n, B], under the lanes' own weights or under others like them."""
        raise NotImplementedError

    def features_of(self, inputs: Array) -> Array:
        """The features of a minibatch's L × B states, as `Features.of` lays them out."""
        observation = inputs.swapaxes(0, 1).reshape(inputs.shape[1], -1)
        return self.features.of(observation.astype(np.intp if self.features.space.grid else float))

    # The weights.

    def zeros(self) -> Floats:
        """A vector like `w`, for a trace or a second set of weights."""
        return np.zeros_like(self.w)

    def last_layer_zeros(self) -> Floats:
        """Weights for `Forward.last_layer`."""
        return self.zeros()

    def trace(self) -> Trace:
        return Trace(self.w)

    def weights(self, lanes: Ints) -> Floats:
        """A copy of these lanes' weights."""
        return self.w.take(lanes, 0)

    def load(self, weights: Floats) -> None:
        """Take on weights as `weights` gives them."""
        self.w[:] = weights

    def largest_weights(self) -> Floats:
        """The size [L] of each lane's largest weight; NaN if any is."""
        largest: Floats = np.maximum(self.w.max(1), -self.w.min(1))
        return largest

    @classmethod
    def tabulate(cls, features: "Features", outputs: int, weights: Floats, x: Array) -> Floats:
        """The values [runs, A, S] under each row of `weights`, of states with features `x`."""
        raise NotImplementedError

    @classmethod
    def first_weights(
        cls, features: "Features", outputs: int, value: Floats, keys: Array
    ) -> Floats:
        """Weights [L, D] under which each lane gives every state and action its `value`."""
        copies = features.weight_count(outputs) // features.size
        if not value.any():
            return np.zeros((len(value), copies * features.size))
        return value[:, None] * np.tile(features.unit_weights, copies)
