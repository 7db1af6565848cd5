"""The moments at which a lane's weights are looked at: rows, snapshots and the end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlexp.core.arrays import Bools, Ints
from rlexp.core.budget import Unit
from rlexp.registry.config import Config

NEVER = 2**62


@dataclass(frozen=True)
class Timetable:
    """Moments in one unit. Rows and the end fall in the budget's unit, snapshots in either."""

    config: Config
    unit: Unit

    @cached_property
    def end(self) -> int:
        return self.config.budget.number if self.config.budget.unit == self.unit else NEVER

    @cached_property
    def every(self) -> int:
        return (self.end != NEVER and self.config.record_every) or NEVER

    @cached_property
    def snapshots(self) -> dict[int, int]:
        """The place among all snapshots of the one at each moment."""
        places = enumerate(self.config.snapshots)
        return {moment.number: place for place, moment in places if moment.unit == self.unit}

    @cached_property
    def _stops(self) -> Ints:
        return np.array([*sorted(self.snapshots), self.end, NEVER])

    def after(self, moment: Ints) -> Ints:
        following = self._stops[self._stops.searchsorted(moment, "right")]
        return np.minimum(following, (moment // self.every + 1) * self.every)

    def has_row(self, moment: Ints) -> Bools:
        row: Bools = (moment % self.every == 0) | (moment == self.end)
        return row
