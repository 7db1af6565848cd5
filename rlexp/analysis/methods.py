"""Who is ranked against whom, and at which setting."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlexp.analysis.step_sizes import ALPHA
from rlexp.analysis.summary import By, Summary, ranked, summarize
from rlexp.results.records import Record, comparable, grouped, naming_keys, varying_keys
from rlexp.results.stored import Stored


def identity(record: Record) -> Hashable:
    return record.label, record.flat["agent.name"], record.flat["features.name"]


@dataclass(frozen=True, eq=False)
class Comparable:
    """The configurations that share a task, a budget and a metric."""

    title: str
    records: list[Record]
    methods: list[list[Summary]]  # the settings of each

    @cached_property
    def keys(self) -> list[str]:
        return naming_keys(self.records)

    def name(self, summary: Summary) -> str:
        return summary.record.title(self.keys)

    @property
    def tuned(self) -> bool:
        return len(self.methods) < len(self.records)

    def ranking(self, by: By) -> list[Summary]:
        """Each method at its best setting, best first."""
        return ranked((ranked(settings, by)[0] for settings in self.methods), by)

    def possible_pairs(self, by: By) -> int:
        """How many pairs could have been tested, had other settings come out on top."""
        testable = [
            sum(one.runs > 1 and has_score(one, by) for one in settings)
            for settings in self.methods
        ]
        return (sum(testable) ** 2 - sum(count**2 for count in testable)) // 2


def has_score(summary: Summary, by: By) -> bool:
    return summary.runs > 0 and bool(np.isfinite(summary.scores[by]).all())


def comparables(stored: Stored) -> list[Comparable]:
    varying = varying_keys(stored.distinct)
    return [
        Comparable(
            stored.titled(task_title(group, varying)),
            group,
            [summarize(stored, one) for one in methods(group)],
        )
        for group in comparable(stored.distinct)
    ]


def methods(records: list[Record]) -> list[list[Record]]:
    """The settings of each method. A seed is luck, so it is never a setting to choose."""
    for tells_apart in (identity, lambda record: record.apart_from(ALPHA, "seed")):
        if len(groups := grouped(records, tells_apart)) > 1:
            return [one for group in groups for one in grouped(group, lambda r: r.flat["seed"])]
    return [[record] for record in records]


def task_title(group: list[Record], varying: list[str]) -> str:
    """Such as `random_walk, states 19, 10 episodes: rmsve (lower is better)`."""
    record = group[0]
    shared = [
        key
        for key in varying
        if key not in ("env.name", "episodes", "steps")
        and len({other.cell(key) for other in group}) == 1
    ]
    task = f"{record.title(['env.name', *shared])}, {record.budget.number:,} {record.budget.unit}"
    return f"{task}: {record.metric} ({'higher' if record.maximize else 'lower'} is better)"
