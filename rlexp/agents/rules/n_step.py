"""n-step bootstrapping."""

from typing import ClassVar

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Values
from rlexp.core.arrays import ONE, Array, Ints


class NStep(Rule):
    """n-step semi-gradient TD, Sarsa and Expected Sarsa (Sections 7.3, 9.4 and 10.2).

    G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ v̂(Sₙ)
    w ← w + α ρ₀ ⋯ ρₙ₋₁ [G − v̂(S₀)] ∇v̂(S₀)

    The last n steps wait in a ring of slots [n, L], each adding up its own return.
    """

    lanes_last: ClassVar[tuple[str, ...]] = ("observation", "action", "alpha", "G", "discount")

    def __init__(self, values: Values, n: int, observation: Array) -> None:
        super().__init__(values)
        lanes = len(values.w)
        self.n, self.slot = n, 0
        self.observation = np.array([observation] * n)
        self.action = np.zeros((n, lanes), np.intp)
        self.alpha, self.G, self.discount = (np.zeros((n, lanes)) for _ in range(3))
        self.updates_left = np.zeros(lanes, np.intp)

    def update(self, step: Step) -> None:
        self.remember(step)
        self.slot = oldest = (self.slot + 1) % self.n
        G = self.G[oldest] + self.discount[oldest] * step.next_value
        x = self.values.encode(self.observation[oldest])
        value, gradient = self.values.at(x, self.action[oldest])
        gradient.add_to(self.values.w, self.alpha[oldest] * self.error(G - value, step))

    def error(self, difference: Array, step: Step) -> Array:
        return difference

    def remember(self, step: Step) -> None:
        newest = self.slot
        self.observation[newest], self.action[newest] = step.observation, step.action
        self.alpha[newest], self.G[newest], self.discount[newest] = step.alpha, 0.0, 1.0
        self.G += self.discount * step.reward
        self.discount *= step.discount
        if step.rho is not None:
            self.alpha *= step.unless_idle(step.rho, otherwise=ONE)
        if len(step.cut):
            self.G[:, step.cut] += self.discount[:, step.cut] * step.next_value[step.cut]
            self.discount[:, step.cut] = 0.0

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        self.updates_left[ended] = self.n
        (idle,) = self.updates_left.nonzero()
        left = self.updates_left[idle] - 1
        self.updates_left[idle] = left
        return idle[left == 0], idle
