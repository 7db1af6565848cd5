"""The columns that an environment or an agent declares, summed up over each row's steps."""

import numpy as np

from rlexp.agents.base import Agent
from rlexp.core.arrays import Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.envs.simulator import Simulator


class Readings(PerLane):
    def __init__(self, simulator: Simulator, agent: Agent) -> None:
        self.clock, env = agent.clock, agent.problem.env
        self.columns = *env.columns, *agent.columns
        self.sources = [simulator] * len(env.columns) + [agent] * len(agent.columns)
        summed = [column.name for column in self.columns if column.aggregate != "last"]
        self.totals = {name: np.zeros(len(self.clock)) for name in summed}
        self.since = self.clock.steps.copy()

    def add(self, idle: Ints) -> None:
        """After every tick."""
        for column, source in zip(self.columns, self.sources, strict=True):
            if (total := self.totals.get(column.name)) is not None:
                before = total[idle]
                total += source.reading(column.name)
                total[idle] = before

    def take(self, lanes: Ints) -> list[Floats]:
        """Each column's value for a row that ends now in these lanes."""
        if not self.columns:
            return []
        values, steps = [], self.clock.steps[lanes]
        for column, source in zip(self.columns, self.sources, strict=True):
            if (total := self.totals.get(column.name)) is None:
                reading = np.broadcast_to(source.reading(column.name), len(self.clock))
                values.append(reading[lanes].astype(float))
            else:
                count = steps - self.since[lanes] if column.aggregate == "mean" else 1
                values.append(total[lanes] / count)
                total[lanes] = 0.0
        self.since[lanes] = steps
        return values
