"""Learning from whole returns."""

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.episodes import FirstVisits, Records
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Gradient
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import NO_LANES, Array, Floats, Ints

# A step's record is the observation and then these. WEIGHT is 0 for a visit that does not count,
# and becomes the product of the ratios from that step on.
RETURN, ACTION, WEIGHT, RHO = -1, -2, -3, -4


class MonteCarlo(Rule):
    """Gradient Monte Carlo (Section 9.3). After each episode, for t = 0, 1, …, T − 1:

    w ← w + α ρₜ ρₜ₊₁ ⋯ [Gₜ − v̂(Sₜ)] ∇v̂(Sₜ)

    A lane records its episode, then idles while it goes over one of its steps in each tick.
    """

    lanes_last = ("past",)

    def __init__(
        self,
        values: Approximator,
        optimizer: Optimizer,
        gamma: Floats,
        first_visit: bool,
        off_policy: bool,
        time_limit: int | None,
    ) -> None:
        super().__init__(values, optimizer)
        lanes, space = len(values.w), values.features.space
        self.gamma, self.off_policy = gamma, off_policy
        self.visits = FirstVisits(values) if first_visit and space.grid else None
        self.dimensions = 1 if space.grid else space.dimensions
        self.weighted = off_policy or self.visits is not None
        self.records = Records(lanes, self.dimensions + 2 + self.weighted + off_policy, time_limit)
        self.alpha = np.zeros(lanes)  # as it was at the episode's end, and 0 until then
        self.latest_alpha = np.zeros(lanes)
        self.replayed = np.zeros(lanes, np.intp)
        self.replaying = np.zeros(lanes, bool)
        self.past = self.records.read(self.replayed)

    def recall(self, observation: Array) -> Array:
        """A lane that replays looks at Sₜ again, so that one pass encodes both kinds of lane."""
        self.past = self.records.read(self.replayed)
        state = self.past[: self.dimensions].astype(observation.dtype, copy=False)
        return np.where(self.replaying, state, observation)

    def update(self, step: Step) -> None:
        self.record(step)
        x = step.x_next  # of Sₜ, which `recall` put in the place of S′
        action, G = self.past[ACTION].astype(np.intp), self.past[RETURN]
        value, gradient = self.values.at(x, action)
        self.fit(gradient, G - value, self.past[WEIGHT] if self.weighted else None)
        self.replayed += self.replaying

    def fit(self, gradient: Gradient, error: Floats, weight: Floats | None) -> None:
        if weight is None:
            self.optimizer.apply(self.alpha, error * gradient)
        else:
            self.optimizer.apply(self.alpha * (weight != 0), weight * (error * gradient))

    def record(self, step: Step) -> None:
        record = np.empty((self.records.columns, len(step.action)))
        record[: self.dimensions] = step.observation
        record[ACTION], record[RETURN] = step.action, step.reward
        if self.weighted:
            record[WEIGHT] = self.visits.is_first(step) if self.visits else 1.0
        if step.rho is not None:
            record[RHO] = step.rho
        if len(step.truncated):
            record[RETURN, step.truncated] = step.target[step.truncated]
        self.records.append(record, step.idle)
        self.latest_alpha = step.alpha

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        if len(ended):
            self._add_up_returns(ended)
            self.replaying[ended], self.alpha[ended] = True, self.latest_alpha[ended]
        (idle,) = self.replaying.nonzero()
        if not len(idle):
            return NO_LANES, NO_LANES
        (finished,) = (self.replaying & (self.replayed == self.records.length)).nonzero()
        if len(finished):
            for state in (self.replaying, self.alpha, self.replayed, self.records.length):
                state[finished] = 0
        return finished, idle

    def restart(self, lanes: Ints) -> None:
        if self.visits:
            self.visits.forget(lanes)

    def _add_up_returns(self, lanes: Ints) -> None:
        length, table = self.records.length[lanes, None], self.records.table
        steps = int(length.max())
        within = np.arange(steps) < length
        rewards = np.where(within, table[lanes, :steps, RETURN], 0.0)
        table[lanes, :steps, RETURN] = discounted_sums(rewards, self.gamma[lanes])
        if self.off_policy:
            rho = np.where(within, table[lanes, :steps, RHO], 1.0)
            table[lanes, :steps, WEIGHT] *= rho[:, ::-1].cumprod(1)[:, ::-1]


def discounted_sums(rewards: Floats, gamma: Floats) -> Floats:
    """Gₜ = Rₜ + γ Gₜ₊₁ along each row."""
    if gamma[0] == 1:  # and so is every other lane's
        return rewards[:, ::-1].cumsum(1)[:, ::-1]
    G, gamma, reach = rewards.copy(), gamma[:, None], 1
    while reach < G.shape[1]:  # each pass doubles the reach of every sum
        G[:, :-reach] += gamma * G[:, reach:]
        gamma, reach = gamma * gamma, 2 * reach
    return G
