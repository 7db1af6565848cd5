"""Rules that gather a linear system, and solve it whenever the weights are looked at."""

from typing import Any

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.monte_carlo import MonteCarlo
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Gradient
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.exact.least_squares import shortest_solution

BACKLOG = 32  # samples that one matrix product adds: far cheaper than an outer product each
MANY_FEATURES = 64  # from here, it pays to solve each lane for just the features that it has seen


class System(PerLane):
    """A w = b, for the change of weights from the first ones. Singular systems change the least."""

    def __init__(self, values: Approximator) -> None:
        lanes, size = values.w.shape
        self.values = values
        self.A, self.b = np.zeros((lanes, size, size)), values.zeros()
        self.left, self.right = np.zeros((lanes, BACKLOG, size)), np.zeros((lanes, BACKLOG, size))
        self.waiting = 0

    def vector(self, gradient: Gradient, scale: Floats) -> Floats:
        vector = self.values.zeros()
        gradient.add_to(vector, scale)
        return vector

    def add(self, left: Floats, right: Floats, error: Floats) -> None:
        """A ← A + left rightᵀ and b ← b + error left"""
        self.left[:, self.waiting], self.right[:, self.waiting] = left, right
        self.b += error[:, None] * left
        self.waiting += 1
        if self.waiting == BACKLOG:
            self.A += self.left.mT @ self.right
            self.waiting = 0

    def solve(self, lanes: Ints) -> Floats:
        backlog = self.left[lanes, : self.waiting].mT @ self.right[lanes, : self.waiting]
        A, b, sizes = self.A[lanes] + backlog, self.b[lanes], self.values.features.sizes
        if len(sizes) < MANY_FEATURES:
            return self.values.weights(lanes) + shortest_solution(A, b, sizes)
        weights = self.values.weights(lanes)
        for w, own_A, own_b in zip(weights, A, b, strict=True):
            if (seen := own_A.any(0) | own_A.any(1)).any():
                w[seen] += shortest_solution(own_A[np.ix_(seen, seen)], own_b[seen], sizes[seen])
        return weights


class LSTD(Rule):
    """Least-squares TD(λ) (Section 9.8; Boyan 1999).

    z ← ρ (γ λ z + x)
    A ← A + z (x − γ x′)ᵀ
    b ← b + R z
    w = A⁻¹ b
    """

    def __init__(
        self, values: Approximator, optimizer: Optimizer, gamma: Floats, lambda_: Floats
    ) -> None:
        super().__init__(values, optimizer)
        self.system = System(values)
        self.decay = gamma * lambda_
        self.trace = values.zeros()

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        stepped = step.unless_idle(np.ones(len(value)))
        x = self.system.vector(gradient, stepped)
        _, next_gradient = self.values.at(step.x_next, step.action)
        discounted_next = self.system.vector(next_gradient, step.discount)
        self.trace *= step.weigh(self.decay * stepped)[:, None]
        gradient.add_to(self.trace, step.weigh(stepped))
        self.system.add(self.trace, x - discounted_next, step.target - value)

    def solved(self, lanes: Ints) -> dict[str, Array]:
        return {"weights": self.system.solve(lanes)}


class BatchMonteCarlo(MonteCarlo):
    """The least-squares fit to every return so far.

    w = (XᵀX)⁻¹ XᵀG

    A return that is truncated after k steps ends in γᵏ wᵀx′, for the w that is being solved for.
    """

    def __init__(self, values: Approximator, optimizer: Optimizer, *episodes: Any) -> None:
        super().__init__(values, optimizer, *episodes)
        self.system = System(values)
        self.x_last = values.zeros()  # x′, during the second pass over a truncated episode

    def record(self, step: Step) -> None:
        super().record(step)
        self.x_last[~self.episodes.second_pass] = 0.0
        if len(step.truncated):
            _, gradient = self.values.at(step.x_next, step.action)
            x_next = self.system.vector(gradient, np.ones(len(step.alpha)))
            self.x_last[step.truncated] = x_next[step.truncated]

    def fit(self, gradient: Gradient, error: Floats, weight: Floats | None) -> None:
        x = self.system.vector(gradient, np.ones(len(error)))
        episodes = self.episodes
        counted = episodes.second_pass * (1.0 if weight is None else weight)
        reach = self.gamma ** (episodes.records.length - episodes.t) * episodes.second_pass
        self.system.add(counted[:, None] * x, x - reach[:, None] * self.x_last, error)

    def solved(self, lanes: Ints) -> dict[str, Array]:
        return {"weights": self.system.solve(lanes)}
