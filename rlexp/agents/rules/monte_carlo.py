"""Learning from whole returns."""

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.episodes import RETURN, Episodes, FirstVisits
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Gradient
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Floats, Ints

# In a step's record. WEIGHT is 0 for a visit that does not count, and becomes the product of the
# ratios from that step on.
ACTION, WEIGHT, RHO = -2, -3, -4


class MonteCarlo(Rule):
    """Gradient Monte Carlo (Section 9.3). After each episode, for t = 0, 1, …, T − 1:

    w ← w + α ρₜ ρₜ₊₁ ⋯ [Gₜ − v̂(Sₜ)] ∇v̂(Sₜ)
    """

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
        space = values.features.space
        self.gamma, self.off_policy = gamma, off_policy
        self.visits = FirstVisits(values) if first_visit and space.grid else None
        self.weighted = off_policy or self.visits is not None
        self.episodes = Episodes(space, 1 + self.weighted + off_policy, gamma, time_limit)

    def update(self, step: Step) -> None:
        self.record(step)
        x, past = step.x_next, self.episodes.past  # `recall` put Sₜ in the place of S′
        value, gradient = self.values.at(x, past[ACTION].astype(np.intp))
        self.fit(gradient, past[RETURN] - value, past[WEIGHT] if self.weighted else None)

    def fit(self, gradient: Gradient, error: Floats, weight: Floats | None) -> None:
        if weight is None:
            self.optimizer.apply(self.episodes.alpha, error * gradient)
        else:
            self.optimizer.apply(self.episodes.alpha * (weight != 0), weight * (error * gradient))

    def record(self, step: Step) -> None:
        record = self.episodes.new_record(step.observation, step.reward)
        record[ACTION] = step.action
        if self.weighted:
            record[WEIGHT] = self.visits.is_first(step) if self.visits else 1.0
        if step.rho is not None:
            record[RHO] = step.rho
        if len(step.truncated):
            record[RETURN, step.truncated] = step.target[step.truncated]
        self.episodes.append(record, step.idle, step.alpha)

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        if self.off_policy and len(ended):
            rho, table = self.episodes.column(ended, RHO, 1.0), self.episodes.records.table
            table[ended, : rho.shape[1], WEIGHT] *= rho[:, ::-1].cumprod(1)[:, ::-1]
        return self.episodes.finish(ended)

    def restart(self, lanes: Ints) -> None:
        if self.visits:
            self.visits.forget(lanes)
