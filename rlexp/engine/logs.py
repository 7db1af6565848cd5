"""The rows of each run's CSV. The loop only takes notes; they are worked up in bulk."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rlexp.agents.base import WEIGHTS, Agent
from rlexp.agents.problem import Problem
from rlexp.core import columns
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.columns import Column
from rlexp.core.lanes import PerLane
from rlexp.engine.readings import Readings
from rlexp.engine.rows import Rows
from rlexp.engine.scoring import RunScorer, norms
from rlexp.registry.config import Config

ENDINGS = np.array(["terminated", "truncated", "diverged"])
TERMINATED, TRUNCATED, DIVERGED = range(3)
NOTED_WEIGHTS = 2**19  # numbers that may wait to be scored
Arrays = Mapping[str, Array]


class Log(PerLane):
    """Each row is `width` numbers of the log's own, and then the declared `readings`."""

    width: int

    def __init__(self, config: Config, agent: Agent, readings: Readings) -> None:
        self.config, self.agent, self.clock, self.readings = config, agent, agent.clock, readings
        self.rows = Rows(len(self.clock), self.width + len(readings.columns))
        self.earned = np.zeros(len(self.clock))  # each episode's reward so far
        self.notes: list[tuple[Any, ...]] = []

    @classmethod
    def declared(cls, config: Config, problem: Problem) -> tuple[Column, ...]:
        raise NotImplementedError

    def end_episodes(self, lanes: Ints, how: int) -> None:
        pass

    def record(self, lanes: Ints, at: Ints, arrays: Arrays) -> None:
        """Add a row for the moment `at`, in the budget's unit."""

    def flush(self) -> None:
        """Move the notes into the rows."""

    def break_off(self, lanes: Ints) -> None:
        """These lanes have diverged."""

    def worked_up(self, table: Floats, diverged: bool) -> list[Array]:
        """The `declared` columns, from a lane's own numbers [width, rows]."""
        raise NotImplementedError

    def reader(self, lane: int, diverged: bool) -> Callable[[], dict[str, Array]]:
        """Gives a finished lane's columns."""
        rows = self.rows.reader(lane)

        def read() -> dict[str, Array]:
            table = rows().T.copy()
            declared = *self.declared(self.config, self.agent.problem), *self.readings.columns
            values = *self.worked_up(table[: self.width], diverged), *table[self.width :]
            return {column.name: value for column, value in zip(declared, values, strict=True)}

        return read


class EpisodeLog(Log):
    """Episodic control: the step at which each episode ended, its return, and how it ended."""

    width = 3

    @classmethod
    def declared(cls, config: Config, problem: Problem) -> tuple[Column, ...]:
        steps = columns.steps_column(problem.env.survival)
        scored = (columns.SCORED_STEPS,) if config.plays_out else ()
        return columns.EPISODE, steps, columns.RETURN, columns.END, *scored

    def end_episodes(self, lanes: Ints, how: int) -> None:
        note = how, lanes, self.clock.steps[lanes], self.earned[lanes]
        self.notes.append((*note, *self.readings.take(lanes)) if self.readings.columns else note)

    def break_off(self, lanes: Ints) -> None:
        self.end_episodes(lanes[self.clock.steps[lanes] > self.clock.began[lanes]], DIVERGED)

    def flush(self) -> None:
        if not self.notes:
            return
        hows, *arrays = zip(*self.notes, strict=True)
        how = np.repeat(hows, [len(lanes) for lanes in arrays[0]])
        lanes, steps, earned, *readings = map(np.concatenate, arrays)
        order = lanes.argsort(kind="stable")
        order = order[~self.clock.done[lanes[order]]]
        lanes, values = lanes[order], np.transpose([steps, earned, how, *readings])[order]
        earlier = np.arange(len(lanes)) - lanes.searchsorted(lanes)  # notes of the same lane
        self.rows.write(lanes, self.rows.count[lanes] + earlier, values)
        self.notes.clear()

    def worked_up(self, table: Floats, diverged: bool) -> list[Array]:
        ends, how = table[0].astype(np.intp), table[2].astype(np.intp)
        if diverged:
            how[-1] = DIVERGED
        own = [np.arange(1, len(ends) + 1), _increments(ends), table[1], ENDINGS[how]]
        if self.config.plays_out:
            own.append(_increments(np.minimum(ends, self.config.budget.number)))
        return own


class RewardLog(Log):
    """Continuing control: the reward since the last row, its estimate, and the weights' norm."""

    width = 4

    def __init__(self, config: Config, agent: Agent, readings: Readings) -> None:
        super().__init__(config, agent, readings)
        self.earlier = np.zeros(len(self.clock))  # in episodes that the time limit has ended

    @classmethod
    def declared(cls, config: Config, problem: Problem) -> tuple[Column, ...]:
        return columns.STEP, columns.REWARD, columns.AVERAGE_REWARD, columns.WEIGHT_NORM

    def end_episodes(self, lanes: Ints, how: int) -> None:
        self.earlier[lanes] += self.earned[lanes]
        self.earned[lanes] = 0.0

    def record(self, lanes: Ints, at: Ints, arrays: Arrays) -> None:
        total, average = self.earlier[lanes] + self.earned[lanes], self.agent.average_reward
        missing = np.full(len(lanes), np.nan)
        estimate = missing if average is None else average[lanes]
        norm = norms(arrays[WEIGHTS]) if WEIGHTS in arrays else missing
        values = np.transpose([at, total, estimate, norm, *self.readings.take(lanes)])
        self.rows.write(lanes, self.rows.count[lanes], values)
        self.earlier[lanes] = self.earned[lanes] = 0.0

    def worked_up(self, table: Floats, diverged: bool) -> list[Array]:
        at, total, estimate, norm = table
        return [at.astype(np.intp), total / _increments(at), estimate, norm]


class ErrorLog(Log):
    """Prediction: the errors against the true values, from before learning on."""

    width = 5

    def __init__(self, config: Config, agent: Agent, readings: Readings) -> None:
        super().__init__(config, agent, readings)
        self.score = RunScorer(agent.problem)
        self.noted = np.zeros(len(self.clock), np.intp)  # rows
        self.waiting = 0  # weights
        lanes = np.arange(len(self.clock))
        self.record(lanes, self.clock.steps.copy(), agent.arrays(lanes))
        self.flush()

    @classmethod
    def declared(cls, config: Config, problem: Problem) -> tuple[Column, ...]:
        return columns.STEP if config.budget.unit == "steps" else columns.EPISODE, *columns.ERRORS

    def record(self, lanes: Ints, at: Ints, arrays: Arrays) -> None:
        numbers, weights = self.noted[lanes], arrays[WEIGHTS]
        self.noted[lanes] = numbers + 1
        self.notes.append((lanes, numbers, at, weights, *self.readings.take(lanes)))
        self.waiting += weights.size
        if self.waiting > NOTED_WEIGHTS:
            self.flush()

    def flush(self) -> None:
        if self.notes:
            noted = map(np.concatenate, zip(*self.notes, strict=True))
            lanes, numbers, at, weights, *readings = noted
            errors = self.score(weights, self.clock.run_keys[lanes])
            self.rows.write(lanes, numbers, np.transpose([at, *errors, *readings]))
            self.notes.clear()
            self.waiting = 0

    def worked_up(self, table: Floats, diverged: bool) -> list[Array]:
        return [table[0].astype(np.intp), *table[1:]]


def _increments(totals: Array) -> Array:
    """`np.diff` with `prepend` takes several times as long."""
    increments = totals.copy()
    increments[1:] -= totals[:-1]
    return increments


def log_for(problem: Problem) -> type[Log]:
    if problem.prediction:
        return ErrorLog
    return EpisodeLog if problem.env.episodic else RewardLog
