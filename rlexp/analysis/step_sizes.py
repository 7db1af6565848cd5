"""Which step size is best, and whether the range was wide enough to tell."""

import math
from dataclasses import dataclass
from functools import cached_property

from rlexp.analysis.summary import By, Summary, ranked, summarize
from rlexp.results.records import Record, grouped
from rlexp.results.stored import Stored

ALPHA = "agent.alpha"


@dataclass(frozen=True)
class Tuning:
    """Configurations that differ in their step size alone, from the smallest to the largest."""

    summaries: list[Summary]
    by: By

    @cached_property
    def scores(self) -> list[float]:
        """Of those that have one."""
        values = (summary.estimate(self.by).value for summary in self.summaries)
        return [value for value in values if not math.isnan(value)]

    @property
    def best(self) -> Summary | None:
        """None if there are no scores, or if they are all the same."""
        stands_out = len(self.scores) == 1 or len(set(self.scores)) > 1
        return ranked(self.summaries, self.by)[0] if stands_out else None

    @property
    def edge(self) -> tuple[Record, float] | None:
        """The end beyond which a better step size may lie, and the factor to go on by."""
        lowest, highest = self.summaries[0], self.summaries[-1]
        if not (best := self.best):
            return (lowest.record, 0.5) if lowest.diverged and not self.scores else None
        if self.scores.count(best.estimate(self.by).value) > 1:  # on a plateau, go no further
            return None
        if best is highest:
            return highest.record, 2.0
        return (lowest.record, 0.5) if best is lowest else None


def tunings(stored: Stored, by: By) -> list[Tuning]:
    stepped = (record for record in stored.distinct if ALPHA in record.flat and record.ranks)
    groups = grouped(stepped, lambda record: (record.apart_from(ALPHA), record.metric))
    return [
        Tuning(summarize(stored, sorted(group, key=lambda record: record.flat[ALPHA])), by)
        for group in groups
    ]
