"""Gradient TD with eligibility traces (Section 12.11; Ghiassian & Sutton 2021).

The weights w and the second weights h are both updated from their old values.
"""

from typing import Any

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.gradient_td import SecondWeights
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import DenseGradient, Direction, Gradient, Penalty
from rlexp.approximators.optimizers import Optimizer
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Floats


class TracedGradientTD(Rule):
    """With `lambda` above 0, the gradient TD methods share this trace (Section 12.11).

    z ← ρ (γ λ z + x)
    """

    def __init__(
        self,
        values: Approximator,
        optimizer: Optimizer,
        second: SecondWeights,
        z: Trace,
        gamma: Floats,
        lambda_: Floats,
    ) -> None:
        super().__init__(values, optimizer)
        self.second, self.h = second, second.optimizer.w
        self.z, self.gamma, self.lambda_ = z, gamma, lambda_
        self.one = np.ones(len(gamma))

    def update(self, step: Step) -> None:
        value, x = self.values.at(step.x, step.action)
        _, x_next = self.values.at(step.x_next, step.action)
        self.z.decay(step.weigh(self.gamma * self.lambda_))
        self.z.add(x, step.weigh(self.one))
        for_w, for_h = self.directions(step.target - value, x, step.discount * x_next)
        self.optimizer.apply(step.alpha, for_w)
        self.second.optimizer.apply(step.unless_idle(self.second.beta), for_h)

    def directions(
        self, delta: Floats, x: Gradient, gamma_x_next: Direction
    ) -> tuple[Direction, Direction]:
        """Of w and of h."""
        raise NotImplementedError


class TDCLambda(TracedGradientTD):
    """TDC(λ), which the book calls GTD(λ).

    w ← w + α [δ z − γ (1 − λ) (zᵀh) x′]
    h ← h + β [δ z − (hᵀx) x]
    """

    def directions(
        self, delta: Floats, x: Gradient, gamma_x_next: Direction
    ) -> tuple[Direction, Direction]:
        sampled, expected = delta * self.z, x.dot(self.h) * x
        correction = (1 - self.lambda_) * self.z.dot(DenseGradient(self.h)) * gamma_x_next
        return self.td_part(sampled, expected) - correction, self.regularized(sampled - expected)

    def td_part(self, sampled: Direction, expected: Direction) -> Direction:
        return sampled

    def regularized(self, direction: Direction) -> Direction:
        return direction


class GTD2Lambda(TDCLambda):
    """GTD2(λ), with h as in TDC(λ).

    w ← w + α [(hᵀx) x − γ (1 − λ) (zᵀh) x′]
    """

    def td_part(self, sampled: Direction, expected: Direction) -> Direction:
        return expected


class TDRCLambda(TDCLambda):
    """TDRC(λ), with w as in TDC(λ).

    h ← h + β [δ z − (hᵀx) x − penalty h]
    """

    def __init__(self, *traced: Any, penalty: Floats) -> None:
        super().__init__(*traced)
        self.penalty = penalty

    def regularized(self, direction: Direction) -> Direction:
        return Penalty(self.h, self.penalty) + direction


class HTD(TracedGradientTD):
    """Hybrid TD(λ) (Section 12.11; White & White 2016). On-policy, z = zᵇ: it is TD(λ).

    zᵇ ← γ λ zᵇ + x
    w ← w + α [δ z + ((z − zᵇ)ᵀh) (x − γ x′)]
    h ← h + β [δ z − (zᵇᵀh) (x − γ x′)]
    """

    def __init__(self, *traced: Any, z_b: Trace) -> None:
        super().__init__(*traced)
        self.z_b = z_b

    def directions(
        self, delta: Floats, x: Gradient, gamma_x_next: Direction
    ) -> tuple[Direction, Direction]:
        self.z_b.decay(self.gamma * self.lambda_)
        self.z_b.add(x, self.one)
        zh, z_bh = self.z.dot(DenseGradient(self.h)), self.z_b.dot(DenseGradient(self.h))
        sampled, difference = delta * self.z, x - gamma_x_next
        return sampled + (zh - z_bh) * difference, sampled - z_bh * difference
