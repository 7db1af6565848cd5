"""Counting the observations that the features clip."""

import numpy as np

from rlexp.core.arrays import Array, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.features.base import Features

CLIPPED = "clipped"  # the name of a run's share of them, which is stored only if it is above 0


class Clipping(PerLane):
    def __init__(self, features: Features, clock: Clock) -> None:
        self.features, self.clock = features, clock
        self.count = np.zeros(len(clock), np.intp)

    def note(self, observation: Array, idle: Ints) -> None:
        outside = self.features.outside(observation)
        if np.count_nonzero(outside):
            outside[:, idle] = False
            self.count += outside.any(0)

    def arrays(self, lane: int) -> dict[str, Array]:
        count = self.count[lane]
        return {CLIPPED: np.array(count / self.clock.steps[lane])} if count else {}
