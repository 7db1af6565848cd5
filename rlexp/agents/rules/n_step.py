"""n-step bootstrapping."""

from typing import ClassVar

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Direction, Scaled
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import ONE, Array, Floats, Ints


class NStep(Rule):
    """n-step semi-gradient TD, Sarsa and Expected Sarsa (Sections 7.3, 9.4 and 10.2).

    G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ v̂(Sₙ)
    w ← w + α ρ₀ ⋯ ρₙ₋₁ [G − v̂(S₀)] ∇v̂(S₀)

    The last n steps wait in a ring of slots [n, L], each adding up its own return.
    """

    lanes_last: ClassVar[tuple[str, ...]] = (
        "observation",
        "action",
        "alpha",
        "rho",
        "G",
        "discount",
    )

    def __init__(self, values: Approximator, optimizer: Optimizer, n: int) -> None:
        super().__init__(values, optimizer)
        lanes = len(values.w)
        self.n, self.slot = n, 0
        self.observation = np.array([values.features.space.placeholder(lanes)] * n)
        self.action = np.zeros((n, lanes), np.intp)
        self.alpha, self.G, self.discount = (np.zeros((n, lanes)) for _ in range(3))
        self.rho = np.ones((n, lanes))
        self.updates_left = np.zeros(lanes, np.intp)

    def update(self, step: Step) -> None:
        self.remember(step)
        self.slot = oldest = (self.slot + 1) % self.n
        G = self.G[oldest] + self.discount[oldest] * step.next_value
        x = self.values.encode(self.observation[oldest])
        value, gradient = self.values.at(x, self.action[oldest])
        direction = self.error(G - value, step) * gradient
        if step.rho is not None:
            direction = Reweighted([self.rho[oldest:], self.rho[:oldest]], direction)
        self.optimizer.apply(self.alpha[oldest], direction)

    def error(self, difference: Array, step: Step) -> Array:
        return difference

    def remember(self, step: Step) -> None:
        newest = self.slot
        self.observation[newest], self.action[newest] = step.observation, step.action
        self.alpha[newest], self.G[newest], self.discount[newest] = step.alpha, 0.0, 1.0
        self.G += self.discount * step.reward
        self.discount *= step.discount
        if step.rho is not None:
            self.rho[newest] = step.unless_idle(step.rho, otherwise=ONE)
        if len(truncated := step.truncated):
            self.G[:, truncated] += self.discount[:, truncated] * step.next_value[truncated]
            self.discount[:, truncated] = 0.0

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        self.updates_left[ended] = self.n
        (idle,) = self.updates_left.nonzero()
        left = self.updates_left[idle] - 1
        self.updates_left[idle] = left
        return idle[left == 0], idle


class Reweighted(Scaled):
    """A direction times the product of some ratios, taken in the order of their steps."""

    def __init__(self, ratios: list[Floats], direction: Direction) -> None:
        self.ratios = ratios
        super().__init__(np.concatenate(ratios).prod(0), direction)

    def add_to(self, vector: Floats, scale: Floats) -> None:
        self.direction.add_to(vector, np.concatenate([scale[None], *self.ratios]).prod(0))
