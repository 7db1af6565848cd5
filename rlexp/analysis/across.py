"""Methods across tasks: each at one setting on each task, with scores on one scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple, Self, get_args

import numpy as np

from rlexp.analysis import aggregates
from rlexp.analysis.aggregates import AGGREGATES, Runs, bootstrap
from rlexp.analysis.comparisons import pairs
from rlexp.analysis.methods import keys_within, method_keys, task_names
from rlexp.analysis.summary import By, Estimate, Summary, ranked, summarize
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.results.records import FRESH_SEEDS, Record, comparable, naming_keys
from rlexp.results.searches import read_searches
from rlexp.results.stored import Stored

Pick = Literal["each", "once"]


def check_pick(pick: object) -> None:
    if pick not in get_args(Pick):
        raise InputError(f"pick is each (a setting for each task) or once (for all), not {pick!r}")


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    summaries: list[Summary]  # of every method and setting with a finished run
    by: By

    @property
    def first(self) -> Record:
        return self.summaries[0].record

    @cached_property
    def score_range(self) -> tuple[float, float] | None:
        """The worst and the best. Where the cases disagree, none is used."""
        given = {tuple(r.score_range) for s in self.summaries if (r := s.record).score_range}
        return given.pop() if len(given) == 1 else None  # type: ignore[return-value]

    def normalized(self, summary: Summary) -> Floats:
        """Higher is better. A run without a score, as after diverging, counts as the worst."""
        scores, every = self._oriented(summary), self._every
        if not self.score_range:
            return every.searchsorted(scores) / len(every)  # the share that is strictly worse
        worst, best = np.multiply(self.score_range, self._sign)
        lowest = every[np.isfinite(every)].min(initial=worst)
        return np.asarray((scores.clip(lowest) - worst) / (best - worst))

    @property
    def _sign(self) -> int:
        return 1 if self.first.maximize else -1

    def _oriented(self, summary: Summary) -> Floats:
        scores = summary.scores[self.by]
        return np.where(np.isfinite(scores), self._sign * scores, -np.inf)

    @cached_property
    def _every(self) -> Floats:
        return np.sort(np.concatenate([self._oriented(summary) for summary in self.summaries]))


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    picked: dict[Task, Summary]  # on each task that it has run
    scored: dict[Task, Summary]  # the same settings, on fresh seeds if every method has those
    tried: int  # the most settings on any task

    @property
    def first(self) -> Record:
        return next(iter(self.picked.values())).record

    @cached_property
    def runs(self) -> list[Runs]:
        return [
            Runs(task.normalized(one), (one.record.flat["seed"], *one.run_numbers))
            for task, one in self.scored.items()
        ]

    @cached_property
    def aggregates(self) -> dict[str, Estimate]:
        def each(sample: aggregates.Sample) -> Floats:
            return np.transpose([aggregate(sample) for aggregate in AGGREGATES.values()])

        return dict(zip(AGGREGATES, _estimates(each, self), strict=True))

    def profile(self, thresholds: Floats) -> Floats:
        return bootstrap(partial(aggregates.profile, thresholds), self.runs)


class Improvement(NamedTuple):
    first: Method
    second: Method
    probability: Estimate
    iqm_difference: Estimate

    @classmethod
    def of(cls, first: Method, second: Method) -> "Improvement":
        def both(x: aggregates.Sample, y: aggregates.Sample) -> Floats:
            difference = aggregates.iqm(x) - aggregates.iqm(y)
            return np.transpose([aggregates.improvement(x, y), difference])

        return cls(first, second, *_estimates(both, first, second))


@dataclass(frozen=True, eq=False)
class Across:
    by: By
    pick: Pick
    tasks: list[Task]
    methods: list[Method]  # in the spec's order
    setting_keys: list[str]  # that vary within a method
    fresh: bool  # whether the scores are from fresh seeds
    searched: bool  # whether `rlexp tune` chose the settings

    @classmethod
    def of(cls, stored: Stored, by: By, pick: Pick = "each") -> Self | None:
        """None unless several environments have finished runs."""
        groups = comparable(filter(stored.run_infos, stored.distinct))
        if len({repr(group[0].settings["env"]) for group in groups}) < 2:
            return None
        tasks = [
            Task(name, summarize(stored, group), by)
            for name, group in zip(task_names(groups), groups, strict=True)
        ]
        keys, shown = method_keys(groups), keys_within(groups, naming_keys)
        settings: dict[str, dict[Task, list[Summary]]] = {}
        for task in tasks:
            for one in task.summaries:
                settings.setdefault(one.record.title(keys), {}).setdefault(task, []).append(one)
        others = [key for key in keys_within(groups) if key not in (*keys, "label")]
        picks = [
            _once(name, tried, others) if pick == "once" else _each(tried)
            for name, tried in settings.items()
        ]
        repeats = stored.confirmations
        fresh = all(one.record.config in repeats for some in picks for one in some.values())
        methods = []
        for picked, tried in zip(picks, settings.values(), strict=True):
            records = [one.record for some in tried.values() for one in some]
            name = records[0].title(dict.fromkeys([*keys, *_own_keys(records, groups, shown)]))
            scored = {
                task: Summary.of(stored, repeats[one.record.config]) if fresh else one
                for task, one in picked.items()
            }
            methods.append(Method(name, picked, scored, max(map(len, tried.values()))))
        fresh |= all(record.flat["seed"] >= FRESH_SEEDS for record in stored.records)
        homes = set(map(stored.folder_of, stored.records))
        searched = any(read_searches(replace(stored, path=home)) for home in homes)
        return cls(by, pick, tasks, methods, others, fresh, searched)

    @cached_property
    def ranking(self) -> list[Method]:
        """The methods that ran on every task, from the highest IQM."""
        whole = [method for method in self.methods if len(method.picked) == len(self.tasks)]
        return sorted(whole, key=lambda method: -method.aggregates["iqm"].value)

    @cached_property
    def improvements(self) -> list[Improvement]:
        return [Improvement.of(*pair) for pair in pairs(self.ranking)]

    @property
    def tuned(self) -> bool:
        return any(method.tried > 1 for method in self.methods)


def _estimates(statistic: Callable[..., Floats], *methods: Method) -> list[Estimate]:
    found = bootstrap(statistic, *(method.runs for method in methods))
    return [Estimate(*column) for column in found.T.tolist()]


def _each(tried: dict[Task, list[Summary]]) -> dict[Task, Summary]:
    return {task: ranked(some, task.by)[0] for task, some in tried.items()}


def _once(name: str, tried: dict[Task, list[Summary]], keys: list[str]) -> dict[Task, Summary]:
    """The setting with the highest mean normalized score, of those that ran on all its tasks."""
    settings: dict[tuple[str, ...], dict[Task, Summary]] = {}
    for task, some in tried.items():
        for one in some:
            settings.setdefault(tuple(map(one.record.shown, keys)), {})[task] = one
    if not (shared := [setting for setting in settings.values() if len(setting) == len(tried)]):
        raise InputError(f"no setting of {name} ran on every task, so none can be picked once")
    return max(shared, key=lambda by_task: sum(t.normalized(s).mean() for t, s in by_task.items()))


def _own_keys(records: list[Record], groups: list[list[Record]], keys: list[str]) -> list[str]:
    """Those that this method takes at one value, and that some other method does not take."""
    return [
        key
        for key in keys
        if len({record.shown(key) for record in records}) == 1
        and any(key not in record.flat for group in groups for record in group)
        and key != "label"
    ]
