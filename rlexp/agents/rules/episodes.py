"""What Monte Carlo remembers of the episode in each lane."""

from functools import cached_property

import numpy as np

from rlexp.agents.rules.base import Step
from rlexp.approximators.base import Approximator
from rlexp.core.arrays import ONE, Array, Floats, Ints
from rlexp.core.lanes import PerLane, drop_derived


class Records(PerLane):
    """A table [L, steps, columns] that grows with the longest episode."""

    def __init__(self, lanes: int, columns: int, time_limit: int | None) -> None:
        self.columns, self.time_limit = columns, time_limit
        self.table = np.zeros((lanes, 0, columns))
        self.length = np.zeros(lanes, np.intp)
        self.room = 0  # appends for which no lane can outgrow the table
        self._make_room()

    def append(self, record: Floats, idle: Ints) -> None:
        """Add a record [columns, L]. An idle lane's lands past its end, where nothing reads."""
        if not self.room:
            self._make_room()
        self.room -= 1
        self.table.ravel()[self.first_cells + self.length * self.columns] = record
        self.length += ONE
        self.length[idle] -= ONE

    def read(self, steps: Ints) -> Floats:
        """The record [columns, L] of one step in each lane."""
        return self.table.reshape(-1, self.columns).take(self.first_rows + steps, 0).T

    @cached_property
    def first_rows(self) -> Ints:
        return np.arange(len(self.table)) * self.table.shape[1]

    @cached_property
    def first_cells(self) -> Ints:
        cells: Ints = np.arange(self.columns)[:, None] + self.first_rows * self.columns
        return cells

    def _make_room(self) -> None:
        lanes, capacity, _ = self.table.shape
        longest = int(self.length.max())
        if capacity - longest < 64:
            wanted = (8 if self.time_limit else 2) * capacity + 200  # fresh memory is slow to get
            larger = np.zeros((lanes, min(wanted, (self.time_limit or wanted) + 100), self.columns))
            larger[:, :capacity] = self.table
            self.table = larger
            drop_derived(self)
        self.room = self.table.shape[1] - longest - 1


class FirstVisits(PerLane):
    """Each state, or state and action, is stamped with the episode that last saw it."""

    def __init__(self, values: Approximator) -> None:
        self.values = values
        self.episode = np.ones(len(values.w), np.intp)
        self.stamps = np.zeros((len(values.w), values.features.space.states * values.outputs), int)

    def is_first(self, step: Step) -> Array:
        cell = self.values.lane * self.stamps.shape[1] + step.observation[0] * self.values.outputs
        if self.values.outputs > 1:
            cell += step.action
        first: Array = self.stamps.take(cell) != self.episode
        self.stamps.ravel()[cell] = self.episode
        return first

    def forget(self, lanes: Ints) -> None:
        self.episode[lanes] += 1
