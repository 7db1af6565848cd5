"""Stopping the trials of a search that have already lost.

Where the score is the steps of an episode and fewer are better, the worst trials take by far the
longest. Their steps so far are a bound on their score, so no guess is needed to stop them.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rlexp.engine.runs import BatchOfRuns, Run
from rlexp.results.folder import PRUNED, Folder
from rlexp.results.run_files import DAMAGE, RunInfo

TIMES_THE_BEST = 2
RunInfos = Mapping[str, Mapping[int, RunInfo]]


@dataclass(frozen=True)
class Pruning:
    """For one method's round: a trial has lost if its `runs` take over `limit` steps in all.

    The limit only falls as trials finish. So a worker that sees just some of them stops no trial
    that the whole round would spare, and the search is the same with any workers.
    """

    trials: frozenset[str]
    runs: int
    limit: float

    def tightened(self, finished: RunInfos) -> Self:
        best = min((self._steps(finished[name]) for name in self.trials), default=math.inf)
        return replace(self, limit=min(self.limit, TIMES_THE_BEST * best))

    def losers(self, finished: RunInfos) -> set[str]:
        """At the end of the round; without those that diverged before they could be stopped."""
        over = (name for name in self.trials if self._steps(finished[name]) > self.limit)
        return {name for name in over if not self._diverged_first(finished[name])}

    def note(self, folder: Folder, name: str) -> None:
        """A stopped run leaves no files, so this keeps the next search from starting it again."""
        if not self.is_noted(folder, name):
            noted = {"runs": self.runs, "more_steps_than": self.limit}
            folder.write(folder.path / name / PRUNED, json.dumps(noted).encode())

    def is_noted(self, folder: Folder, name: str) -> bool:
        try:
            noted = json.loads((folder.path / name / PRUNED).read_bytes())
            return bool(noted["runs"] <= self.runs and noted["more_steps_than"] >= self.limit)
        except DAMAGE:
            return False

    def _steps(self, infos: Mapping[int, RunInfo]) -> float:
        """Infinite unless every run has reached its end."""
        runs = map(infos.get, range(self.runs))
        return sum(run.steps if run and not run.diverged else math.inf for run in runs)

    def _diverged_first(self, infos: Mapping[int, RunInfo]) -> bool:
        runs = filter(None, map(infos.get, range(self.runs)))
        return any(run.diverged and run.steps * self.runs <= self.limit for run in runs)


class Pruner:
    """Applies one method's pruning to a batch as it runs."""

    def __init__(self, pruning: Pruning, batch: BatchOfRuns) -> None:
        self.batch, self.runs, self.limit = batch, pruning.runs, pruning.limit
        names = {at: lane.config.name for at, lane in enumerate(batch.lanes) if lane}
        self.places = np.array([at for at in names if names[at] in pruning.trials], int)
        self.trial = np.unique([names[at] for at in self.places], return_inverse=True)[1]
        self.ended = np.zeros(len(batch.lanes), bool)

    def prune(self, finished: Sequence[Run]) -> None:
        self.ended[[run.lane for run in finished if not run.diverged]] = True
        steps = np.bincount(self.trial, self.batch.steps[self.places])
        whole = np.bincount(self.trial, self.ended[self.places]) == self.runs
        if whole.any():
            self.limit = min(self.limit, TIMES_THE_BEST * steps[whole].min())
        lost = steps[self.trial] > self.limit
        self.batch.abandoned |= set(self.places[lost].tolist())
        self.places, self.trial = self.places[~lost], self.trial[~lost]
