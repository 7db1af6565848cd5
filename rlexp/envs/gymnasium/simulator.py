"""Stepping one Gymnasium environment for each lane."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.arrays import NO_LANES, Bools, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.errors import RunError
from rlexp.core.randomness import keys_for
from rlexp.envs.simulator import Simulator

if TYPE_CHECKING:
    from rlexp.envs.gymnasium.task import GymnasiumTask


class GymnasiumSimulator(Simulator):
    """One plain environment for each lane: Gymnasium's vector API cannot hold or drop a lane."""

    def __init__(self, task: "GymnasiumTask", clock: Clock) -> None:
        self.task, self.clock = task, clock
        envs = [task.make() for _ in range(len(clock))]
        self.close_all = [env.close for env in envs]
        seeds = (keys_for(clock.keys, "gymnasium") >> np.uint64(1)).tolist()
        first = [env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)]
        self.envs = np.fromiter(envs, object)
        self.observation = task.flatten(first)
        self.latest = np.fromiter(((seen, 0.0, False, False) for seen in first), object)
        self.at_start = np.ones(len(envs), bool)

    def step(self, action: Ints, idle: Ints) -> tuple[Floats, Bools, Ints]:
        still = self.clock.done.copy()
        still[idle] = True
        for lane in idle[~self.at_start[idle]].tolist():
            self.latest[lane] = self.envs[lane].reset()[0], 0.0, False, False
        self.at_start = still
        chosen = (action + self.task.first_action).tolist()
        lanes = zip(self.envs.tolist(), chosen, still.tolist(), self.latest.tolist(), strict=True)
        results: list[Any] = [last if waits else env.step(a) for env, a, waits, last in lanes]
        self.latest = np.fromiter(results, object, len(results))
        seen, reward, terminated, truncated, *_ = zip(*results, strict=False)
        try:
            self.observation = self.task.flatten(list(seen))
        except ValueError as error:
            raise RunError(f"{self.task.id} gave an observation outside its space") from error
        rewards = np.array(reward, float)
        if not np.isfinite(rewards).all():  # it would pass for the learner's divergence
            raise RunError(f"{self.task.id} gave a reward that is not a finite number")
        cut = (np.array(truncated, bool) & ~still).nonzero()[0] if any(truncated) else NO_LANES
        return rewards, np.array(terminated, bool) & ~still, cut

    def close(self) -> None:
        for close in self.close_all:
            close()
