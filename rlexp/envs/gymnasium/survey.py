"""What rlexp finds out about a Gymnasium environment before any run."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from rlexp.core import limits
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Settings
from rlexp.core.spaces import Space
from rlexp.envs.finite import END, FiniteTask
from rlexp.envs.gymnasium.actions import ListedActions, actions_for
from rlexp.envs.gymnasium.code_identity import registration_digest
from rlexp.envs.gymnasium.generators import Contained
from rlexp.envs.gymnasium.instances import Instances
from rlexp.envs.gymnasium.making import Env, Maker, Wrapper
from rlexp.envs.gymnasium.normalization import normalization_of
from rlexp.envs.gymnasium.observations import space_for
from rlexp.envs.gymnasium.probe import Probe
from rlexp.envs.gymnasium.table import grid_shape, read
from rlexp.envs.gymnasium.table_check import CheckedTable


class Survey:
    def __init__(
        self,
        id: str,
        kwargs: Settings | None,
        wrappers: list[Wrapper] | None,
        reset_options: Settings | None,
        action_bins: int | None,
    ) -> None:
        with Contained():
            self.maker = Maker(id, kwargs, wrappers)
        self.instances = Instances(self.maker, reset_options)
        self.time_limit = self.maker.time_limit
        with self.instances.in_use() as stack, Contained():
            env = self.instances.make(stack, 0, self.time_limit)
            if env.spec and not self.maker.is_wrapped:  # its entry point may have set a limit
                self.time_limit = self.time_limit or env.spec.max_episode_steps
            self.code = f"gymnasium {gymnasium.__version__}, {registration_digest(env)}"
            self.space = space_for(env.observation_space)
            self.default_features = _default_features(self.space, env)
            self.actions = actions_for(env.action_space, action_bins)
            self.normalization = normalization_of(env)
            self._glance_at_the_table(env)
        self.probe = Probe(self.instances, self.space.convert, self.actions, self.time_limit)

    @property
    def episodic(self) -> bool:
        """Only a table can show that episodes never end."""
        return bool(self.time_limit or self.may_end or not self.table or self.table.truncates)

    @cached_property
    def table(self) -> CheckedTable | None:
        """Checking it takes a while, and control never needs it."""
        self.why_no_table = f"{self.maker.id} has no transition table"
        try:
            if self.has_table:
                return CheckedTable(self.instances, *self._numbers(), self.time_limit)
        except Exception as error:
            self.why_no_table = f"the table of {self.maker.id} is not used: {describe(error)}"
        return None

    def table_to_sample(self) -> FiniteTask:
        if not self.table:
            raise InputError(self.why_no_table, "from_table")
        if self.table.truncates:
            raise InputError("it truncates episodes, which its table cannot show", "from_table")
        return self.table.task

    def _glance_at_the_table(self, env: Env) -> None:
        is_finite = len(self.space.grid) == 1 and bool(self.actions.names)
        self.has_table, self.may_end = is_finite and hasattr(env.unwrapped, "P"), True
        if self.has_table and not self.time_limit:
            with suppress(Exception):  # `table` gives the reason, if it is ever asked
                listed = read(env, *self._numbers())
                self.may_end = any(to == END for row in listed for cell in row for to, _ in cell)
        if self.has_table and (shape := grid_shape(env.unwrapped, self.space.states)):
            grid = Space.discrete({"row": shape[0], "column": shape[1]})
            self.space = replace(self.space, **vars(grid))

    def _numbers(self) -> tuple[range, list[Any]]:
        """The states and actions as its table has them."""
        assert isinstance(self.actions, ListedActions)
        (first,) = self.space.convert.members[0].starts
        return range(first, first + self.space.states), self.actions.table.tolist()


def _default_features(space: Space, env: Env) -> str | None:
    if not space.whole or isinstance(env.observation_space, gymnasium.spaces.Box):
        return None
    states = math.prod((np.diff(space.bounds)[:, 0] + 1).tolist())
    return "tabular" if states <= limits.STATES else "linear"
