"""Rules with eligibility traces."""

from typing import Any, cast

import numpy as np

from rlexp.agents.rules.base import Rule, Step
from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Gradient
from rlexp.approximators.optimizers import Optimizer
from rlexp.approximators.sparse import SparseGradient
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Floats, Ints
from rlexp.envs.base import Policy


class Accumulating(Rule):
    """Semi-gradient TD(λ) and Sarsa(λ) (Sections 12.2, 12.7 and 12.9).

    z ← ρ (γ λ z + ∇v̂(S))
    w ← w + α δ z
    """

    def __init__(
        self, values: Approximator, optimizer: Optimizer, z: Trace, gamma: Floats, lambda_: Floats
    ) -> None:
        super().__init__(values, optimizer)
        self.z, self.gamma, self.lambda_ = z, gamma, lambda_
        self.one = np.ones(len(gamma))

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        delta = step.target - value
        self.z.decay(step.weigh(self.gamma * self.lambda_))
        self.mark(gradient, step)
        self.optimizer.apply(step.alpha, delta * self.z)

    def mark(self, gradient: Gradient, step: Step) -> None:
        self.z.add(gradient, step.weigh(self.one))


class Replacing(Accumulating):
    """Replacing traces, for binary features (Equation 12.12).

    z ← γ λ z, then zᵢ ← 1 for each active feature i
    w ← w + α δ z
    """

    def mark(self, gradient: Gradient, step: Step) -> None:
        self.z.replace(cast(SparseGradient, gradient))


class Emphatic(Accumulating):
    """Emphatic TD(λ), with the same interest in every state (Sections 11.8 and 12.11).

    F ← γ ρ′ F + 1      where ρ′ is the last step's ratio, and γ may be `followon_decay`
    M = λ + (1 − λ) F
    z ← ρ (γ λ z + M x)
    w ← w + α δ z
    """

    def __init__(self, *traced: Any, followon_decay: Floats | None) -> None:
        super().__init__(*traced)
        self.followon_decay = self.gamma if followon_decay is None else followon_decay
        self.carried = np.zeros(len(self.gamma))  # ρ′ F

    def mark(self, gradient: Gradient, step: Step) -> None:
        F = self.followon_decay * self.carried + 1
        M = self.lambda_ + (1 - self.lambda_) * F
        self.z.add(gradient, step.weigh(M))
        self.carried = step.weigh(F)

    def restart(self, lanes: Ints) -> None:
        self.carried[lanes] = 0.0


class BoundedTrace(Accumulating):
    """In the next two rules, a factor of at most 1 takes the place of ρ in the trace."""

    def __init__(self, *traced: Any) -> None:
        super().__init__(*traced)
        self.c = np.zeros(len(self.gamma))  # of the last step

    def update(self, step: Step) -> None:
        value, gradient = self.values.at(step.x, step.action)
        delta = step.target - value
        self.z.decay(self.gamma * self.lambda_ * self.c)
        self.z.add(gradient, self.one)
        self.optimizer.apply(step.alpha, self.ratio(step) * delta * self.z)
        self.c = self.factor(step)

    def ratio(self, step: Step) -> Floats:
        return step.weigh(self.one)

    def factor(self, step: Step) -> Floats:
        raise NotImplementedError


class TreeBackup(BoundedTrace):
    """Tree Backup(λ) for state values (Section 12.10; Ghiassian & Sutton 2021).

    z ← γ λ π′ z + ∇v̂(S)      where π′ is the target's probability of the last step's action
    w ← w + α ρ δ z
    """

    def __init__(self, *traced: Any, policy: Policy) -> None:
        super().__init__(*traced)
        self.policy = policy

    def factor(self, step: Step) -> Floats:
        return self.policy(step.observation)[step.action, self.values.lane]


class VTrace(BoundedTrace):
    """V-trace (Espeholt et al. 2018).

    z ← γ λ min(1, ρ′) z + ∇v̂(S)      where ρ′ is the last step's ratio
    w ← w + α min(ρ, rho_max) δ z
    """

    def __init__(self, *traced: Any, rho_max: Floats | None) -> None:
        super().__init__(*traced)
        self.rho_max = rho_max

    def ratio(self, step: Step) -> Floats:
        rho = super().ratio(step)
        return rho if self.rho_max is None else np.minimum(rho, self.rho_max)

    def factor(self, step: Step) -> Floats:
        return np.minimum(step.weigh(self.one), 1)


class TrueOnline(Accumulating):
    """True online TD(λ) and Sarsa(λ), for linear values (Sections 12.5 and 12.7).

    z ← γ λ z + (1 − α γ λ zᵀx) x
    w ← w + α (δ + V − V_old) z − α (V − V_old) x
    V_old ← V′
    """

    def __init__(
        self, values: Approximator, optimizer: Optimizer, z: Trace, gamma: Floats, lambda_: Floats
    ) -> None:
        super().__init__(values, optimizer, z, gamma, lambda_)
        self.V_old = np.zeros(len(gamma))

    def update(self, step: Step) -> None:
        alpha, z = step.alpha, self.z
        V, x = self.values.at(step.x, step.action)
        delta = step.target - V
        z.decay(self.gamma * self.lambda_)
        z.add(x, 1 - alpha * z.dot(x))
        self.optimizer.apply(alpha, (delta + V - self.V_old) * z - (V - self.V_old) * x)
        self.V_old = step.next_value
