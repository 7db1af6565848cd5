"""Playing what a run has learned, without learning, at each snapshot and at the end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np

from rlexp.agents.base import Agent, Transition
from rlexp.core.arrays import Array, Ints
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.randomness import keys_for
from rlexp.engine.batch import Batch
from rlexp.engine.loop import Loop
from rlexp.engine.runs import Lane, Run, Saved, at_snapshot
from rlexp.registry import build
from rlexp.registry.config import Config

WAIT_SECONDS = 20.0  # finished runs wait this long for others to be evaluated with


class Evaluated(Agent):
    """Acts as `learner` does in an evaluation, and learns nothing."""

    def __init__(self, learner: Agent) -> None:
        super().__init__(learner.problem, learner.clock, learner.make_optimizer)
        self.learner, self.approximators = learner, learner.approximators

    def act(self, observation: Array) -> Array:
        return self.learner.act_in_evaluation(observation)

    def learn(self, transition: Transition) -> None:
        pass

    def restart(self, lanes: Ints) -> None:
        self.learner.restart(lanes)


class Trial(Batch):
    """Each lane plays given arrays, on random numbers that its run never learned from."""

    def __init__(self, lanes: Sequence[Lane], arrays: Sequence[Mapping[str, Array]]) -> None:
        self.arrays = arrays
        super().__init__(lanes)

    def make_loop(self, configs: Sequence[Config], clock: Clock) -> Loop:
        learned = configs[0]
        budget = Count(
            learned.evaluate, "episodes" if build.problem(learned).env.episodic else "steps"
        )
        self.config = replace(
            learned, budget=budget, record_every=None, snapshots=(), visits=False, plays_out=None
        )
        clock.keys = keys_for(clock.keys, "evaluation")
        learner = build.agent(configs, build.problem(self.config), clock)
        own = [*self.arrays, *self.arrays][: len(clock)]  # padding repeats the only lane
        stacked = {name: np.array([arrays[name] for arrays in own]) for name in own[0]}
        learner.load(stacked)
        loop = Loop(self.config, Evaluated(learner))
        loop.simulator.hold(stacked)
        return loop


class EvaluatedBatch(Batch):
    """Holds finished runs back until they have been evaluated."""

    held: Sequence[Run] = ()

    def blocks(self) -> Iterator[list[Run]]:
        since = monotonic()
        for runs in super().blocks():
            self.held = [*self.held, *runs]
            if self.held and (monotonic() - since > WAIT_SECONDS or self.loop.recorder.all_done):
                evaluate([lane for run in self.held if (lane := self.lanes[run.lane])], self.held)
                runs, self.held, since = self.held, (), monotonic()
                yield runs
            else:
                yield []

    def save(self) -> Saved | None:
        return None if self.held else super().save()


def evaluate(lanes: Sequence[Lane], runs: Sequence[Run]) -> None:
    """Add `greedy_<metric>` to each run's arrays: one mean for each snapshot, then for the end."""
    config = lanes[0].config
    moments = [[at_snapshot(run.arrays, i) for run in runs] for i in range(len(config.snapshots))]
    moments.append([dict(run.arrays) for run in runs])
    own = {column.name for column in build.problem(config).env.columns}
    for moment, arrays in enumerate(moments):
        for run, trial in zip(runs, Trial(lanes, arrays).run(), strict=True):
            columns = trial.columns
            if "end" in columns:
                columns["truncated"] = columns["end"] == "truncated"
            for metric in sorted({"steps", "return", "reward", "truncated", *own} & columns.keys()):
                means = run.arrays.setdefault(f"greedy_{metric}", np.full(len(moments), np.nan))
                if not (trial.diverged or (run.diverged and arrays is moments[-1])):
                    means[moment] = columns[metric].mean()
