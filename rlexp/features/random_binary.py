"""Features that each run draws for itself."""

from typing import Any

import numpy as np

from rlexp.core.arrays import Array, Ints
from rlexp.core.errors import InputError
from rlexp.core.lanes import PerLane
from rlexp.core.parts import param, register
from rlexp.core.randomness import keys_for, uniform
from rlexp.features.base import SparseFeatures

MOST_DENSE = 64  # features


@register("random_binary")
class RandomBinary(SparseFeatures):
    """A random vector of zeros and ones for each state of a discrete task, drawn for each run.

    Run k of every configuration with the same seed draws the same vectors.
    """

    size: int = param(6, "Features", ge=1, le=10_000)
    active: int = param(3, "How many of them are 1 in each state", ge=1, le=256)
    per_run = True

    def setup(self) -> None:
        if not self.space.grid:
            raise InputError("random_binary features need a discrete task; try tiles")
        if self.active > self.size:
            raise InputError(f"must be at most `size`, which is {self.size}", "active")

    def for_runs(self, keys: Array) -> "Drawn":
        return Drawn(self, keys)

    def draw(self, keys: Array) -> Ints:
        """The active features [K, L, S], by Floyd's algorithm for sampling without replacement."""
        keys, states = keys_for(keys, "features")[:, None], np.arange(self.space.states)
        chosen = np.empty((self.active, len(keys), len(states)), np.intp)
        for k, last in enumerate(range(self.size - self.active, self.size)):
            pick = (uniform(keys, states * self.active + k) * (last + 1)).astype(np.intp)
            chosen[k] = np.where((chosen[:k] == pick).any(0), last, pick)
        return chosen


class Drawn(SparseFeatures, PerLane):
    """Observations are shared out evenly among the lanes, in order. A single lane takes all."""

    def __init__(self, drawing: RandomBinary, keys: Array) -> None:
        self.space, self.size, self.active = drawing.space, drawing.size, drawing.active
        self.table = np.ascontiguousarray(drawing.draw(keys).transpose(1, 2, 0))  # [L, S, K]

    def of(self, observation: Array) -> Ints:
        lanes, states, active = self.table.shape
        rows = observation.reshape(lanes, -1) + np.arange(0, lanes * states, states)[:, None]
        indices: Ints = self.table.reshape(-1, active).take(rows.ravel(), 0).T.copy()
        return indices

    def matrix(self, observation: Array) -> Any:
        """Every run has its exact answers worked out, and small dense algebra is far quicker."""
        rows = super().matrix(observation)
        return rows.toarray() if self.size <= MOST_DENSE else rows
