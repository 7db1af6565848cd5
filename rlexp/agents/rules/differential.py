"""The average-reward criterion: rewards count by how far they exceed the average."""

from dataclasses import dataclass

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.n_step import NStep
from rlexp.approximators.base import Approximator
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Floats, Ints, overridden
from rlexp.core.lanes import PerLane


@dataclass
class AverageReward(PerLane):
    """The estimate R̄, from the TD error or from the reward (Section 10.3, Exercise 10.8).

    R̄ ← R̄ + β δ      or      R̄ ← R̄ + β (R − R̄)

    The unbiased step size is β / o, where o ← o + β (1 − o) starts at 0 (Exercise 10.9).
    """

    estimate: Floats
    beta: Floats
    from_reward: bool
    unbiased: bool

    def __post_init__(self) -> None:
        self.o = np.zeros(len(self.beta))

    def update(self, delta: Floats, step: Step, resting: Ints) -> None:
        """`delta` does not count in the `resting` lanes, which learn nothing from it."""
        if self.from_reward:
            beta, error = step.unless_idle(self.beta), step.weigh(step.reward - self.estimate)
        else:
            beta, error = overridden(self.beta, resting), delta
        if self.unbiased:
            self.o += beta * (1 - self.o)
            beta = beta / np.maximum(self.o, self.beta)
        self.estimate += beta * error


class Differential(Rule):
    """Differential semi-gradient TD(0), Sarsa and Q-learning (Section 10.3).

    δ = R − R̄ + v̂(S′) − v̂(S)
    R̄ ← R̄ + β ρ δ
    w ← w + α ρ δ ∇v̂(S)
    """

    def __init__(self, values: Approximator, optimizer: Optimizer, average: AverageReward) -> None:
        super().__init__(values, optimizer)
        self.average = average

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        delta = step.weigh(step.reward - self.average.estimate + step.next_value - value)
        self.average.update(delta, step, step.idle)
        self.optimizer.apply(step.alpha, delta * gradient)


class DifferentialNStep(NStep):
    """Differential semi-gradient n-step Sarsa (Section 10.5).

    δ = (R₁ − R̄) + … + (Rₙ − R̄) + v̂(Sₙ) − v̂(S₀)
    R̄ ← R̄ + β δ
    w ← w + α δ ∇v̂(S₀)
    """

    lanes_last = (*NStep.lanes_last, "rewards")

    def __init__(
        self, values: Approximator, optimizer: Optimizer, n: int, average: AverageReward
    ) -> None:
        super().__init__(values, optimizer, n)
        self.average = average
        self.rewards = np.zeros(self.G.shape)  # a count for each slot: below n after a truncation

    def remember(self, step: Step) -> None:
        self.rewards += self.discount
        self.rewards[self.slot] = 1.0
        super().remember(step)

    def error(self, difference: Floats, step: Step) -> Floats:
        delta: Floats = difference - self.rewards[self.slot] * self.average.estimate
        self.average.update(delta, step, (self.alpha[self.slot] == 0).nonzero()[0])
        return delta
