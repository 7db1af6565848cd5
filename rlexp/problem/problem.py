"""Everything that the lanes of a batch have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rlexp.core.arrays import Array, Floats
from rlexp.envs.base import Environment
from rlexp.features.base import Features
from rlexp.problem.prediction import PredictionTask
from rlexp.values.base import Values
from rlexp.values.kinds import values_for

Unit = Literal["episodes", "steps"]


class Count(NamedTuple):
    """A point in a run, such as its budget or a snapshot."""

    number: int
    unit: Unit

    def __str__(self) -> str:
        return f"{self.number} {self.unit}"

    @classmethod
    def parse(cls, text: str) -> "Count":
        number, unit = text.split()
        return cls(int(number), "steps" if unit == "steps" else "episodes")


@dataclass(frozen=True, eq=False)
class Problem:
    env: Environment
    features: Features
    budget: Count
    cap: int | None  # on an episode's steps
    prediction: PredictionTask | None = None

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
