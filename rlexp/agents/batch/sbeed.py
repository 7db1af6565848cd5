"""SBEED."""

from collections.abc import Mapping

import numpy as np

from rlexp.agents.base import CRITIC
from rlexp.agents.batch.minibatches import Stepping, Trained
from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.data.transitions import Transitions
from rlexp.envs.mdp import MDP
from rlexp.features.base import Features


@register("sbeed")
class SBEED(Stepping):
    """Smoothed Bellman error embedding (Dai et al. 2018): a value and a softmax policy from data.

    It seeks the saddle point of one objective, so it converges where fitted Q-iteration need not.
    λ is the temperature. The paper's dual is ρ = V + ν, and ν spares a second sample of S′:

    δ = R + γ V(S′) − λ ln π(A|S) − V(S)
    u = (1 − η) δ + η ν(S, A)
    w_ν ← w_ν + α_ν mean[(δ − ν) ∇ν(S, A)]
    w ← w + α mean[u (∇V(S) − γ ∇V(S′))]
    θ ← θ + α mean[λ u ∇ln π(A|S)]
    """

    dual_alpha: float | None = param(None, "The dual's step size; default: 2*alpha", gt=0)
    temperature: float = param(0.1, "The weight of the policy's entropy in the values", gt=0)
    eta: float = param(
        1.0, "1 cancels the bias of random moves; 0 is residual gradient", ge=0, le=1
    )

    soft_values = True
    model: Trained

    def make_model(self) -> Trained:
        actions = len(self.problem.env.actions)
        self.critic, self.dual = Trained(self, 1, CRITIC), Trained(self, actions, "dual")
        return Trained(self, actions)

    @property
    def action_values(self) -> bool:
        return False

    def begin(self, data: Transitions) -> None:
        super().begin(data)
        self.critic.begin(data, self.clock.keys)
        self.dual.begin(data, self.clock.keys)

    def fit(self) -> None:
        data, states, size = self.data, self.data.states, self.batch_size
        dual_ratio = self.dual_alpha / self.alpha if self.dual_alpha else 2
        actions = np.arange(self.model.outputs)[:, None]
        for rows, alpha in self.minibatches():
            s, s_next, taken = states.here[rows], states.there[rows], data.action[rows] == actions
            v = self.critic.forward(np.concatenate([s, s_next]))
            h, dual = self.model.forward(s), self.dual.forward(s)
            gamma, known = self.discounts_[rows], self.known[s_next]
            V, V_next = v.values[0, 0, :size], v.values[0, 0, size:]
            log_pi = _log_softmax(h.values[0], self.covered[:, s])
            nu = (taken * dual.values[0]).sum(0)

            delta = data.reward[rows] + gamma * np.where(known, V_next, self.coverage.floor) - V
            delta -= self.temperature * log_pi.sum(0, where=taken)
            u = (1 - self.eta) * delta + self.eta * nu
            self.dual.step(dual_ratio * alpha, dual, taken * (delta - nu))
            self.critic.step(alpha, v, np.concatenate([u, -gamma * known * u])[None])
            self.model.step(alpha, h, self.temperature * u * (taken - np.exp(log_pi)))
        self.model.publish()
        self.critic.publish()
        self.values = np.where(self.known, self.critic.on_data(), self.coverage.floor)

    def predict(self, observation: Array) -> Floats:
        known = self.coverage.covered(self.features, observation).any(0)
        return np.where(known, self.critic(observation), self.coverage.floor)

    def probabilities(self, observation: Array) -> Floats:
        covered = self.coverage.covered(self.features, observation)
        allowed = np.where(covered.any(0), covered, self.coverage.taken[:, None])
        return np.exp(_log_softmax(super().predict(observation), allowed))

    def exact_values(self, mdp: MDP) -> Floats:
        from rlexp.exact.smoothed import smoothed_optimum

        return smoothed_optimum(mdp, self.gamma_, self.temperature).values[None]

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        return super().arrays(lanes) | {CRITIC: self.critic.weights[None]}

    def load(self, arrays: Mapping[str, Array]) -> None:
        super().load(arrays)
        self.critic.weights = arrays[CRITIC][0]

    @classmethod
    def takes_steps(cls, features: Features) -> bool:
        return True

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        features = problem.features
        if not features.differentiable:
            raise InputError(f"sbeed follows gradients, which {features.name} do not have; use fqi")
        features.check_state_values()


def _log_softmax(preferences: Floats, allowed: Bools) -> Floats:
    """An action that the data does not cover gets no probability."""
    shifted = np.where(allowed, preferences, -np.inf)
    shifted -= shifted.max(0)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(0)), float)
