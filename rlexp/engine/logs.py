"""The rows of each run's CSV. The loop only takes notes; they are worked up in bulk."""

from typing import Any

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.agents.rules.base import Rule
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.engine.scoring import Scorer, norms

ENDINGS = np.array(["terminated", "truncated", "budget", "diverged"])
TERMINATED, TRUNCATED, BUDGET, DIVERGED = range(4)
NOTED_WEIGHTS = 2**19  # numbers that may wait to be scored


class Log(PerLane):
    """A table [L, rows, columns] that grows as needed. `earned` is each episode's reward so far."""

    width: int

    def __init__(self, problem: Problem, clock: Clock, rule: Rule) -> None:
        self.problem, self.clock, self.rule = problem, clock, rule
        self.table = np.zeros((len(clock), 0, self.width))
        self.rows = np.zeros(len(clock), np.intp)
        self.earned = np.zeros(len(clock))
        self.notes: list[tuple[Any, ...]] = []

    def end_episodes(self, lanes: Ints, how: int) -> None:
        pass

    def record(self, lanes: Ints, at: Ints, weights: Floats) -> None:
        """Add a row for the moment `at`, in the budget's unit."""

    def flush(self) -> None:
        """Move the notes into the table."""

    def columns(self, lane: int, diverged: bool) -> dict[str, Array]:
        """The finished lane's rows."""
        raise NotImplementedError

    def write(self, lanes: Ints, rows: Ints, columns: Any) -> None:
        have, needed = self.table.shape[1], int(rows.max(initial=0)) + 2
        if needed > have:
            more = np.zeros((len(self.table), max(needed - have, have // 2 + 64), self.width))
            self.table = np.concatenate([self.table, more], 1)
        self.table[lanes, rows] = np.transpose(columns)

    def next_rows(self, lanes: Ints) -> Ints:
        rows = self.rows[lanes]
        self.rows[lanes] = rows + 1
        return rows


class EpisodeLog(Log):
    """Episodic control: the step at which each episode ended, its return, and how it ended."""

    width = 3

    def end_episodes(self, lanes: Ints, how: int) -> None:
        clock = self.clock
        self.notes.append(
            (lanes, clock.episodes[lanes], clock.steps[lanes], self.earned[lanes], how)
        )

    def flush(self) -> None:
        if not self.notes:
            return
        *arrays, hows = zip(*self.notes, strict=True)
        how = np.repeat(hows, [len(lanes) for lanes in arrays[0]])
        noted = [*map(np.concatenate, arrays), how]
        live = ~self.clock.done[noted[0]]
        lanes, rows, *columns = (column[live] for column in noted)
        self.write(lanes, rows, columns)
        np.maximum.at(self.rows, lanes, rows + 1)
        self.notes.clear()

    def columns(self, lane: int, diverged: bool) -> dict[str, Array]:
        table, steps = self.table[lane, : self.rows[lane]], self.clock.steps[lane]
        if not len(table) or table[-1, 0] < steps:
            table = np.concatenate([table, [(steps, self.earned[lane], BUDGET)]])
        ends, how = table[:, 0].astype(np.intp), table[:, 2].astype(np.intp)
        if diverged:
            how[-1] = DIVERGED
        ends[1:] -= ends[:-1]
        episodes = np.arange(1, len(table) + 1)
        return {
            "episode": episodes,
            "steps": ends,
            "return": table[:, 1].copy(),
            "end": ENDINGS[how],
        }


class RewardLog(Log):
    """Continuing control: the reward since the last row, its estimate, and the weights' norm."""

    width = 4

    def __init__(self, problem: Problem, clock: Clock, rule: Rule) -> None:
        super().__init__(problem, clock, rule)
        self.before_cuts = np.zeros(len(clock))

    def end_episodes(self, lanes: Ints, how: int) -> None:
        self.before_cuts[lanes] += self.earned[lanes]
        self.earned[lanes] = 0.0

    def record(self, lanes: Ints, at: Ints, weights: Floats) -> None:
        total, average = self.before_cuts[lanes] + self.earned[lanes], self.rule.average_reward
        estimate = np.full(len(lanes), np.nan) if average is None else average[lanes]
        self.write(lanes, self.next_rows(lanes), [at, total, estimate, norms(weights)])
        self.before_cuts[lanes] = self.earned[lanes] = 0.0

    def columns(self, lane: int, diverged: bool) -> dict[str, Array]:
        at, total, estimate, norm = self.table[lane, : self.rows[lane]].T.copy()
        reward = total / np.diff(at, prepend=0)
        step = at.astype(np.intp)
        return {"step": step, "reward": reward, "average_reward": estimate, "weight_norm": norm}


class ErrorLog(Log):
    """Prediction: the errors against the true values, from before learning on."""

    width = 5

    def __init__(self, problem: Problem, clock: Clock, rule: Rule) -> None:
        super().__init__(problem, clock, rule)
        self.score = Scorer(problem)
        self.waiting = 0
        lanes = np.arange(len(clock))
        self.record(lanes, clock.steps.copy(), rule.weights(lanes))

    def record(self, lanes: Ints, at: Ints, weights: Floats) -> None:
        self.notes.append((lanes, self.next_rows(lanes), at, weights))
        self.waiting += weights.size
        if self.waiting > NOTED_WEIGHTS:
            self.flush()

    def flush(self) -> None:
        if self.notes:
            lanes, rows, at, weights = map(np.concatenate, zip(*self.notes, strict=True))
            self.write(lanes, rows, [at, *self.score(weights)])
            self.notes.clear()
            self.waiting = 0

    def columns(self, lane: int, diverged: bool) -> dict[str, Array]:
        at, *errors = self.table[lane, : self.rows[lane]].T.copy()
        names = ("rmsve", "rms", "rmspbe", "weight_norm")
        unit = self.problem.budget.unit.removesuffix("s")
        return {unit: at.astype(np.intp)} | dict(zip(names, errors, strict=True))


def log_for(problem: Problem) -> type[Log]:
    if problem.prediction:
        return ErrorLog
    return EpisodeLog if problem.env.episodic else RewardLog
