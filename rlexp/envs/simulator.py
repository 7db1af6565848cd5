"""Stepping every lane's environment, and starting new episodes in the lanes that are idle."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from rlexp.core.arrays import NO_LANES, Array, Bools, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.core.randomness import EpisodeStream, StepStream

if TYPE_CHECKING:
    from rlexp.envs.base import Environment

NO_DRAWS = np.zeros((0, 0))


class MustRunAlone(Exception):
    """The lanes' environments affect each other, so each run needs a batch of its own."""


class Simulator(PerLane):
    lanes_last = ("observation",)
    observation: Array

    def step(self, action: Array, idle: Ints) -> tuple[Floats | float, Bools, Ints]:
        """The rewards, the terminations, and the lanes that the environment truncates.

        Idle lanes observe the start of their episode instead; their other results mean nothing.
        """
        raise NotImplementedError

    def reset(self, lanes: Ints) -> None:
        """Start these lanes' next episodes at once. The last `observation` is left as it is."""
        raise NotImplementedError

    def reading(self, column: str) -> Floats:
        """The value [L] of one of the environment's `columns` after the last step."""
        raise NotImplementedError

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        """What it learns in a run, with a row for each lane. It is stored with the weights."""
        return {}

    def hold(self, arrays: Mapping[str, Array]) -> None:
        """Before an evaluation's first step: take on these `arrays`, and learn no more."""

    def close(self) -> None:
        pass


class NativeSimulator(Simulator):
    def __init__(self, env: "Environment", clock: Clock) -> None:
        self.env, self.box = env, None if env.action_space.grid else env.action_space
        self.starts = EpisodeStream(clock, "start", env.start_draws, env.start)
        self.noise = StepStream(clock, "environment", env.step_draws) if env.step_draws else None
        self.observation = self.starts.draw(np.arange(len(clock))).T.copy()

    def step(self, action: Array, idle: Ints) -> tuple[Floats | float, Bools, Ints]:
        if self.box:
            action = self.box.clipped(action)
        u = self.noise.draw() if self.noise else NO_DRAWS
        self.observation, reward, terminated = self.env.step(self.observation, action, u)
        if len(idle):
            self.observation.T[idle] = self.starts.draw(idle)
        return reward, terminated, NO_LANES

    def reset(self, lanes: Ints) -> None:
        self.observation = self.observation.copy()
        self.observation.T[lanes] = self.starts.draw(lanes)
