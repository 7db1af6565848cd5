"""Everything that the lanes of a batch have in common."""

from dataclasses import dataclass, replace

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
    time_limit: int | None  # on an episode's steps
    prediction: PredictionProblem | None = None

    @property
    def outputs(self) -> int:
        """Of the approximator named `weights`: one for each action, one state value, or a mean
        and a spread for each dimension of a continuous action.
        """
        if not self.env.action_space.grid:
            return 2 * self.env.action_space.dimensions
        state_values = self.prediction and not self.prediction.action_values
        return 1 if state_values else len(self.env.actions)

    @property
    def weight_count(self) -> int:
        return self.features.weight_count(self.outputs)

    def of_run(self, key: Array) -> "Problem":
        """With the features that the run with this key [1] has."""
        return replace(self, features=self.features.for_runs(key))

    def tabulate(self, weights: Floats, observation: Array) -> Floats:
        """The values [runs, A, S] of observations [N, S] under each row of weights."""
        features = self.features
        x = features.of(observation)
        return features.approximator.tabulate(features, self.outputs, weights, x)
