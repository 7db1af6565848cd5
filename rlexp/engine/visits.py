"""Where each lane has been."""

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.core.spaces import Space
from rlexp.engine.timetable import NEVER
from rlexp.features.base import Features
from rlexp.features.groups import Aggregation, Tabular

SIDE = 32  # cells across each of a continuous task's first two dimensions


def cells_of(features: Features) -> Features:
    space = features.space
    if space.grid:
        return Tabular(space)
    return Aggregation(Space(space.names[:2], features.box[:2]), groups=SIDE)


class Visits(PerLane):
    """The steps taken from each cell, and the first of them (0 if there was none)."""

    def __init__(self, problem: Problem, clock: Clock) -> None:
        self.cells, self.clock = cells_of(problem.features), clock
        number, unit = problem.budget
        self.last_step = number if unit == "steps" else NEVER
        self.visits = np.zeros((len(clock), self.cells.size), np.intp)
        self.first_visit = np.zeros((len(clock), self.cells.size), np.intp)

    def note(self, observation: Array, idle: Ints) -> None:
        counted = self.clock.steps <= self.last_step
        counted[idle] = False
        (lanes,) = counted.nonzero()
        cell = lanes * self.cells.size + self.cells.of(observation[:2])[0, lanes]
        visits = self.visits.take(cell)
        self.visits.ravel()[cell] = visits + 1
        (new,) = (visits == 0).nonzero()
        self.first_visit.ravel()[cell[new]] = self.clock.steps[lanes[new]]

    def arrays(self, lane: int) -> dict[str, Array]:
        space = self.cells.space
        shape = space.grid or (SIDE,) * space.dimensions
        return {
            "visits": self.visits[lane].reshape(shape).copy(),
            "first_visit": self.first_visit[lane].reshape(shape).copy(),
        }
