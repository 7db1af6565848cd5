"""Which step size is best, and whether the range was wide enough to tell."""

import math
from dataclasses import dataclass

from rlexp.analysis.summary import By, Summary, ranked, summarize
from rlexp.results.records import Record, grouped
from rlexp.results.stored import Stored

ALPHA = "agent.alpha"


@dataclass(frozen=True)
class Tuning:
    """Configurations that differ in their step size alone, from the smallest to the largest."""

    summaries: list[Summary]
    by: By

    @property
    def best(self) -> Summary | None:
        best = ranked(self.summaries, self.by)[0]
        return None if math.isnan(best.estimate(self.by).value) else best

    @property
    def edge(self) -> tuple[Record, float] | None:
        """The end of the range that may hide a better step size, and the factor to go on by."""
        lowest, highest = self.summaries[0], self.summaries[-1]
        if self.best is highest:
            return highest.record, 2.0
        if self.best is lowest or (self.best is None and lowest.diverged):
            return lowest.record, 0.5
        return None


def tunings(stored: Stored, by: By) -> list[Tuning]:
    stepped = (record for record in stored.records if ALPHA in record.flat)
    groups = grouped(stepped, lambda record: (record.apart_from(ALPHA), record.metric))
    return [
        Tuning(summarize(stored, sorted(group, key=lambda record: record.flat[ALPHA])), by)
        for group in groups
    ]
