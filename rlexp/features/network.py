"""The shape of a network, whose hidden layers learn their own features."""

from itertools import pairwise
from typing import Literal

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.features.base import Bounded


@register("mlp")
class Network(Bounded):
    """A fully connected network for each run, with one linear output for each action.

    It sees a continuous state scaled to [-1, 1], and a discrete one as a one-hot vector.
    """

    layers: list[int] = param([32], "Units in each hidden layer", min_length=1, max_length=20)
    activation: Literal["relu", "tanh"] = param("relu", "The hidden units' activation")

    def setup(self) -> None:
        if min(self.layers) < 1:
            raise InputError("every layer needs at least one unit", "layers")
        self.size = self.space.states or self.space.dimensions

    def shapes(self, outputs: int) -> list[tuple[int, int]]:
        """The inputs and outputs of each layer."""
        return list(pairwise([self.size, *self.layers, outputs]))

    def weight_count(self, outputs: int) -> int:
        return sum((inputs + 1) * units for inputs, units in self.shapes(outputs))

    def encode(self, points: Floats) -> Floats:
        if self.space.grid:
            one_hot: Floats = (self.space.state_at(points)[:, None] == np.arange(self.size)) * 1.0
            return one_hot
        return np.ascontiguousarray(2 * self.unit(points).T - 1)
