"""Scoring stored runs by another of their columns."""

from dataclasses import replace

from rlexp.core.columns import Column
from rlexp.core.errors import warn
from rlexp.results.records import Record
from rlexp.results.stored import Stored
from rlexp.results.where import NothingSelected
from rlexp.spec import spelling


def metric_of(record: Record) -> Column:
    column = record.column(record.metric) or Column(record.metric)
    return replace(column, label=column.label or column.name, maximize=record.maximize)


def with_metric(record: Record, name: str) -> Record:
    """A score range is for the spec's metric, and so it is dropped."""
    if name == record.metric or not (column := record.column(name)):
        return record
    return replace(record, metric=name, maximize=column.maximize, score_range=None)


def scored_by(stored: Stored, metric: str | None) -> Stored:
    """The configurations that log this column, with it as their metric."""
    if metric is None:
        return stored
    logged = [*dict.fromkeys(c.name for r in stored.records for c in r.columns if c.scored)]
    if not (name := spelling.match(metric, logged)):
        raise NothingSelected(
            f"{stored.path} has no column {metric!r} to score; there are: {', '.join(logged)}"
        )
    records = [with_metric(record, name) for record in stored.records if record.column(name)]
    if lacking := len(stored.records) - len(records):
        warn(f"Left out: {lacking} of {len(stored.records)} configurations do not log {name}.")
    return stored.only(records)


def other_metric(stored: Stored) -> str:
    """The column that `scored_by` put in place of the spec's metric, if it did."""
    own = {record.config: record.metric for record in stored.unfiltered}
    return next((r.metric for r in stored.records if r.metric != own.get(r.config, r.metric)), "")
