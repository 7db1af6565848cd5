"""All that a report says, once for the terminal, the page and the table files."""

from dataclasses import dataclass
from itertools import groupby

from rlexp.analysis.across import Pick
from rlexp.analysis.comparisons import Ranking, rankings
from rlexp.analysis.notes import notes
from rlexp.reports import wording
from rlexp.reports.across import Overall
from rlexp.reports.tables import Table, comparison_table, ranking_table
from rlexp.results.stored import Stored


@dataclass(frozen=True)
class Section:
    """One task's ranking by one score."""

    ranking: Ranking
    aspect: str
    headline: str
    sentences: list[str]  # one for each comparison
    caveats: list[str]
    ranks: Table
    comparisons: Table

    @classmethod
    def of(cls, stored: Stored, ranking: Ranking) -> "Section":
        return cls(
            ranking,
            wording.aspect(ranking.by),
            wording.headline(stored, ranking),
            [wording.sentence(ranking, comparison) for comparison in ranking.comparisons],
            wording.caveats(stored, ranking),
            ranking_table(stored, ranking),
            comparison_table(ranking),
        )


@dataclass(frozen=True)
class Task:
    title: str
    sections: list[Section]

    @property
    def caveats(self) -> list[str]:
        """One that holds for every section is said once; any other names its section."""
        said = (
            caveat
            if all(caveat in other.caveats for other in self.sections)
            else f"{wording.ASPECTS[section.ranking.by]}: {caveat}"
            for section in self.sections
            for caveat in section.caveats
        )
        return list(dict.fromkeys(said))


@dataclass(frozen=True)
class Report:
    stored: Stored
    tasks: list[Task]
    notes: list[str]
    method: str
    overall: list[Overall]
    pick: Pick

    @classmethod
    def of(cls, stored: Stored, pick: Pick = "each") -> "Report":
        every = rankings(stored)
        tasks = [
            Task(group.title, [Section.of(stored, ranking) for ranking in some])
            for group, some in groupby(every, lambda ranking: ranking.group)
        ]
        method = wording.method(every[0].family)
        return cls(stored, tasks, notes(stored), method, Overall.each(stored, pick), pick)

    @property
    def overall_notes(self) -> list[str]:
        said = [note for one in self.overall for note in one.notes]
        if any(table != table.top for one in self.overall for table in one.tables.values()):
            said.append("Long tables are cut short here, and are whole in tables/.")
        return list(dict.fromkeys(said))

    @property
    def sections(self) -> list[Section]:
        return [section for task in self.tasks for section in task.sections]
