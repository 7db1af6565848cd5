"""Recording the lanes: rows, snapshots, divergence, and the end of each run."""

from collections.abc import Callable

import numpy as np

from rlexp.agents.base import Agent
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.budget import Unit
from rlexp.core.lanes import PerLane
from rlexp.engine.clipping import Clipping
from rlexp.engine.divergence import Divergence, largest_of
from rlexp.engine.logs import Arrays, log_for
from rlexp.engine.readings import Readings
from rlexp.engine.runs import Run, snapshots_of
from rlexp.engine.timetable import NEVER, Timetable
from rlexp.engine.visits import Visits
from rlexp.envs.simulator import Simulator
from rlexp.registry.config import Config

UNITS: tuple[Unit, Unit] = ("steps", "episodes")


class Recorder(PerLane):
    """When a budget of steps ends within an episode, the run's arrays are kept as they are, and
    the lane plays on until that episode has a return.
    """

    def __init__(self, config: Config, agent: Agent, simulator: Simulator) -> None:
        self.config, self.agent, self.clock, self.simulator = config, agent, agent.clock, simulator
        problem, lanes = agent.problem, len(self.clock)
        self.lane = np.arange(lanes)
        self.readings = Readings(simulator, agent)
        self.log = log_for(problem)(config, agent, self.readings)
        self.divergence = Divergence(agent)
        self.visits = Visits(problem, self.clock) if config.visits else None
        may_clip = problem.env.space.declared and problem.features.clips
        self.clipping = Clipping(problem.features, self.clock) if may_clip else None
        self.timetables = {unit: Timetable(config, unit) for unit in UNITS}
        self.due = {
            unit: np.where(self.clock.done, NEVER, table.after(self.clock.steps))
            for unit, table in self.timetables.items()
        }
        moments = len(config.snapshots) + bool(config.plays_out)  # the last is the budget's end
        self.kept = {
            name: np.full((lanes, moments, *array.shape[1:]), np.nan, np.result_type(array, "f"))
            for source in ((agent, simulator) if moments else ())
            for name, array in source.arrays(self.lane[:1]).items()
        }
        self.playing_out = np.zeros(lanes, bool)
        self.truncations = np.zeros(lanes, np.intp)
        self.finished: list[Run] = []
        self.all_done = False
        self.episode_alarm = 0  # how many more ticks must end an episode before a lane can be due
        self.next_check = 128  # a tick

    @property
    def watch(self) -> Callable[[Array, Floats | float, Ints], None] | None:
        """What must see every tick, if anything does."""
        unknown_rewards = self.agent.problem.env.largest_reward is None
        counters = self.visits or self.clipping or self.readings.totals
        return self._watch if unknown_rewards or counters else None

    def _watch(self, observation: Array, reward: Floats | float, idle: Ints) -> None:
        self.divergence.note(reward)
        if self.readings.totals:
            self.readings.add(idle)
        if self.visits:
            self.visits.note(observation, idle)
        if self.clipping:
            self.clipping.note(observation, idle)

    def record_due(self, unit: Unit, idle: Ints, finished: Ints) -> int:
        """Record the lanes that are due. Returns how much of `unit` must pass before the next."""
        count, table, due = getattr(self.clock, unit), self.timetables[unit], self.due[unit]
        ready = count >= due
        if len(idle) > len(finished):  # some still owe updates to their last episode
            ready[idle] = False
            ready[finished] = count[finished] >= due[finished]
        if self.config.plays_out and len(played := (ready & self.playing_out).nonzero()[0]):
            at_budget = {name: kept[played, -1] for name, kept in self.kept.items()}
            self._finish(played, at_budget, np.zeros(len(played), bool))
            ready[played] = False
        (lanes,) = ready.nonzero()
        if len(lanes):
            at = count[lanes]
            arrays: Arrays = self.agent.arrays(lanes)
            due[lanes] = table.after(at)
            for moment, place in table.snapshots.items():
                self._keep(place, *_only(at == moment, lanes, arrays))
            if table.snapshots:  # a snapshot must not change a run, so only rows are checked
                lanes, arrays = _only(table.has_row(at), lanes, arrays)
            if len(lanes):
                self._record(lanes, count[lanes], arrays, table.end)
        return int((due - count).min())

    def end_block(self) -> None:
        """Checking all weights is slow, so it is done at ticks that are the same in any batch."""
        self.log.flush()
        if self.clipping:
            self.clipping.flush()
        clock, approximators = self.clock, self.agent.approximators.values()
        if clock.tick < self.next_check or self.all_done:
            return
        size = sum(values.w.shape[1] for values in approximators)
        self.next_check = clock.tick + min(clock.tick, max(1024, size))
        diverged = self.divergence.exceeds(self.divergence.largest_weights(), np.arange(len(clock)))
        # A lane that idles at a step which has its row already is left to its next row.
        recorded = self.timetables["steps"].has_row(clock.steps)
        (lanes,) = (diverged & ~recorded & ~self.playing_out & ~clock.done).nonzero()
        if len(lanes):
            in_steps = self.config.budget.unit == "steps"
            at = clock.steps[lanes] if in_steps else clock.episodes[lanes] + 1
            arrays = self.agent.arrays(lanes)
            self.log.record(lanes, at, arrays)
            self._finish(lanes, arrays, diverged[lanes])

    def mark_done(self, lanes: Ints) -> None:
        """Take no more notice of these lanes. They may run on until they are retired."""
        self.clock.done[lanes] = True
        for due in self.due.values():
            due[lanes] = NEVER
        self.all_done = bool(self.clock.done.all())

    def _keep(self, place: int, lanes: Ints, arrays: Arrays) -> None:
        for name, array in {**self.simulator.arrays(lanes), **arrays}.items():
            self.kept[name][lanes, place] = array

    def _record(self, lanes: Ints, at: Ints, arrays: Arrays, end: int) -> None:
        self.log.record(lanes, at, arrays)
        diverged = self.divergence.exceeds(largest_of(arrays.values(), len(lanes)), lanes)
        over = diverged | (at == end)
        if self.config.plays_out:
            unfinished = over & ~diverged & (self.clock.steps > self.clock.began)[lanes]
            self._play_out(*_only(unfinished, lanes, arrays))
            over &= ~unfinished
        if np.count_nonzero(over):
            self._finish(*_only(over, lanes, arrays), diverged[over])

    def _play_out(self, lanes: Ints, arrays: Arrays) -> None:
        self._keep(-1, lanes, arrays)
        self.playing_out[lanes] = True
        self.due["steps"][lanes] = NEVER
        self.due["episodes"][lanes] = self.clock.episodes[lanes] + 1
        self.episode_alarm = 0

    def _finish(self, lanes: Ints, arrays: Arrays, diverged: Bools) -> None:
        if np.count_nonzero(diverged):
            self.log.break_off(lanes[diverged])
        self.log.flush()
        counts = self.clock.steps, self.clock.episodes, self.truncations
        snapshots = len(self.config.snapshots)
        simulated = self.simulator.arrays(lanes)
        largest = largest_of((arrays[n] for n in arrays if n not in simulated), len(lanes))
        growths = np.nan_to_num(largest / self.divergence.sound_size(lanes)).tolist()
        for i, (lane, failed) in enumerate(zip(lanes.tolist(), diverged.tolist(), strict=True)):
            own = {name: array[i] for name, array in {**simulated, **arrays}.items()}
            if snapshots:
                own |= {
                    snapshots_of(n): kept[lane, :snapshots].copy() for n, kept in self.kept.items()
                }
            if self.visits:
                own |= self.visits.arrays(lane)
            if self.clipping:
                own |= self.clipping.arrays(lane)
            steps, episodes, truncated = (int(count[lane]) for count in counts)
            columns, place = self.log.reader(lane, failed), int(self.lane[lane])
            self.finished.append(
                Run(place, columns, own, failed, steps, episodes, truncated, growths[i])
            )
        self.mark_done(lanes)


def _only(chosen: Bools, lanes: Ints, arrays: Arrays) -> tuple[Ints, Arrays]:
    if chosen.all():
        return lanes, arrays
    return lanes[chosen], {name: array[chosen] for name, array in arrays.items()}
