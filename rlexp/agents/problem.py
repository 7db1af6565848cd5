"""Everything that the lanes of a batch have in common."""

from dataclasses import dataclass
from functools import cached_property

from rlexp.approximators.base import Values
from rlexp.approximators.kinds import values_for
from rlexp.core.arrays import Array, Floats
from rlexp.core.budget import Count
from rlexp.envs.base import Environment
from rlexp.exact.prediction import PredictionProblem
from rlexp.features.base import Features


@dataclass(frozen=True, eq=False)
class Problem:
    env: Environment
    features: Features
    budget: Count
    cap: int | None  # on an episode's steps
    prediction: PredictionProblem | None = None

    @property
    def outputs(self) -> int:
        state_values = self.prediction and not self.prediction.action_values
        return 1 if state_values else len(self.env.actions)

    @property
    def weight_count(self) -> int:
        return self.features.weight_count(self.outputs)

    @cached_property
    def values(self) -> type[Values]:
        return values_for(self.features)

    def tabulate(self, weights: Floats, observation: Array) -> Floats:
        """The values [runs, A, S] of observations [N, S] under each row of weights."""
        x = self.features.of(observation)
        return self.values.tabulate(self.features, self.outputs, weights, x)
