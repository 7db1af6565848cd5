"""The report's tables: as text for people, and as numbers for comparisons.csv."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from rlexp.analysis.comparisons import MOST_RANKS, Comparison, Ranking
from rlexp.analysis.greedy import greedy_estimate, is_evaluated
from rlexp.analysis.methods import has_score
from rlexp.analysis.summary import By, Summary
from rlexp.reports import wording
from rlexp.results.stored import Stored

WORDS = {"configuration", "first", "second", "verdict"}
COMPARISON_COLUMNS = (
    *("task", "metric", "by", "first", "second", "runs"),
    *("difference", "difference_low", "difference_high", "p", "p_holm", "family"),
    *("verdict", "runs_needed", "sentence", "first_config", "second_config"),
)


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    words: Collection[int] = (0,)  # the columns that hold text, and not numbers
    note: str = ""  # the rest of its caption

    @classmethod
    def of(cls, ranking: Ranking, rows: Sequence[dict[str, object]]) -> "Table":
        """A column with nothing in it is left out."""
        header = [key for key in (rows[0] if rows else ()) if any(row[key] != "" for row in rows)]
        title, note = ranking.group.title, f"{wording.aspect(ranking.by)}."
        words = [column for column, key in enumerate(header) if key in WORDS]
        return cls(title, header, [[str(row[key]) for key in header] for row in rows], words, note)

    @property
    def caption(self) -> str:
        return f"{self.title}. {self.note}" if self.note else self.title

    @property
    def numeric(self) -> list[bool]:
        return [column not in self.words for column in range(len(self.header))]

    @property
    def top(self) -> "Table":
        """As many rows as the terminal and the page show."""
        return replace(self, rows=self.rows[:MOST_RANKS])


def ranking_table(stored: Stored, ranking: Ranking) -> Table:
    group, by = ranking.group, ranking.by
    tried = {one: len(settings) for settings in group.methods for one in settings}
    rows: list[dict[str, object]] = [
        {
            "rank": rank if has_score(summary, by) else "-",
            "configuration": group.name(summary),
            by: summary.shown(by),
            "runs": summary.runs,
            "diverged": summary.diverged or "",
            "best of": tried[summary] if group.tuned else "",
            "fresh seeds": _confirmed(stored, summary, by),
            "greedy": _greedy(stored, summary) if by == "final" else "",
        }
        for rank, summary in enumerate(ranking.summaries, 1)
    ]
    return Table.of(ranking, rows)


def comparison_table(ranking: Ranking) -> Table:
    rows: list[dict[str, object]] = [
        {
            "first": ranking.group.name(one.first),
            "second": ranking.group.name(one.second),
            "difference": one.difference.estimate,
            "runs": one.difference.runs or "-",
            "p (Holm)": _p_value(one.p_holm),
            "verdict": one.verdict,
            "runs needed": wording.runs_needed(one),
        }
        for one in ranking.comparisons
    ]
    return Table.of(ranking, rows)


def comparison_rows(rankings: Sequence[Ranking]) -> list[dict[str, object]]:
    """The rows of comparisons.csv."""
    return [_row(ranking, one) for ranking in rankings for one in ranking.comparisons]


def _row(ranking: Ranking, one: Comparison) -> dict[str, object]:
    group, difference, pair = ranking.group, one.difference, (one.first, one.second)
    cells = (
        *(group.title, one.first.record.metric, ranking.by, *map(group.name, pair)),
        *(difference.runs, *difference.estimate, difference.p, one.p_holm, ranking.family),
        *(one.verdict, one.runs_needed, wording.sentence(ranking, one)),
        *(summary.record.config for summary in pair),
    )
    return dict(zip(COMPARISON_COLUMNS, cells, strict=True))


def _confirmed(stored: Stored, summary: Summary, by: By) -> str:
    if not (repeat := stored.confirmations.get(summary.record.config)):
        return ""
    fresh = Summary.of(stored, repeat)
    return f"{fresh.shown(by)} ({fresh.runs:,} runs)"


def _greedy(stored: Stored, summary: Summary) -> str:
    evaluated = is_evaluated(stored, summary.record)
    return str(greedy_estimate(stored, summary.record)) if evaluated else ""


def _p_value(p: float) -> str:
    return "-" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
