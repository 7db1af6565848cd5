"""Configurations that can share a figure: what to call them, and which of them to show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from rlexp.analysis.methods import by_axes, identity, keys_between, methods, task_names
from rlexp.analysis.metrics import metric_of
from rlexp.analysis.notes import unfinished
from rlexp.analysis.summary import Summary, ranked, summarize
from rlexp.core.columns import Column
from rlexp.plots.options import stem
from rlexp.plots.palette import Palette
from rlexp.plots.text import literal, spoken
from rlexp.results.records import Record, comparable, grouped, naming_keys
from rlexp.results.stored import Stored


@dataclass(frozen=True)
class Group:
    """Configurations with one task, budget and metric, each with at least one finished run."""

    stored: Stored  # also with those that have none
    summaries: list[Summary]
    task: str
    subject: str  # what sets it apart from the experiment's other groups
    palette: Palette

    @property
    def records(self) -> list[Record]:
        return [summary.record for summary in self.summaries]

    @property
    def first(self) -> Record:
        return self.summaries[0].record

    @property
    def column(self) -> Column:
        return metric_of(self.first)

    def axis_label(self, *qualifiers: str) -> str:
        return literal(", ".join([self.column.label, *qualifiers]))

    @cached_property
    def keys(self) -> list[str]:
        return naming_keys(self.stored.records) or ["label"]

    @property
    def title(self) -> str:
        """Such as `sarsa on mountain car`. The legend names the agents if there are several."""
        agents = {record.flat["agent.name"] for record in self.records}
        agent = f"{agents.pop()} on " if len(agents) == 1 else ""
        return self.stored.titled(agent + spoken(self.task))

    def name(self, *kind: str) -> str:
        return stem(*kind, self.subject)

    def label(self, summary: Summary) -> str:
        label = summary.record.title(self.keys)
        if summary.diverged:
            return f"{label} ({summary.diverged} of {summary.runs} diverged)"
        if summary.runs < summary.record.runs:
            return f"{label} ({summary.runs} of {summary.record.runs} runs)"
        return label

    def having(self, fits: Callable[[Summary], object]) -> Self:
        return replace(self, summaries=list(filter(fits, self.summaries)))

    def unfinished(self) -> str:
        return unfinished(self.stored)

    def at_most(self, most: int) -> tuple[list[Summary], str]:
        """All the summaries if they are few enough; or else the best, and a sentence to say so."""
        if len(self.summaries) <= most:
            return self.summaries, ""
        rivals = methods(self.records)
        winners = [ranked(summarize(self.stored, settings), "mean")[0] for settings in rivals]
        best = [summary.record for summary in ranked(winners, "mean")[:most]]
        which = "the best"
        if len(best) == len(rivals) > 1:
            agents = grouped(self.records, identity)
            which += " of each agent" if len(agents) > 1 else " step size of each setting"
        shown = [summary for summary in self.summaries if summary.record in best]
        hidden = sum(bool(summary.diverged) for summary in self.summaries if summary not in shown)
        note = f"Shown: {which} by the whole run's mean, {len(best)} of {len(self.summaries):,}"
        note += f" settings; {hidden:,} of the others diverged." if hidden else " settings."
        return shown, note


def groups(stored: Stored, overlaid: int = 0) -> Iterator[Group]:
    """Up to `overlaid` configurations share a group even if they predict different values, as
    with two policies or discounts. A figure may ask for that if it ranks none of them.
    """
    palette, stored = Palette.of(stored), stored.only(stored.distinct)
    every = (by_axes if len(stored.records) <= overlaid else comparable)(stored.records)
    tasks, between = task_names(every), keys_between(every)
    subjects = [
        group[0].title(keys) * bool(keys) for group, keys in zip(every, between, strict=True)
    ]
    for records, task, subject in zip(every, tasks, subjects, strict=True):
        words = [subject, records[0].metric * (subjects.count(subject) > 1)]
        if started := [summary for summary in summarize(stored, records) if summary.runs]:
            yield Group(
                stored.only(records), started, task, ", ".join(filter(None, words)), palette
            )
