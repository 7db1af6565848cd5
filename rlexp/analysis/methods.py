"""Who is ranked against whom, and at which setting."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlexp.analysis.step_sizes import ALPHA
from rlexp.analysis.summary import By, Summary, ranked, summarize
from rlexp.results.records import Record, comparable, grouped, naming_keys, varying_keys
from rlexp.results.stored import Stored

NOT_QUANTITIES = ("seed", "numerics")


def is_name(key: str) -> bool:
    """Whether the key says which method this is, and not how it is set."""
    return key == "label" or (key.endswith(".name") and not key.startswith("env."))


def is_quantity(records: Sequence[Record], key: str) -> bool:
    kinds = {type(record.flat.get(key)) for record in records} - {type(None)}
    return bool(kinds) and kinds <= {int, float} and key not in NOT_QUANTITIES


def identity(record: Record) -> Hashable:
    return record.label, *(value for key, value in record.flat.items() if is_name(key))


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
    """The settings of each method. The seed is never among the settings to choose from."""
    for tells_apart in (identity, lambda record: record.apart_from(ALPHA, "seed")):
        if len(groups := grouped(records, tells_apart)) > 1:
            return [one for group in groups for one in grouped(group, lambda r: r.flat["seed"])]
    return [[record] for record in records]


def by_axes(records: Iterable[Record]) -> list[list[Record]]:
    """Groups that can be drawn on one pair of axes, though perhaps not ranked together."""
    return grouped(records, lambda r: repr((r.settings["env"], r.budget, r.metric)))


def keys_within(
    tasks: Sequence[list[Record]], keys_of: Callable[[list[Record]], list[str]] = varying_keys
) -> list[str]:
    return list(dict.fromkeys(key for records in tasks for key in keys_of(records)))


def method_keys(tasks: Sequence[list[Record]]) -> list[str]:
    """The keys by which a method is known from task to task, by the rules of `methods`.

    A key that changes only with the task, as the features often do, is not among them.
    """

    def telling(within: list[str]) -> list[str]:
        names = list(filter(is_name, within))
        settings = [key for key in within if key not in (ALPHA, "seed")]
        seed = ["seed"] if "seed" in within and (names or settings) else []
        return (names or settings or within or ["agent.name"]) + seed

    keys = telling(keys_within(tasks, naming_keys))
    if set.intersection(*({record.title(keys) for record in records} for records in tasks)):
        return keys
    unlabelled = [key for key in keys_within(tasks) if key != "label"]  # as in `Sarsa on Acrobot`
    return telling(unlabelled) if any(map(is_name, unlabelled)) else keys


def keys_between(groups: Sequence[list[Record]]) -> list[list[str]]:
    """For each group, the keys that set it apart from the others: its label, if it has its own."""

    def between(some: list[list[Record]]) -> list[str]:
        return [
            key
            for key in varying_keys([record for group in some for record in group])
            if all(len({record.cell(key) for record in group}) == 1 for group in some)
        ]

    labels = [{record.label for record in group} for group in groups]
    if len(set.union(*labels) - {None}) == sum(map(len, labels)) == len(groups) > 1:
        return [["label"]] * len(groups)
    envs = [group[0].flat["env.name"] for group in groups]
    keys = {
        env: between([group for group in groups if group[0].flat["env.name"] == env])
        for env in set(envs)
    }
    return [["env.name"] * (len(keys) > 1) + keys[env] for env in envs]


def task_names(groups: Sequence[list[Record]]) -> list[str]:
    """Short and distinct, such as `random_walk, states 19`."""
    several = len({group[0].flat["env.name"] for group in groups}) > 1
    names = [
        group[0].title(keys if several else ["env.name", *keys])
        for group, keys in zip(groups, keys_between(groups), strict=True)
    ]
    return [
        f"{name}, {group[0].metric}" if names.count(name) > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]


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
    better = f"{'higher' if record.maximize else 'lower'} is better"
    return f"{task}: {record.metric} ({better if record.ranks else 'not ranked'})"
