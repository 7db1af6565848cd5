"""rlexp's own tasks as Gymnasium environments. Importing this module registers them.

gymnasium.make("rlexp.gym:rlexp/MountainCar-v0")
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from rlexp.envs.base import Environment
from rlexp.registry.catalogue import catalogue

TASKS = (
    *("pendulum", "short_corridor"),
    *("mountain_car", "cart_pole", "acrobot", "puddle_world", "cliff_walking"),
    *("random_walk", "boyan_chain", "baird", "two_loops", "access_control"),
)


class OneLane(gymnasium.Env[Any, Any]):
    """A task's vectorized dynamics, stepped for a single lane. Keywords are the task's keys."""

    def __init__(self, task: str, render_mode: None = None, **settings: Any) -> None:
        part: type[Environment] = catalogue()["env"][task]
        if unknown := settings.keys() - part.parameters().keys():
            raise TypeError(f"{task} has no parameter {', '.join(sorted(unknown))}")
        self.task = part(**settings)
        space = self.task.space
        if self.task.actions:
            self.action_space = spaces.Discrete(len(self.task.actions))
        else:
            low, high = self.task.action_space.bounds.T
            self.action_space = spaces.Box(low, high, dtype=np.float64)
        if space.grid:
            self.observation_space = spaces.Discrete(space.states)
        else:
            margin = 0.0 if space.walled else np.inf
            low, high = space.bounds.T
            self.observation_space = spaces.Box(low - margin, high + margin, dtype=np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.task.start(self.np_random.random((self.task.start_draws, 1)))
        return self._observation(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """A continuous action is clipped to its bounds."""
        if not self.task.actions and np.shape(action) == self.action_space.shape:
            taken: Any = self.task.action_space.clipped(np.array(action, float)[:, None])
        elif self.action_space.contains(action):
            taken = np.array([action])
        else:
            raise ValueError(f"{action!r} is not in {self.action_space}")
        u = self.np_random.random((self.task.step_draws, 1))
        self.state, reward, terminated = self.task.step(self.state, taken, u)
        return self._observation(), np.asarray(reward).item(), terminated.item(), False, {}

    def _observation(self) -> Any:
        return self.state.item() if self.task.space.grid else self.state[:, 0].copy()


for name in TASKS:
    gymnasium.register(
        f"rlexp/{name.title().replace('_', '')}-v0",
        f"{__name__}:OneLane",
        max_episode_steps=catalogue()["env"][name].time_limit,
        kwargs={"task": name},
    )
