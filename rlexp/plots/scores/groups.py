"""Configurations that can share a figure: what to call them, and which of them to show."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from rlexp.analysis.step_sizes import ALPHA
from rlexp.analysis.summary import Summary, ranked, summarize
from rlexp.plots.options import stem
from rlexp.results.records import Record, comparable, grouped, naming_keys, varying_keys
from rlexp.results.stored import Stored

AGENT = ("label", "agent.name", "features.name")


@dataclass(frozen=True)
class Group:
    """Configurations with one task, budget and metric, each with at least one finished run."""

    stored: Stored  # also with those that have none
    summaries: list[Summary]
    subject: str  # what sets it apart from the experiment's other groups

    @property
    def records(self) -> list[Record]:
        return [summary.record for summary in self.summaries]

    @property
    def first(self) -> Record:
        return self.summaries[0].record

    @cached_property
    def keys(self) -> list[str]:
        return naming_keys(self.stored.records) or ["label"]

    @property
    def title(self) -> str:
        return f"{self.stored.name}: {self.subject}" if self.subject else self.stored.name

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
        done = sum(len(self.stored.receipts(record)) for record in self.stored.records)
        asked = sum(record.runs for record in self.stored.records)
        return f"Unfinished: {done:,} of {asked:,} runs are there." * (done < asked)

    def at_most(self, most: int) -> tuple[list[Summary], str]:
        """All the summaries if they are few enough; or else the best, and a sentence to say so."""
        if len(self.summaries) <= most:
            return self.summaries, ""
        rivals, which = self._rivals()
        winners: dict[object, Summary] = {}
        for summary in ranked(self.summaries, "mean"):
            winners.setdefault(rivals(summary.record), summary)
        best = list(winners.values())[:most]
        if len(best) < len(winners):
            which = "the best"
        hidden = sum(bool(summary.diverged) for summary in self.summaries if summary not in best)
        note = f"Shown: {which} by the whole run's mean, {len(best)} of {len(self.summaries):,}"
        note += f" settings; {hidden:,} of the others diverged." if hidden else " settings."
        return [summary for summary in self.summaries if summary in best], note

    def _rivals(self) -> tuple[Callable[[Record], object], str]:
        """What is equal for records of which only the best is shown."""
        choices: list[tuple[Callable[[Record], object], str]] = [
            (lambda record: record.title(AGENT), "the best of each agent"),
            (lambda record: record.apart_from(ALPHA), "the best step sizes"),
        ]
        telling = (choice for choice in choices if len(grouped(self.records, choice[0])) > 1)
        return next(telling, (lambda record: record.config, "the best"))


def groups(stored: Stored) -> Iterator[Group]:
    questions = comparable(stored.records)
    keys = _keys_between(stored.records, questions) if len(questions) > 1 else []
    several_metrics = len({record.metric for record in stored.records}) > 1
    for records in questions:
        words = [records[0].title(keys)] * bool(keys) + [records[0].metric] * several_metrics
        if started := [summary for summary in summarize(stored, records) if summary.runs]:
            yield Group(stored.only(records), started, ", ".join(words))


def _keys_between(records: Sequence[Record], questions: list[list[Record]]) -> list[str]:
    """The keys that vary from group to group, and within none."""
    keys = [
        key
        for key in varying_keys(records)
        if all(len({record.cell(key) for record in group}) == 1 for group in questions)
    ]
    return ["label"] if "label" in keys and all(record.label for record in records) else keys


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
