"""Fitted Q-iteration and fitted Q-evaluation."""

from typing import ClassVar

from rlexp.agents.batch.base import optimal_values
from rlexp.agents.batch.evaluating import Evaluating
from rlexp.agents.batch.minibatches import NetworkRegression, Stepping
from rlexp.approximators.regression import Regressor
from rlexp.core.arrays import Floats
from rlexp.core.parts import Settings, preset, register
from rlexp.envs.mdp import MDP
from rlexp.features.base import Features


class Fitted(Stepping):
    """Regresses one-step targets, from values of 0. Only a network needs the gradient steps."""

    alpha: float = preset(Stepping.alpha, 0.003)
    default_features = "neighbors"  # least squares on tiles often diverges
    preferred: ClassVar[dict[str, Settings]] = {"optimizer": {"name": "adam"}}

    def make_model(self) -> Regressor:
        if self.takes_steps(self.features):
            return NetworkRegression(self, len(self.problem.env.actions))
        return super().make_model()

    def fit(self) -> None:
        next_value = self.state_values(self.values)[self.data.states.there]
        self.model.fit(self.data.reward + self.discounts_ * next_value)
        self.values = self.guarded(self.model.on_data())

    @classmethod
    def takes_steps(cls, features: Features) -> bool:
        return features.differentiable and not features.linear


@register("fqi")
class FQI(Fitted):
    """Fitted Q-iteration (Ernst et al. 2005), with any features.

    q̂ ← the regression of R + γ maxₐ q̂(S′, a) on S and A
    """

    def exact_values(self, mdp: MDP) -> Floats:
        return optimal_values(mdp, self.gamma_)


@register("fqe")
class FQE(Evaluating, Fitted):
    """Fitted Q-evaluation (Le et al. 2019): the action values of `policy`, from any behaviour.

    q̂ ← the regression of R + γ Σₐ π(a|S′) q̂(S′, a) on S and A
    """

    def state_values(self, values: Floats) -> Floats:
        mean: Floats = (self.pi * values).sum(0)
        return mean
