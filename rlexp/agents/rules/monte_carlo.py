"""Learning from whole returns."""

from functools import cached_property

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.core.arrays import NO_LANES, Array, Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.values.base import Gradient, Values

RETURN, ALPHA, ACTION, RHO = -1, -2, -3, -4  # a step's record: the observation, then these


class MonteCarlo(Rule):
    """Gradient Monte Carlo (Section 9.3). After each episode, for t = 0, 1, …, T − 1:

    w ← w + α ρₜ ρₜ₊₁ ⋯ [Gₜ − v̂(Sₜ)] ∇v̂(Sₜ)

    A lane records its episode, then idles while it replays one step in each tick.
    """

    def __init__(self, values: Values, gamma: Floats, first_visit: bool, off_policy: bool) -> None:
        super().__init__(values)
        lanes, space = len(values.w), values.features.space
        self.gamma = gamma
        self.dimensions = 1 if space.grid else space.dimensions
        self.off_policy = off_policy
        self.visits = FirstVisits(values) if first_visit and space.grid else None
        self.records = np.zeros((lanes, 0, self.dimensions + 3 + off_policy))
        self.room = 0  # ticks for which no episode can outgrow the records
        self.length, self.replayed = np.zeros(lanes, np.intp), np.zeros(lanes, np.intp)
        self.replaying = np.zeros(lanes, bool)

    def update(self, step: Step) -> None:
        self.record(step)
        past = self.rows.take(self.first_row + self.replayed, 0).T.copy()
        observation = past[: self.dimensions].astype(step.observation.dtype, copy=False)
        x, action = self.values.encode(observation), past[ACTION].astype(np.intp)
        value, gradient = self.values.at(x, action)
        self.fit(gradient, past[RETURN] - value, past[ALPHA] * self.replaying)
        self.replayed += self.replaying

    def fit(self, gradient: Gradient, error: Floats, alpha: Floats) -> None:
        gradient.add_to(self.values.w, alpha * error)

    def record(self, step: Step) -> None:
        """An idle lane writes past the end of its episode, where nothing reads."""
        if not self.room:
            self._make_room()
        self.room -= 1
        record = np.empty(self.records.shape[::-2])
        record[: self.dimensions], record[ACTION] = step.observation, step.action
        record[RETURN], record[ALPHA] = step.reward, step.alpha
        if self.visits:
            record[ALPHA] *= self.visits.is_first(step)
        if step.rho is not None:
            record[RHO] = step.rho
        if len(step.cut):
            record[RETURN, step.cut] = step.target[step.cut]
        self.rows[self.first_row + self.length] = record.T
        self.length += 1
        self.length[step.idle] -= 1

    def settle(self, ended: Ints) -> tuple[Ints, Ints]:
        if len(ended):
            self._add_up_returns(ended)
            self.replaying[ended] = True
        (idle,) = self.replaying.nonzero()
        if not len(idle):
            return NO_LANES, NO_LANES
        settled = idle[self.replayed[idle] == self.length[idle]]
        self.replaying[settled] = self.length[settled] = self.replayed[settled] = 0
        return settled, idle

    def restart(self, lanes: Ints) -> None:
        if self.visits:
            self.visits.forget(lanes)

    def _add_up_returns(self, lanes: Ints) -> None:
        length = self.length[lanes, None]
        steps = int(length.max())
        within = np.arange(steps) < length
        rewards = np.where(within, self.records[lanes, :steps, RETURN], 0.0)
        self.records[lanes, :steps, RETURN] = discounted_sums(rewards, self.gamma[lanes])
        if self.off_policy:
            rho = np.where(within, self.records[lanes, :steps, RHO], 1.0)
            self.records[lanes, :steps, ALPHA] *= rho[:, ::-1].cumprod(1)[:, ::-1]

    @cached_property
    def rows(self) -> Floats:
        return self.records.reshape(-1, self.records.shape[2])

    @cached_property
    def first_row(self) -> Ints:
        return self.values.lane * self.records.shape[1]

    def _make_room(self) -> None:
        lanes, capacity, columns = self.records.shape
        longest = int(self.length.max())
        if capacity - longest < 64:
            # Zeros take no memory until they are written, so short episodes stay cheap.
            larger = np.zeros((lanes, 2 * capacity + 200, columns))
            for lane, length in enumerate(self.length.tolist()):
                larger[lane, :length] = self.records[lane, :length]
            self.records = larger
            for derived in ("rows", "first_row"):
                vars(self).pop(derived, None)
        self.room = self.records.shape[1] - longest - 1


def discounted_sums(rewards: Floats, gamma: Floats) -> Floats:
    """Gₜ = Rₜ + γ Gₜ₊₁ along each row, doubling the reach of every sum in each pass."""
    G, reach = rewards.T.copy(), 1
    while reach < len(G):
        G[:-reach] += gamma * G[reach:]
        gamma, reach = gamma * gamma, 2 * reach
    return G.T


class FirstVisits(PerLane):
    """Each state, or state and action, is stamped with the episode that last saw it."""

    def __init__(self, values: Values) -> None:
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
