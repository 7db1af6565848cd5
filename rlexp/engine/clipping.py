"""Counting the observations that the features clip."""

from collections import deque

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
        self.unread: deque[tuple[Array, Ints]] = deque()  # many ticks cost little more than one

    def note(self, observation: Array, idle: Ints) -> None:
        self.unread.append((observation, idle))

    def flush(self) -> None:
        """Before the lanes change."""
        if not self.unread:
            return
        observations, idles = zip(*self.unread, strict=True)
        self.unread.clear()
        outside = self.features.outside(np.concatenate(observations, 1))
        if np.count_nonzero(outside):
            by_tick = np.logical_or.reduce(outside).reshape(len(idles), -1)
            for clipped, idle in zip(by_tick, idles, strict=True):
                clipped[idle] = False
            self.count += by_tick.sum(0)

    def arrays(self, lane: int) -> dict[str, Array]:
        self.flush()
        count = self.count[lane]
        return {CLIPPED: np.array(count / self.clock.steps[lane])} if count else {}
