"""Models whose values are means of their targets. They are fitted to data, by batch agents."""

import numpy as np

from rlexp.approximators.neighbors import NearestNeighbors
from rlexp.approximators.trees import Forest
from rlexp.core.arrays import Floats
from rlexp.core.parts import param, register
from rlexp.features.base import Bounded, Features

LEAF_BYTES = 25  # with the split above it


class Averager(Features):
    """A model's size follows from the data, so it has no weights before it is fitted."""

    linear = False
    differentiable = False

    def setup(self) -> None:
        self.size = self.space.dimensions

    def weight_count(self, outputs: int) -> int:
        return 0


@register("trees")
class Trees(Averager):
    """Extremely randomized trees (Geurts et al. 2006), a forest for each action; for batch agents.

    They are grown anew in each iteration. `frozen` trees are grown once, with splits that ignore
    the targets, and only their leaves' values change: far quicker, and sure to converge.
    """

    trees: int = param(50, "Trees in each forest", ge=1, le=10_000)
    min_leaf: int = param(1, "The fewest samples in a leaf", ge=1, le=10**9)
    frozen: bool = param(False, "Keep the first splits")
    regressor = Forest
    per_run = True

    def encode(self, points: Floats) -> Floats:
        return np.ascontiguousarray(points.T)

    @property
    def signals(self) -> int:
        return 2 * self.trees

    @property
    def sample_bytes(self) -> int:
        return LEAF_BYTES * self.trees // self.min_leaf


@register("neighbors")
class Neighbors(Averager, Bounded):
    """The mean of the k nearest samples of the action, after scaling by `bounds`; for batch agents.

    Samples at the very same point share their mean.
    """

    k: int = param(5, "How many samples are averaged", ge=1, le=10_000)
    regressor = NearestNeighbors
    clips = False

    def encode(self, points: Floats) -> Floats:
        low, high = self.box.T
        scaled: Floats = (points.T - low) / (high - low)
        return scaled

    @property
    def signals(self) -> int:
        return 2 * self.k

    @property
    def sample_bytes(self) -> int:
        return 8 * (self.size + 3)  # a point, its action, its count and its value
