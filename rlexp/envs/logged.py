"""The task behind a log, of which nothing is known but its spaces."""

from functools import partial

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

NO_DYNAMICS = "a log cannot be played; it needs `data: {file: ...}` and a batch agent, such as fqi"


@register("log")
class Logged(Environment):
    """The spaces of a log. A spec with a data file and no `env` gets this, filled in from the data.

    Write it yourself to add states or actions that the log lacks. Each action's name is also a
    policy, which always takes it.
    """

    states: int | None = param(None, "How many, if they are discrete", ge=1, le=limits.STATES)
    bounds: list[tuple[float, float]] | None = param(None, "Or else [low, high] in each dimension")
    dimensions: list[str] | None = param(None, "Their names")
    actions_: list[str] | None = param(None, "The actions, as the log writes them", min_length=1)
    episodic_: bool = param(True, "Whether episodes can terminate")
    gamma = 0.99
    playable = False

    def setup(self) -> None:
        if not self.actions_:
            raise InputError(NO_DYNAMICS)
        if bool(self.states) == bool(self.bounds):
            raise InputError("give either `states` or `bounds`")
        bounds = self.bounds or []
        names = self.dimensions or [f"state_{i}" for i in range(len(bounds))]
        if bounds and len({*names}) != len(bounds):
            raise InputError(f"needs {len(bounds)} different names", "dimensions")
        self.space = (
            Space.discrete({"state": self.states})
            if self.states
            else Space.box(dict(zip(names, bounds, strict=True)))
        )
        self.actions, self.episodic = tuple(self.actions_), self.episodic_
        self.policies = {name: partial(self._always, a) for a, name in enumerate(self.actions)}

    def _always(self, action: int, observation: Array) -> Floats:
        return np.eye(len(self.actions))[:, [action]].repeat(observation.shape[1], 1)

    def own_form(self, action: Array) -> Array:
        for kind in (int, float):
            try:
                return np.array([*map(kind, self.actions)])[action]
            except ValueError:
                pass
        return np.array(self.actions)[action]

    def sample_observations(self) -> Array:
        return self.space.placeholder(1)  # its bounds are those of the data
