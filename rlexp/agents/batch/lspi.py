"""Least-squares policy iteration."""

import numpy as np

from rlexp.agents.batch.base import BatchAgent, optimal_values
from rlexp.approximators.regression import LeastSquares
from rlexp.core.arrays import Floats, Ints
from rlexp.core.parts import register
from rlexp.data.transitions import Transitions
from rlexp.envs.mdp import MDP

ROUNDING = 1e-9  # a smaller share of a value is no reason to change the action


@register("lspi")
class LSPI(BatchAgent):
    """Least-squares policy iteration (Lagoudakis & Parr 2003). It stops when a policy comes again.

    w ← (Σ x(S, A) (x(S, A) − γ x(S′, π(S′)))ᵀ)⁻¹ Σ x(S, A) R
    π ← greedy in w
    """

    linear_only = True
    can_run_away = False  # at gamma 1, a first policy that never ends has no finite values
    iterations = 20
    model: LeastSquares

    def begin(self, data: Transitions) -> None:
        super().begin(data)
        self.pi: Ints = self.values.argmax(0)
        self.tried: list[int] = []

    def fit(self) -> None:
        if (policy := hash(self.pi.tobytes())) in self.tried:
            self.stopped = True
            if (length := len(self.tried) - self.tried.index(policy)) > 1:
                self.findings["cycle"] = length
        self.tried.append(policy)

        data, model, there = self.data, self.model, self.data.states.there
        known = self.known[there]
        next_row = self.pi[there] * len(self.pi) + there
        M = model.pairs(model.row, model.row, np.ones(len(data)))
        M -= model.pairs(model.row, next_row, self.discounts_ * known)
        reward = data.reward + self.discounts_ * ~known * self.coverage.floor
        model.weights = model.solver(M)(model.projected(reward))

        self.values = q = self.guarded(model.on_data())
        kept = q[self.pi, np.arange(len(self.pi))]
        self.pi = np.where(q.max(0) - kept > ROUNDING * abs(kept), q.argmax(0), self.pi)

    def exact_values(self, mdp: MDP) -> Floats:
        return optimal_values(mdp, self.gamma_)
