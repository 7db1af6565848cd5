"""Gradient TD: rules that descend the projected Bellman error, and so are stable off-policy."""

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Gradient, Values
from rlexp.core.arrays import Floats


class GradientTD(Rule):
    """The second weights h estimate the expected TD error at each state (Section 11.7).

    h ← h + β ρ (δ − hᵀx) x

    Both vectors are updated from their old values.
    """

    def __init__(self, values: Values, beta: Floats) -> None:
        super().__init__(values)
        self.beta = beta
        self.h = values.zeros()

    def update(self, step: Step) -> None:
        value, x = self.values.at(step.x, step.action)
        x_next = self.next_features(step)
        delta, expected_delta = step.target - value, x.dot(self.h)
        rho_alpha, beta = step.weigh(step.alpha), step.unless_idle(self.beta)
        x.add_to(self.values.w, rho_alpha * self.along_x(delta, expected_delta))
        x_next.add_to(self.values.w, -rho_alpha * step.discount * expected_delta)
        self.shrink(beta)
        x.add_to(self.h, step.weigh(beta) * (delta - expected_delta))

    def along_x(self, delta: Floats, expected_delta: Floats) -> Floats:
        raise NotImplementedError

    def next_features(self, step: Step) -> Gradient:
        return self.values.at(step.x_next, step.action)[1]

    def shrink(self, beta: Floats) -> None:
        pass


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

    def __init__(self, values: Values, beta: Floats, penalty: Floats) -> None:
        super().__init__(values, beta)
        self.penalty = penalty

    def shrink(self, beta: Floats) -> None:
        self.h *= (1 - beta * self.penalty)[:, None]


class GreedyGQ(TDC):
    """TDC toward the greedy policy: x′ belongs to the best next action (Maei et al. 2010)."""

    def next_features(self, step: Step) -> Gradient:
        greedy = self.values.of(step.x_next).argmax(0)
        return self.values.at(step.x_next, greedy)[1]
