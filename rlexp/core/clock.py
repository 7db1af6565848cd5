"""Who each lane is, and how far it has come."""

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.lanes import PerLane


class Clock(PerLane):
    """Ticks are not steps: between two episodes a lane may idle for a tick or more."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys  # one for each (seed, run): the root of the lane's random numbers
        self.run_keys = keys  # still the run's own while it is evaluated on other numbers
        self.tick = 0
        self.steps = np.zeros(len(keys), np.intp)
        self.episodes = np.zeros(len(keys), np.intp)
        self.began = np.zeros(len(keys), np.intp)  # the count of steps when the episode began
        self.done = np.zeros(len(keys), bool)  # finished, but not yet retired

    def __len__(self) -> int:
        return len(self.keys)
