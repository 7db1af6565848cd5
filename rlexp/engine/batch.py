"""A batch of runs, from its first tick, or a saved one, to its last."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from time import perf_counter

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.clock import Clock
from rlexp.core.lanes import keep_lanes, restore_lanes, save_lanes
from rlexp.core.randomness import run_keys
from rlexp.engine.loop import Loop
from rlexp.engine.runs import Lane, Run, Saved
from rlexp.registry import build
from rlexp.registry.config import Config

BLOCK_SECONDS = 0.02  # between looks at the finished lanes
UNBUFFERED = 512  # with larger buffers, NumPy copies out the operands that it broadcasts
BYTES_PER_TICK = 150  # copying this much of a lane takes about as long as stepping it


class Batch:
    """Runs that learn online, in lockstep.

    A lane that is None is padding, which steps along unrecorded. NumPy sums a single column in
    another order than several, so a batch never has fewer than two lanes.
    """

    def __init__(
        self,
        lanes: Sequence[Lane | None],
        saved: Mapping[str, Array] | None = None,
        spill: Path | None = None,
    ) -> None:
        self.lanes = [*lanes, None] if len(lanes) == 1 else list(lanes)
        model = next(filter(None, lanes))
        configs, runs = zip(*(lane or model for lane in self.lanes), strict=True)
        padding = np.flatnonzero([lane is None for lane in self.lanes])
        clock = Clock(run_keys([config.seed for config in configs], runs))
        clock.done[padding] = True
        self.config = model.config
        with np.errstate(all="ignore"):
            self.loop = self.make_loop(configs, clock)
        self.loop.recorder.log.rows.path = spill
        if saved is not None:
            restore_lanes(self.loop, saved)
            self.loop.recorder.lane = np.arange(len(self.lanes))
        self.loop.recorder.mark_done(padding)
        self.abandoned: set[int] = set()
        self.steps = np.zeros(len(self.lanes), np.intp)
        self.wasted = 0  # steps of lanes that were already done

    def make_loop(self, configs: Sequence[Config], clock: Clock) -> Loop:
        return Loop(self.config, build.agent(configs, build.problem(self.config), clock))

    def blocks(self) -> Iterator[list[Run]]:
        clock, recorder, ticks = self.loop.clock, self.loop.recorder, 4
        try:
            while not recorder.all_done:
                began, ticks_run = perf_counter(), min(ticks, recorder.next_check - clock.tick)
                with np.errstate(all="ignore"):  # divergence is a result, not a warning
                    np.setbufsize(UNBUFFERED)
                    self.loop.advance(ticks_run)
                ticks = int(ticks_run * BLOCK_SECONDS / (perf_counter() - began)) + 1
                if self.abandoned:
                    recorder.mark_done(np.flatnonzero(np.isin(recorder.lane, [*self.abandoned])))
                    self.abandoned.clear()
                finished, recorder.finished = recorder.finished, []
                self.steps[recorder.lane[~clock.done]] = clock.steps[~clock.done]
                self.steps[[run.lane for run in finished]] = [run.steps for run in finished]
                self.wasted += ticks_run * int(np.count_nonzero(clock.done))
                if self.wasted and not recorder.all_done and self.wasted > self._retiring_cost():
                    self.retire()
                yield finished
        finally:
            self.loop.simulator.close()

    def run(self) -> list[Run]:
        """Every run, in the order of the lanes."""
        return sorted((run for runs in self.blocks() for run in runs), key=lambda run: run.lane)

    def retire(self) -> None:
        """Drop the lanes that are done."""
        done = self.loop.clock.done
        live = np.argsort(done, kind="stable")[: max(np.count_nonzero(~done), 2)]
        if len(live) < len(done):
            keep_lanes(self.loop, live, of=len(done))
        self.wasted = 0
        vars(self).pop("_bytes", None)

    def save(self) -> Saved | None:
        if self.loop.recorder.all_done or not self.loop.agent.problem.env.resumable:
            return None
        self.retire()
        places = zip(self.loop.recorder.lane, self.loop.clock.done, strict=True)
        return [None if done else self.lanes[at] for at, done in places], save_lanes(self.loop)

    @property
    def progress(self) -> float:
        """A batch lasts as long as its slowest lane."""
        clock, (budget, unit) = self.loop.clock, self.config.budget
        slowest = int(getattr(clock, unit)[~clock.done].min(initial=budget))
        return (len(self.lanes) - self.lanes.count(None)) * slowest / budget

    def _retiring_cost(self) -> float:
        """The cost of copying the live lanes, in steps of one lane.

        Retiring once the wasted steps cost as much is at most twice the optimum.
        """
        return self._bytes * (1 - float(self.loop.clock.done.mean())) / BYTES_PER_TICK

    @cached_property
    def _bytes(self) -> int:
        return sum(array.nbytes for array in save_lanes(self.loop).values())
