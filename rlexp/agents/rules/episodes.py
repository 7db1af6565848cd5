"""What Monte Carlo methods remember of the episode in each lane."""

from functools import cached_property

import numpy as np

from rlexp.agents.rules.base import Step
from rlexp.approximators.base import Approximator
from rlexp.core.arrays import NO_LANES, ONE, Array, Floats, Ints
from rlexp.core.lanes import PerLane, drop_derived
from rlexp.core.spaces import Space

RETURN = -1  # the last number of a step's record: its reward, until the episode ends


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


class Episodes(PerLane):
    """A lane records its episode, then idles during a second pass over it, one step a tick.

    A step's record is the observation, `columns` numbers of the learner's own, and the return.
    """

    lanes_last = ("past",)

    def __init__(self, space: Space, columns: int, gamma: Floats, time_limit: int | None) -> None:
        lanes, self.gamma = len(gamma), gamma
        self.dimensions = 1 if space.grid else space.dimensions
        self.records = Records(lanes, self.dimensions + columns + 1, time_limit)
        self.alpha = np.zeros(lanes)  # as it was at the episode's end, and 0 until then
        self.latest_alpha = np.zeros(lanes)
        self.t = np.zeros(lanes, np.intp)
        self.second_pass = np.zeros(lanes, bool)
        self.past = self.records.read(self.t)  # the record of step t

    def recall(self, observation: Array) -> Array:
        """A lane in its second pass looks at Sₜ again, so one call encodes every lane."""
        self.past = self.records.read(self.t)
        state = self.past[: self.dimensions].astype(observation.dtype, copy=False)
        return np.where(self.second_pass, state, observation)

    def new_record(self, observation: Array, reward: Floats | float) -> Floats:
        """For the learner to fill in and `append`."""
        record = np.empty((self.records.columns, len(self.t)))
        record[: self.dimensions], record[RETURN] = observation, reward
        return record

    def append(self, record: Floats, idle: Ints, alpha: Floats) -> None:
        self.records.append(record, idle)
        self.latest_alpha = alpha

    def finish(self, ended: Ints) -> tuple[Ints, Ints]:
        """End a tick, as `Agent.finish_episodes` does."""
        self.t += self.second_pass
        if len(ended):
            rewards = self.column(ended, RETURN, 0.0)
            returns = discounted_sums(rewards, self.gamma[ended])
            self.records.table[ended, : rewards.shape[1], RETURN] = returns
            self.second_pass[ended], self.alpha[ended] = True, self.latest_alpha[ended]
        (idle,) = self.second_pass.nonzero()
        if not len(idle):
            return NO_LANES, NO_LANES
        (finished,) = (self.second_pass & (self.t == self.records.length)).nonzero()
        if len(finished):
            for state in (self.second_pass, self.alpha, self.t, self.records.length):
                state[finished] = 0
        return finished, idle

    def column(self, lanes: Ints, column: int, padding: float) -> Floats:
        """One number of each step [lanes, steps], with `padding` after the shorter episodes."""
        length = self.records.length[lanes, None]
        steps = int(length.max())
        within = np.arange(steps) < length
        return np.where(within, self.records.table[lanes, :steps, column], padding)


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


def discounted_sums(rewards: Floats, gamma: Floats) -> Floats:
    """Gₜ = Rₜ + γ Gₜ₊₁ along each row."""
    if gamma[0] == 1:  # and so is every other lane's
        return rewards[:, ::-1].cumsum(1)[:, ::-1]
    G, gamma, reach = rewards.copy(), gamma[:, None], 1
    while reach < G.shape[1]:  # each pass doubles the reach of every sum
        G[:, :-reach] += gamma * G[:, reach:]
        gamma, reach = gamma * gamma, 2 * reach
    return G
