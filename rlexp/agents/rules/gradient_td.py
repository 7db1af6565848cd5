"""Gradient TD: rules that descend the projected Bellman error, and so are stable off-policy."""

from dataclasses import dataclass

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Direction, Gradient, Penalty
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Floats
from rlexp.core.lanes import PerLane


@dataclass
class SecondWeights(PerLane):
    """The weights h, which have an optimizer and a step size of their own."""

    optimizer: Optimizer
    beta: Floats


class GradientTD(Rule):
    """The second weights h estimate the expected TD error at each state (Section 11.7).

    h ← h + β ρ (δ − hᵀx) x

    Both vectors are updated from their old values.
    """

    def __init__(self, values: Approximator, optimizer: Optimizer, second: SecondWeights) -> None:
        super().__init__(values, optimizer)
        self.second, self.h = second, second.optimizer.w

    def update(self, step: Step) -> None:
        value, x = self.values.at(step.x, step.action)
        delta, expected_delta = step.target - value, x.dot(self.h)
        correction = step.discount * (expected_delta * self.next_features(step))
        direction: Direction = self.along_x(delta, expected_delta) * x - correction
        self.optimizer.apply(step.alpha, step.weigh(direction))
        direction = (delta - expected_delta) * x
        beta = step.unless_idle(self.second.beta)
        self.second.optimizer.apply(beta, self.regularized(step.weigh(direction)))

    def along_x(self, delta: Floats, expected_delta: Floats) -> Floats:
        raise NotImplementedError

    def next_features(self, step: Step) -> Gradient:
        return self.values.at(step.x_next, step.action)[1]

    def regularized(self, direction: Direction) -> Direction:
        return direction


class GTD2(GradientTD):
    """w ← w + α ρ (x − γ x′) hᵀx"""

    def along_x(self, delta: Floats, expected_delta: Floats) -> Floats:
        return expected_delta


class TDC(GradientTD):
    """w ← w + α ρ (δ x − γ x′ hᵀx)"""

    def along_x(self, delta: Floats, expected_delta: Floats) -> Floats:
        return delta


class TDRC(TDC):
    """TDC with a penalty on the second weights (Ghiassian et al. 2020).

    h ← h + β [ρ (δ − hᵀx) x − penalty h]
    """

    def __init__(
        self, values: Approximator, optimizer: Optimizer, second: SecondWeights, penalty: Floats
    ) -> None:
        super().__init__(values, optimizer, second)
        self.penalty = penalty

    def regularized(self, direction: Direction) -> Direction:
        return Penalty(self.h, self.penalty) + direction


class GreedyGQ(TDC):
    """TDC toward the greedy policy: x′ belongs to the best next action (Maei et al. 2010)."""

    def next_features(self, step: Step) -> Gradient:
        greedy = self.values.of(step.x_next).argmax(0)
        return self.values.at(step.x_next, greedy)[1]
