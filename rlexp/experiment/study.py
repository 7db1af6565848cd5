"""One method's search: Optuna proposes the trials, and the best of them earn more runs."""

import math
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import optuna
from optuna.distributions import FloatDistribution

from rlexp.analysis.summary import By, Summary
from rlexp.core.errors import InputError
from rlexp.experiment.pruning import Pruning
from rlexp.results.searches import Axis, Search, Trial
from rlexp.spec.entries import Entry

EDGE = 0.1  # the share of a range, at each end, in which a winner counts as lying at the edge
# Optuna proposes shares of each range. Those past an end stand for that end, which it would
# otherwise never try, though an epsilon of 0 or a lambda of 1 is often the best.
SHARES = FloatDistribution(-0.1, 1.1)


@dataclass
class _Asked:
    point: list[float]
    entry: Entry | None  # None where the settings do not go together


class Study:
    """Everything that it asks for follows from the seed and the scores so far. So a search that
    is given again makes the same requests, and finds the runs that it has already made.
    """

    def __init__(self, method: Entry, by: By) -> None:
        self.method, self.by, self.ranges = method, by, method.ranges
        self.asked: list[_Asked] = []
        self.told = 0
        self.summaries: dict[str, Summary] = {}  # by folder, over all of its runs so far
        self.pruned: set[str] = set()
        self.limit = math.inf  # on the steps of a new trial
        # With noisy scores, the multivariate sampler more often stays near a lucky early trial.
        sampler = optuna.samplers.TPESampler(
            seed=method.config.seed % 2**32, multivariate=False, constant_liar=True
        )
        with _quietly():
            self.study = optuna.create_study(sampler=sampler, direction="minimize")

    def ask(self, count: int, runs: int) -> list[Entry]:
        """New trials, with so many runs each."""
        for _ in range(count):
            proposed = self.study.ask(dict.fromkeys(self.ranges, SHARES)).params
            point = [span.at(proposed[key]) for key, span in self.ranges.items()]
            self.asked.append(_Asked(point, self._entry_at(point)))
        return [replace(new.entry, runs=runs) for new in self.asked[self.told :] if new.entry]

    @property
    def prunes(self) -> bool:
        """Whether more steps are sure to mean a worse score."""
        method = self.method
        scored_by_steps = method.metric == "steps" and self.by == "mean" and not method.maximize
        return scored_by_steps and method.config.budget.unit == "episodes"

    def pruning(self, asked: Sequence[Entry], spared: Set[str]) -> Pruning:
        """A trial that has had its score keeps it, if it is asked for again."""
        scored = self.summaries.keys() - self.pruned
        trials = {entry.config.name for entry in asked} - scored - spared
        return Pruning(frozenset(trials), asked[0].runs, self.limit)

    def tell(self) -> None:
        """Optuna would pass over a failed trial, so one without a score is told as the worst."""
        with _quietly():
            for number in range(self.told, len(self.asked)):
                self.study.tell(number, self._loss(self.asked[number].entry))
        self.told = len(self.asked)

    def promoted(self, count: int, runs: int) -> list[Entry]:
        """Those of the best trials that have fewer than so many runs, with that many."""
        best = [entry for entry in self._ranking() if self._loss(entry) < math.inf][:count]
        return [replace(e, runs=runs) for e in best if self.runs(e) < runs]

    def runs(self, entry: Entry) -> int:
        """As many as it was given, though not all are finished if one has diverged."""
        return self.summaries[entry.config.name].record.runs

    @property
    def best(self) -> Entry:
        if ranking := self._ranking():
            return ranking[0]
        raise InputError(f"no trial's values of {', '.join(self.ranges)} go together")

    @property
    def has_winner(self) -> bool:
        return self._loss(self.best) < math.inf

    def described(self, method: str, config: str) -> Search:
        axes = [Axis(key, *span.bounds, span.unit, span.log) for key, span in self.ranges.items()]
        best = self.best
        winner = next(n for n, asked in enumerate(self.asked) if asked.entry is best)
        trials = [self._trial(asked) for asked in self.asked]
        if not self.has_winner:
            return Search(method, config, self.by, axes, trials, None, [])
        edges = list(self._edges(self.asked[winner].point))
        return Search(method, config, self.by, axes, trials, winner, edges)

    def _entry_at(self, point: Sequence[float]) -> Entry | None:
        pairs = zip(self.ranges.items(), point, strict=True)
        with suppress(InputError):
            return self.method.varied({key: span.exactly(at) for (key, span), at in pairs})
        return None

    def _loss(self, entry: Entry | None) -> float:
        if not entry or entry.config.name in self.pruned:
            return math.inf
        mean = float(self.summaries[entry.config.name].scores[self.by].mean())
        if not math.isfinite(mean):
            return math.inf
        return -mean if self.method.maximize else mean

    def _ranking(self) -> list[Entry]:
        """A score from fewer runs is noisier, so it never beats one from more."""

        def place(entry: Entry) -> tuple[bool, float, float]:
            loss = self._loss(entry)
            return loss == math.inf, -self.runs(entry), loss

        distinct = {one.entry.config.name: one.entry for one in self.asked[::-1] if one.entry}
        return sorted(distinct.values(), key=place)

    def _trial(self, asked: _Asked) -> Trial:
        if not asked.entry:
            return Trial(asked.point, None, 0, False, None)
        name, loss = asked.entry.config.name, self._loss(asked.entry)
        score = None if loss == math.inf else -loss if self.method.maximize else loss
        pruned = name in self.pruned
        diverged = self.summaries[name].diverged > 0 and not pruned
        return Trial(asked.point, name, self.runs(asked.entry), diverged, score, pruned)

    def _edges(self, point: list[float]) -> Iterator[str]:
        """The keys whose range should be wider. A key's own limit, as epsilon's 0, cannot be."""
        for place, (key, span) in enumerate(self.ranges.items()):
            share = span.share(point[place])
            if not EDGE < share < 1 - EDGE:
                beyond = span.beyond(upward=share > 0.5)
                if self._entry_at([*point[:place], beyond, *point[place + 1 :]]):
                    yield key


@contextmanager
def _quietly() -> Iterator[None]:
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)
