"""The report's part on all tasks at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, get_args

from rlexp.analysis import across_notes
from rlexp.analysis.across import Across, Improvement, Method, Pick, Task, check_pick
from rlexp.analysis.aggregates import AGGREGATES
from rlexp.analysis.summary import By
from rlexp.reports import wording
from rlexp.reports.tables import Table
from rlexp.results.stored import Stored

MOST_COLUMNS = 5
ENDS = ("", "_low", "_high")
AGGREGATE_COLUMNS = ("method", "by", *(name + end for name in AGGREGATES for end in ENDS))
IMPROVEMENT_COLUMNS = (
    *("first", "second", "by"),
    *(name + end for name in ("probability", "iqm_difference") for end in ENDS),
)


@dataclass(frozen=True)
class Overall:
    """Every task's results by one score."""

    across: Across

    @classmethod
    def each(cls, stored: Stored, pick: Pick) -> list[Self]:
        """One for each score; none with a single task."""
        check_pick(pick)
        return [cls(across) for by in get_args(By) if (across := Across.of(stored, by, pick))]

    @property
    def aspect(self) -> str:
        return wording.aspect(self.across.by)

    @property
    def headline(self) -> str:
        if not (ranking := self.across.ranking):
            return "No method ran on every task, so there is no aggregate."
        leader, score = ranking[0].name, ranking[0].aggregates["iqm"].bracketed()
        if len(ranking) == 1:
            return f"{leader} has an IQM of {score}. There is nothing to compare it with."
        lead = self.across.improvements[0]
        unclear = "" if lead.iqm_difference.low > 0 else ", so that lead is not established"
        return (
            f"{leader} has the highest IQM, {score}. It leads {lead.second.name} by "
            f"{lead.iqm_difference.bracketed()}{unclear}."
        )

    @property
    def notes(self) -> list[str]:
        across = self.across
        if not across.ranking:
            return [across_notes.picking(across)]
        told = across_notes.picking, across_notes.normalization, across_notes.intervals
        return [note for tell in (*told, across_notes.left_out) if (note := tell(across))]

    @property
    def tables(self) -> dict[str, Table]:
        """By the name of their file. One with nothing to say is left out."""
        across = self.across
        tables = {
            "aggregate": self._table(
                f"Normalized scores on {len(across.tasks)} tasks",
                ["method", "IQM", "mean", "median"],
                [
                    [method.name, *(one.bracketed() for one in method.aggregates.values())]
                    for method in across.ranking
                ],
                self.notes,
            ),
            "improvement": self._table(
                "The probability that a run of the first method beats one of the second",
                ["first", "second", "probability", "IQM difference"],
                [
                    [first.name, second.name, probability.bracketed(), difference.bracketed()]
                    for first, second, probability, difference in across.improvements
                ],
                [across_notes.intervals(across)] if across.ranking else [],
                words=2,
            ),
            "tasks": self._by_task(),
            "settings": self._settings(),
        }
        return {name: table for name, table in tables.items() if table.rows}

    def _by_task(self) -> Table:
        def cell(method: Method, task: Task) -> str:
            return method.scored[task].shown(task.by) if task in method.scored else "-"

        tasks = self.across.tasks
        return self._table(
            "Each method's score on each task, with a 95% t interval",
            [
                "method",
                *(f"{t.name} ({t.first.metric} {'↑' if t.first.maximize else '↓'})" for t in tasks),
            ],
            [[method.name, *(cell(method, task) for task in tasks)] for method in self._methods],
            [across_notes.picking(self.across)],
        )

    def _settings(self) -> Table:
        def cell(method: Method, task: Task) -> str:
            record = method.picked[task].record if task in method.picked else None
            return record.title(keys) if record and any(map(record.shown, keys)) else "-"

        tasks, keys = self.across.tasks, self.across.setting_keys
        rows = [[method.name, *(cell(method, task) for task in tasks)] for method in self._methods]
        header = ["method", *(task.name for task in tasks)]
        return self._table("Each method's setting", header, rows * bool(keys), [], len(header))

    @property
    def _methods(self) -> list[Method]:
        return list(dict.fromkeys([*self.across.ranking, *self.across.methods]))

    def _table(
        self, title: str, header: list[str], rows: list[list[str]], notes: list[str], words: int = 1
    ) -> Table:
        """The first `words` columns hold text."""
        if len(header) > max(MOST_COLUMNS, len(rows)):  # a page holds more tasks down than across
            header, *rows = map(list, zip(["task", *header[1:]], *rows, strict=True))
            words = 1 if words == 1 else len(header)
        return Table(title, header, rows, range(words), " ".join([f"{self.aspect}.", *notes]))


def aggregate_rows(overall: Sequence[Overall]) -> list[dict[str, object]]:
    """The rows of aggregate.csv."""
    rows = (
        (method.name, one.across.by, *(end for e in method.aggregates.values() for end in e))
        for one in overall
        for method in one.across.ranking
    )
    return [dict(zip(AGGREGATE_COLUMNS, row, strict=True)) for row in rows]


def improvement_rows(overall: Sequence[Overall]) -> list[dict[str, object]]:
    """The rows of improvement.csv."""

    def row(by: By, one: Improvement) -> dict[str, object]:
        cells = one.first.name, one.second.name, by, *one.probability, *one.iqm_difference
        return dict(zip(IMPROVEMENT_COLUMNS, cells, strict=True))

    return [row(one.across.by, pair) for one in overall for pair in one.across.improvements]
