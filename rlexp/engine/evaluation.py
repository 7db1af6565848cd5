"""Evaluating the greedy policy, without learning, at each snapshot and at the end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rlexp.agents.control import Frozen
from rlexp.core.arrays import Array, Floats
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.randomness import keys_for
from rlexp.engine.batch import Batch, Lane
from rlexp.engine.loop import Loop
from rlexp.engine.recorder import Run
from rlexp.registry import build
from rlexp.registry.config import Config


class GreedyBatch(Batch):
    """Each lane plays fixed weights, on random numbers that its run never learned from."""

    def __init__(self, lanes: Sequence[Lane], weights: Floats) -> None:
        self.weights = weights
        super().__init__(lanes)

    def make_loop(self, configs: Sequence[Config], clock: Clock) -> Loop:
        learned = configs[0]
        episodic = build.problem(learned).env.episodic
        budget = Count(learned.evaluate, "episodes" if episodic else "steps")
        self.config = replace(learned, budget=budget, record_every=None, snapshots=(), visits=False)
        problem, zero = build.problem(self.config), np.zeros(len(clock))
        clock.keys = keys_for(clock.keys, "evaluation")

        def frozen(observation: Array) -> Frozen:
            agent = Frozen(problem, clock, observation, alpha=zero, epsilon=zero, init=zero)
            weights = np.resize(self.weights, (len(clock), problem.weight_count))  # for padding
            agent.values = problem.values(problem.features, problem.outputs, weights)
            return agent

        return Loop(self.config, problem, clock, frozen)


def evaluate(lanes: Sequence[Lane], runs: Sequence[Run]) -> None:
    """Add `greedy_<metric>` to each run's arrays: one mean for each snapshot, then for the end."""
    shots = [run.arrays.get("snapshots", ()) for run in runs]
    weights = np.array(
        [[*shot, run.arrays["weights"]] for shot, run in zip(shots, runs, strict=True)]
    )
    for moment in range(weights.shape[1]):
        played = GreedyBatch(lanes, weights[:, moment]).run()
        for run, trial in zip(runs, played, strict=True):
            columns = trial.columns
            if "end" in columns:
                columns["truncated"] = columns["end"] == "truncated"
            for metric in sorted({"steps", "return", "reward", "truncated"} & columns.keys()):
                means = run.arrays.setdefault(f"greedy_{metric}", np.full(weights.shape[1], np.nan))
                at_the_end = moment == weights.shape[1] - 1
                if not (trial.diverged or (at_the_end and run.diverged)):
                    means[moment] = columns[metric].mean()
