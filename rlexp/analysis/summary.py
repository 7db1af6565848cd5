"""Each configuration's scores with their intervals, and rankings by them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from rlexp.analysis.intervals import t_interval
from rlexp.core.arrays import Floats
from rlexp.results.records import Record
from rlexp.results.stored import Stored

By = Literal["mean", "final"]
SPANS: dict[By, str] = {"mean": "over the whole run", "final": "over the last tenth"}
STATISTICS = ("runs", "diverged", "truncated", "metric")
ESTIMATES = tuple(f"{by}{end}" for by in ("mean", "final") for end in ("", "_low", "_high"))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        """To the digits that the interval supports."""
        if math.isnan(self.value):
            return "-"
        half_width = (self.high - self.low) / 2
        if not half_width > 1e-9 * abs(self.value):  # one run, or rounding alone
            return f"{self.value:.4g}"
        if not 1e-6 < half_width < 1e7:
            return f"{self.value:.4g} ± {half_width:.2g}"
        decimals = max(1 - math.floor(math.log10(half_width)), 0)
        return f"{self.value:.{decimals}f} ± {half_width:.{decimals}f}"

    def bracketed(self) -> str:
        """For an interval that is not symmetric, on a scale of about 0 to 1."""
        ends = "" if math.isnan(self.low) else f" [{self.low:z.3f}, {self.high:z.3f}]"
        return f"{self.value:z.3f}{ends}"


@dataclass(frozen=True, eq=False)
class Summary:
    """A run that diverged has no score, and then neither has its configuration: a mean over the
    other runs would flatter it.
    """

    record: Record
    run_numbers: list[int]
    scores: dict[By, Floats]  # one for each run
    diverged: int
    truncated: float  # the share of episodes

    @classmethod
    def of(cls, stored: Stored, record: Record) -> "Summary":
        run_infos = dict(sorted(stored.run_infos(record).items()))
        pairs = [
            (np.nan,) * 2 if r.diverged else r.scores[record.metric] for r in run_infos.values()
        ]
        mean, final = np.array(pairs, float).reshape(-1, 2).T
        episodes = sum(max(r.episodes, r.truncated) for r in run_infos.values())
        return cls(
            record,
            list(run_infos),
            {"mean": mean, "final": final},
            sum(info.diverged for info in run_infos.values()),
            sum(info.truncated for info in run_infos.values()) / max(episodes, 1),
        )

    @property
    def runs(self) -> int:
        return len(self.run_numbers)

    def estimate(self, by: By) -> Estimate:
        if not self.runs:
            return Estimate(math.nan, math.nan, math.nan)
        return Estimate(*map(float, t_interval(self.scores[by])))

    def shown(self, by: By) -> str:
        return "diverged" if self.diverged else str(self.estimate(by))

    def row(self, keys: Iterable[str]) -> dict[str, Any]:
        """As in summary.csv."""
        record = self.record
        statistics = self.runs, self.diverged, self.truncated, record.metric
        return (
            {"config": record.config}
            | {key: record.cell(key) for key in keys}
            | dict(zip(STATISTICS, statistics, strict=True))
            | dict(zip(ESTIMATES, self.estimate("mean") + self.estimate("final"), strict=True))
        )


def summarize(stored: Stored, records: Iterable[Record] | None = None) -> list[Summary]:
    return [
        Summary.of(stored, record) for record in (stored.records if records is None else records)
    ]


def summary_rows(stored: Stored) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows and columns of summary.csv."""
    rows = [summary.row(stored.keys) for summary in summarize(stored)]
    return rows, ["config", *stored.keys, *STATISTICS, *ESTIMATES]


def ranked(summaries: Iterable[Summary], by: By) -> list[Summary]:
    """Best first. Those without a score come last, in the order of how often they diverged.

    Of equals, the smaller step size is first.
    """

    def place(summary: Summary) -> tuple[bool, float, float]:
        value, alpha = summary.estimate(by).value, summary.record.flat.get("agent.alpha", 0)
        if math.isnan(value):
            return True, summary.diverged / max(summary.runs, 1), alpha
        return False, -value if summary.record.maximize else value, alpha

    return sorted(summaries, key=place)
