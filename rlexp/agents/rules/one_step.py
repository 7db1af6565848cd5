"""Rules that learn from one transition at a time."""

from rlexp.agents.rules.base import Rule, Step
from rlexp.problem.prediction import Truth
from rlexp.values.base import Values


class OneStep(Rule):
    """Semi-gradient TD(0), Sarsa, Expected Sarsa and Q-learning (Sections 9.3, 10.1 and 11.1).

    δ = R + γ v̂(S′) − v̂(S)
    w ← w + α ρ δ ∇v̂(S)
    """

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        delta = step.target - value
        gradient.add_to(self.values.w, step.alpha * step.weigh(delta))


class TowardTruth(Rule):
    """Stochastic gradient descent with an oracle (Equation 9.5).

    w ← w + α [v(S) − v̂(S)] ∇v̂(S)
    """

    def __init__(self, values: Values, truth: Truth) -> None:
        super().__init__(values)
        self.truth = truth

    def update(self, step: Step) -> None:
        output = step.action if self.values.outputs > 1 else 0
        true_value = self.truth.values[output, step.observation[0]]
        value, gradient = self.values.at(step.x, step.action)
        gradient.add_to(self.values.w, step.alpha * (true_value - value))
