"""Watching the lanes: rows, snapshots, divergence, and the end of each run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlexp.agents.base import Agent
from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.budget import Unit
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.engine.coverage import Coverage
from rlexp.engine.logs import log_for
from rlexp.engine.timetable import NEVER, Timetable
from rlexp.registry.config import Config

RUNAWAY = 1e6  # times the size that the rewards and the first weights can account for
HORIZON = 10_000  # steps whose rewards count, when neither a discount nor a cap limits them
UNITS: tuple[Unit, Unit] = ("steps", "episodes")


@dataclass
class Run:
    """A finished run. `lane` is its place in the batch as that began."""

    lane: int
    columns: dict[str, Array]
    arrays: dict[str, Array]
    diverged: bool
    steps: int
    episodes: int
    truncated: int
    growth: float  # the largest weight, over the size that can be accounted for


class Recorder(PerLane):
    def __init__(self, config: Config, problem: Problem, clock: Clock, agent: Agent) -> None:
        lanes = len(clock)
        self.problem, self.clock, self.agent = problem, clock, agent
        self.lane = np.arange(lanes)
        self.log = log_for(problem)(problem, clock, agent.rule)
        self.coverage = Coverage(problem.features, clock) if config.visits else None
        self.timetables = {unit: Timetable(config, unit) for unit in UNITS}
        self.next_steps, self.next_episodes = (
            np.where(clock.done, NEVER, table.after(clock.steps))
            for table in self.timetables.values()
        )
        self.snapshots = np.full((lanes, len(config.snapshots), problem.weight_count), np.nan)
        self.cuts = np.zeros(lanes, np.intp)
        self.finished: list[Run] = []
        self.all_done = False

        self.first_size = agent.values.largest_weights()
        self.reward_size = np.full(lanes, problem.env.largest_reward or 0.0)
        self.horizon = 1 / np.maximum(1 - agent.discount, 1 / max(problem.cap or 0, HORIZON))
        self.next_check = 128  # a tick

    @property
    def watch(self) -> Callable[[Floats | float, Ints], None] | None:
        """What must see every tick, if anything does."""
        return self._watch if self.coverage or self.problem.env.largest_reward is None else None

    def _watch(self, reward: Floats | float, idle: Ints) -> None:
        np.fmax(self.reward_size, np.abs(reward), out=self.reward_size)
        if self.coverage:
            self.coverage.note(self.agent.observation, idle)

    def record_due(self, unit: Unit, idle: Ints, finished: Ints) -> int:
        """See to the lanes that are due. Returns how many more of `unit` before one can be."""
        count, table = getattr(self.clock, unit), self.timetables[unit]
        due = self.next_steps if unit == "steps" else self.next_episodes
        ready = count >= due
        if len(idle) > len(finished):  # some still owe updates to their last episode
            ready[idle] = False
            ready[finished] = count[finished] >= due[finished]
        (lanes,) = ready.nonzero()
        if len(lanes):
            at, weights = count[lanes], self.agent.rule.weights(lanes)
            due[lanes] = table.after(at)
            for moment, place in table.snapshots.items():
                self.snapshots[lanes[at == moment], place] = weights[at == moment]
            rows = table.has_row(at) if table.snapshots else np.ones(len(lanes), bool)
            # A snapshot must not change a run, so only rows are checked for divergence.
            self._record(lanes[rows], at[rows], weights[rows], table.end)
        return int((due - count).min())

    def end_block(self) -> None:
        """Checking all weights is slow, so it is done at ticks that are the same in any batch."""
        self.log.flush()
        tick, values = self.clock.tick, self.agent.values
        if tick < self.next_check or self.all_done:
            return
        self.next_check = tick + min(tick, max(1024, values.w.shape[1]))
        diverged = self._exceeds(values.largest_weights(), values.lane)
        # A lane that idles at a step which has its row already is left to its next row.
        recorded = self.timetables["steps"].has_row(self.clock.steps)
        (lanes,) = (diverged & ~recorded & ~self.clock.done).nonzero()
        if len(lanes):
            unit = self.problem.budget.unit
            at = self.clock.steps[lanes] if unit == "steps" else self.clock.episodes[lanes] + 1
            weights = self.agent.rule.weights(lanes)
            self.log.record(lanes, at, weights)
            self._finish(lanes, weights, diverged[lanes])

    def mark_done(self, lanes: Ints) -> None:
        """Take no more notice of these lanes. They may run on until they are retired."""
        self.clock.done[lanes] = True
        self.next_steps[lanes] = self.next_episodes[lanes] = NEVER
        self.all_done = bool(self.clock.done.all())

    def _record(self, lanes: Ints, at: Ints, weights: Floats, end: int) -> None:
        if not len(lanes):
            return
        self.log.record(lanes, at, weights)
        diverged = self._exceeds(abs(weights).max(1), lanes)
        (over,) = (diverged | (at == end)).nonzero()
        if len(over):
            self._finish(lanes[over], weights[over], diverged[over])

    def _exceeds(self, largest: Floats, lanes: Ints) -> Bools:
        if not self.agent.can_run_away:
            return ~np.isfinite(largest)
        within: Bools = np.isfinite(largest) & (largest <= RUNAWAY * self._sound_size(lanes))
        return ~within

    def _sound_size(self, lanes: Ints) -> Floats:
        """What the first weights and the rewards can account for."""
        earnable = self.reward_size[lanes] * self.horizon[lanes]
        size: Floats = np.maximum(self.first_size[lanes], earnable)
        return size

    def _finish(self, lanes: Ints, weights: Floats, diverged: Bools) -> None:
        self.log.flush()
        counts = self.clock.steps, self.clock.episodes, self.cuts
        growths = np.nan_to_num(abs(weights).max(1) / self._sound_size(lanes))
        ends = zip(lanes.tolist(), weights, diverged.tolist(), growths.tolist(), strict=True)
        for lane, final, failed, growth in ends:
            arrays = {"weights": final}
            if self.snapshots.shape[1]:
                arrays["snapshots"] = self.snapshots[lane].copy()
            if self.coverage:
                arrays |= self.coverage.arrays(lane)
            columns = self.log.columns(lane, failed)
            steps, episodes, cuts = (int(count[lane]) for count in counts)
            place = int(self.lane[lane])
            self.finished.append(Run(place, columns, arrays, failed, steps, episodes, cuts, growth))
        self.mark_done(lanes)
