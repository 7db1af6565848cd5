"""When weights count as diverged."""

from collections.abc import Iterable

import numpy as np

from rlexp.agents.base import Agent
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.lanes import PerLane

RUNAWAY = 1e6  # times the size that the rewards and the first weights can account for
HORIZON = 10_000  # steps whose rewards count, when neither a discount nor a time limit bounds them


class Divergence(PerLane):
    def __init__(self, agent: Agent) -> None:
        problem, self.agent = agent.problem, agent
        self.first_size = self.largest_weights()
        self.reward_size = np.full(len(agent.clock), problem.env.largest_reward or 0.0)
        longest = max(problem.time_limit or 0, HORIZON)
        self.horizon = 1 / np.maximum(1 - agent.discount, 1 / longest)

    def note(self, reward: Floats | float) -> None:
        np.fmax(self.reward_size, np.abs(reward), out=self.reward_size)

    def largest_weights(self) -> Floats:
        """Of every lane, without a copy of its weights."""
        sizes = [values.largest_weights() for values in self.agent.approximators.values()]
        return largest_of(sizes, len(self.agent.clock))

    def exceeds(self, largest: Floats, lanes: Ints) -> Bools:
        limit = RUNAWAY * self.sound_size(lanes) if self.agent.can_run_away else np.inf
        within: Bools = np.isfinite(largest) & (largest <= limit)
        return ~within

    def sound_size(self, lanes: Ints) -> Floats:
        """What the first weights and the rewards can account for."""
        earnable = self.reward_size[lanes] * self.horizon[lanes]
        size: Floats = np.maximum(self.first_size[lanes], earnable)
        return size


def largest_of(arrays: Iterable[Array], lanes: int) -> Floats:
    """The size of each lane's largest number in any of these arrays; NaN if any is."""
    largest = np.zeros(lanes)
    for array in arrays:
        np.maximum(largest, abs(array).reshape(lanes, -1).max(1), out=largest)
    return largest
