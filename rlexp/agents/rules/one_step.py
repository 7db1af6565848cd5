"""Rules that learn from one transition at a time."""

from typing import TYPE_CHECKING

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Scaled
from rlexp.approximators.optimizers import Optimizer
from rlexp.exact.prediction import Truth

if TYPE_CHECKING:
    from rlexp.exact.evaluation import Evaluation


class OneStep(Rule):
    """Semi-gradient TD(0), Sarsa, Expected Sarsa and Q-learning (Sections 9.3, 10.1 and 11.1).

    δ = R + γ v̂(S′) − v̂(S)
    w ← w + α ρ δ ∇v̂(S)
    """

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        delta = step.target - value
        self.optimizer.apply(step.alpha, Scaled(step.weigh(delta), gradient))


class OracleSGD(Rule):
    """Stochastic gradient descent with an oracle (Equation 9.5).

    w ← w + α [v(S) − v̂(S)] ∇v̂(S)
    """

    def __init__(self, values: Approximator, optimizer: Optimizer, truth: Truth) -> None:
        super().__init__(values, optimizer)
        self.truth = truth

    def update(self, step: Step) -> None:
        output = step.action if self.values.outputs > 1 else 0
        true_value = self.truth.values[output, step.observation[0]]
        value, gradient = self.values.at(step.x, step.action)
        self.optimizer.apply(step.alpha, (true_value - value) * gradient)


class ExpectedEmphatic(OneStep):
    """Emphatic TD(0) in expectation (Figure 11.6): each state counts by its mean emphasis M.

    w ← w + α Σₛ d(s) M(s) δ(s) x(s)
    M(s′) ← 1 + γ Σₛ d(s) M(s) P(s, s′) / d(s′)
    """

    def __init__(self, values: Approximator, optimizer: Optimizer, exact: "Evaluation") -> None:
        super().__init__(values, optimizer)
        self.exact = exact
        self.M = np.ones((len(values.w), len(exact.distribution)))

    def update(self, step: Step) -> None:
        step.rho = self.M.T
        super().update(step)
        d, P = self.exact.distribution, self.exact.transitions
        M = 1 + self.exact.discount * ((d * self.M) @ P) / np.where(d > 0, d, 1)
        M[step.idle] = self.M[step.idle]
        self.M = np.ascontiguousarray(M)
