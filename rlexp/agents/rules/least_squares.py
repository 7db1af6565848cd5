"""Rules that gather a linear system, and solve it whenever the weights are looked at.

They have no step size: their `alpha` is 1 for a sample that counts and 0 for one that does not.
"""

from typing import Any

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.monte_carlo import MonteCarlo
from rlexp.approximators.base import Gradient, Values
from rlexp.core.arrays import Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.exact.least_squares import shortest_solution

BACKLOG = 32  # samples that one matrix product adds: far cheaper than an outer product each
MANY_FEATURES = 64  # from here, it pays to solve each lane for just the features that it has seen


class System(PerLane):
    """A w = b, for the change of weights from the first ones. Singular systems change the least."""

    def __init__(self, values: Values) -> None:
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

    def __init__(self, values: Values, gamma: Floats, lambda_: Floats) -> None:
        super().__init__(values)
        self.system = System(values)
        self.decay = gamma * lambda_
        self.trace = values.zeros()

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        x = self.system.vector(gradient, step.alpha)
        discounted_next = self.system.vector(
            self.values.at(step.x_next, step.action)[1], step.discount
        )
        self.trace *= step.weigh(self.decay * step.alpha)[:, None]
        gradient.add_to(self.trace, step.weigh(step.alpha))
        self.system.add(self.trace, x - discounted_next, step.target - value)

    def weights(self, lanes: Ints) -> Floats:
        return self.system.solve(lanes)


class BatchMonteCarlo(MonteCarlo):
    """The least-squares fit to every return so far.

    w = (XᵀX)⁻¹ XᵀG

    A return that is cut after k steps ends in γᵏ wᵀx′, for the very w that is being solved for.
    """

    def __init__(self, values: Values, *episodes: Any) -> None:
        super().__init__(values, *episodes)
        self.system = System(values)
        self.x_cut = values.zeros()  # x′, while an episode that was cut is replayed

    def record(self, step: Step) -> None:
        super().record(step)
        self.x_cut[~self.replaying] = 0.0
        if len(step.cut):
            _, gradient = self.values.at(step.x_next, step.action)
            self.x_cut[step.cut] = self.system.vector(gradient, step.alpha)[step.cut]

    def fit(self, gradient: Gradient, error: Floats, alpha: Floats) -> None:
        x = self.system.vector(gradient, np.ones(len(alpha)))
        reach = self.gamma ** (self.records.length - self.replayed) * self.replaying
        self.system.add(alpha[:, None] * x, x - reach[:, None] * self.x_cut, error)

    def weights(self, lanes: Ints) -> Floats:
        return self.system.solve(lanes)
