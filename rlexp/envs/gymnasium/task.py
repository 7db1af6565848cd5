"""Any Gymnasium environment. The rest of this package is imported only when a spec names one."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.arrays import Array, Bools
from rlexp.core.clock import Clock
from rlexp.core.errors import InputError
from rlexp.core.parts import REQUIRED, Settings, param, register
from rlexp.envs.base import Environment
from rlexp.envs.gymnasium import advice
from rlexp.envs.gymnasium.info import info_columns, number_in
from rlexp.envs.mdp import MDP
from rlexp.envs.simulator import Simulator

if TYPE_CHECKING:
    from rlexp.envs.gymnasium.table_check import CheckedTable


@register("gymnasium")
class GymnasiumTask(Environment):
    """A Gymnasium environment: write its id, such as `Taxi-v4` or `my_module:Maze-v0`, as the name.

    With a transition table `P` that its steps agree with, it can be solved and used for prediction.
    """

    id: str = param(REQUIRED, "The id, if it is not given as the name")
    kwargs: dict[str, Any] | None = param(None, "Passed to `gymnasium.make`")
    wrappers: list[str | dict[str, Any]] | None = param(
        None, "Innermost first: Gymnasium's by name, `module:Class`, or {name: ..., kwargs: ...}"
    )
    reset_options: dict[str, Any] | None = param(None, "Passed to every `reset` as `options`")
    action_bins: int | None = param(
        None, "Evenly spaced actions from low to high in each dimension of a Box", ge=2, le=10**4
    )
    info: dict[str, Any] | None = param(
        None, "More columns: keys of `info`, each with `sum`, `mean` or `last`"
    )
    from_table: bool = param(False, "Sample from the transition table, at native speed")

    gamma = 0.99
    revision = 1

    def setup(self) -> None:
        from rlexp.envs.gymnasium.survey import Survey

        self.columns = info_columns(self.info)
        if self.columns and self.from_table:
            raise InputError("a table has no `info`; remove this key or `from_table`", "info")
        self.survey = survey = Survey(
            self.id, self.kwargs, self.wrappers, self.reset_options, self.action_bins
        )
        self.id, self.code, self.time_limit = survey.maker.id, survey.code, survey.time_limit
        self.space, self.default_features = survey.space, survey.default_features
        self.own_actions, self.normalization = survey.actions, survey.normalization
        self.actions, self.action_space = survey.actions.names, survey.actions.space
        self.episodic, self.survival = survey.episodic, survey.probe.first.outcomes[0][0] > 0
        for column in self.columns:
            number_in(survey.probe.first.info, column.name)
        if self.from_table:
            self.sampled = survey.table_to_sample()
            self.largest_reward = self.sampled.largest_reward
        else:
            self.resumable, self.step_nanoseconds = False, 6000

    @cached_property
    def _table(self) -> "CheckedTable | None":
        with self.activate():
            return self.survey.table

    @property
    def mdp(self) -> MDP | None:  # type: ignore[override]
        return self._table.task.mdp if self._table else None

    @property
    def scored_states(self) -> Bools | None:  # type: ignore[override]
        return self._table.live if self._table else None

    def resolved(self) -> Settings:
        return {"id": self.id, "kwargs": self.survey.maker.kwargs or self.kwargs}

    def simulator(self, clock: Clock, time_limit: int | None) -> Simulator:
        from rlexp.envs.gymnasium.simulator import GymnasiumSimulator

        if self.from_table:
            return self.sampled.simulator(clock, time_limit)
        return GymnasiumSimulator(self.survey, clock, time_limit, self.info or ())

    def check_true_values(self) -> None:
        if not self._table:
            raise InputError(f"solving and prediction need a table, and {self.survey.why_no_table}")

    def check_repeatable(self) -> None:
        if not (self.survey.probe.repeatable or self.from_table):
            raise InputError(advice.not_repeatable(self.id))

    def notes(self) -> list[str]:
        if self.from_table:
            return []
        notes = advice.probe_notes(self.id, self.survey.probe)
        notes += advice.missing_info(self.id, self.info or (), self.survey.probe)
        is_altered = self.kwargs or self.wrappers or self.reset_options or self.info
        if self.id in advice.TWINS and not is_altered:
            notes.append(advice.twin_advice(self.id, self.time_limit, self.gamma))
        return notes

    def observations(
        self, states: Any, learned: Mapping[str, Array]
    ) -> tuple[Array, tuple[int, ...]]:
        observation, shape = self.space.observations(states)
        if self.normalization:
            observation = self.normalization.apply(observation, learned)
        return observation, shape

    def own_form(self, action: Array) -> Array:
        return self.own_actions.own(action)

    def sample_observations(self) -> Array:
        return np.hstack(self.survey.probe.first.observations)
