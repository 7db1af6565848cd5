"""The shape of a network, whose hidden layers learn their own features."""

from itertools import pairwise
from typing import Literal

import numpy as np

from rlexp.approximators.initializers import Initializer
from rlexp.approximators.network import Network
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.features.base import Bounded

ONE = np.array(1.0)


@register("mlp")
class MLP(Bounded):
    """A fully connected network for each run, with one linear output for each action.

    It sees a continuous state scaled to [-1, 1], and a discrete one as a one-hot vector.
    Unbounded dimensions go in as they are.
    """

    layers: list[int] = param([32], "Units in each hidden layer", min_length=1, max_length=20)
    activation: Literal["relu", "tanh"] = param("relu", "The hidden units' activation")
    precision: Literal["float32", "float64"] = param(
        "float64", "Of the weights; float32 is about twice as fast", "0.2.0"
    )
    init_scale: float = param(1.0, "Multiplies the hidden layers' first weights", "0.2.0", gt=0)
    scale_inputs: bool = param(
        True, "If false, observations go in as they are, as in most libraries", "0.2.0"
    )
    initializer: Initializer = param("he", "How the first weights are drawn", "0.2.0")

    approximator = Network
    linear = False
    needs_bounds = False
    extent = 2.0

    def setup(self) -> None:
        if min(self.layers) < 1:
            raise InputError("every layer needs at least one unit", "layers")
        if not self.scale_inputs and self.bounds:
            raise InputError("has no use unless the inputs are scaled", "bounds")
        self.clips &= self.scale_inputs
        self.size = self.space.states or self.space.dimensions

    def resolved(self) -> Settings:
        return {"revision": 1} if self.space.grid else {}  # of the first weights on one-hot inputs

    def shapes(self, outputs: int) -> list[tuple[int, int]]:
        """The inputs and outputs of each layer."""
        return list(pairwise([self.size, *self.layers, outputs]))

    def weight_count(self, outputs: int) -> int:
        return sum((inputs + 1) * units for inputs, units in self.shapes(outputs))

    @property
    def signals(self) -> int:
        return self.size + sum(self.layers)

    def nanoseconds(self, weights: int) -> float:
        return 500 + 3 * weights

    def encode(self, points: Floats) -> Floats:
        if self.space.grid:
            one_hot = self.space.state_at(points)[:, None] == np.arange(self.size)
            return np.asarray(one_hot, self.precision)
        inputs = self.unit(points) - ONE if self.scale_inputs else points
        return inputs.T.astype(self.precision, order="C")
