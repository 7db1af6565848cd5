"""Every ranking of an experiment, and its paired comparisons, corrected as one family."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeVar, get_args

import numpy as np

from rlexp.analysis.methods import Comparable, comparables, has_score
from rlexp.analysis.paired import LEVEL, Difference, holm
from rlexp.analysis.summary import By, Summary
from rlexp.results.stored import Stored

ALL_PAIRS = 4  # among up to so many methods; among more, the leader meets the others
MOST_RANKS = 16  # that take part in comparisons
T = TypeVar("T")

Verdict = Literal["better", "worse", "not distinguishable", "identical", "untested"]


@dataclass(frozen=True)
class Comparison:
    """`first` ranks above `second`, and the verdict is about `first`."""

    first: Summary
    second: Summary
    difference: Difference
    p_holm: float
    level: float  # that a difference which is not yet real would have to pass

    @property
    def verdict(self) -> Verdict:
        if math.isnan(self.p_holm):
            return "untested"
        if self.p_holm > LEVEL:
            return "identical" if self.difference.identical else "not distinguishable"
        higher = self.difference.estimate.value > 0
        return "better" if higher == self.first.record.maximize else "worse"

    @property
    def runs_needed(self) -> int | None:
        undecided = self.verdict == "not distinguishable"
        return self.difference.runs_needed(self.level) if undecided else None


@dataclass(frozen=True)
class Ranking:
    group: Comparable
    by: By
    summaries: list[Summary]  # each method at its best setting, best first
    comparisons: list[Comparison]
    family: int  # the number of pairs that the whole report is corrected for


def rankings(stored: Stored) -> list[Ranking]:
    """By learning speed and by final performance, for each task.

    The data choose the winners and so the pairs. The family therefore holds every pair that they
    might have chosen; correcting for the tested ones alone would flatter the lucky.
    """
    orders = [(one, by, one.ranking(by)) for one in comparables(stored) for by in get_args(By)]
    family = sum(group.possible_pairs(by) for group, by, _ in orders)
    tests = [[(*pair, _difference(*pair, by)) for pair in pairs(order)] for _, by, order in orders]
    adjusted = holm([difference.p for some in tests for *_, difference in some], family)
    level = LEVEL / max(family - int((adjusted <= LEVEL).sum()), 1)
    p_holm = iter(adjusted.tolist())
    return [
        Ranking(*order, [Comparison(*test, next(p_holm), level) for test in some], family)
        for order, some in zip(orders, tests, strict=True)
    ]


def pairs(order: list[T]) -> list[tuple[T, T]]:
    if len(order) <= ALL_PAIRS:
        return list(combinations(order, 2))
    return [(order[0], other) for other in order[1:MOST_RANKS]]


def _difference(first: Summary, second: Summary, by: By) -> Difference:
    """Over the run numbers that both have finished."""
    if not (has_score(first, by) and has_score(second, by)):
        return Difference.between(np.zeros(0), np.zeros(0))
    _, in_first, in_second = np.intersect1d(
        first.run_numbers, second.run_numbers, return_indices=True
    )
    return Difference.between(first.scores[by][in_first], second.scores[by][in_second])
