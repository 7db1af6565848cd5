"""Sweeps over step sizes: spreading one, widening the range, and confirming the winners."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from rlexp.analysis.step_sizes import ALPHA, tunings
from rlexp.analysis.summary import By
from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.experiment.runner import Session
from rlexp.results.records import FRESH_SEEDS, RECORDING_KEYS, Record, check_ranked
from rlexp.results.stored import Stored
from rlexp.spec.entries import Entry, Spec

AROUND = (1 / 4, 1 / 2, 1, 2, 4)
MOST_EXTENSIONS = 6


def _family(entry: Entry) -> str:
    """Equal for entries that differ only in their step size, and in multiples of it."""
    record = Record.of(entry)
    return record.apart_from(ALPHA) + repr([record.settings[key] for key in RECORDING_KEYS])


def _scaled(entry: Entry, factors: Iterable[float]) -> Iterator[Entry]:
    """Those step sizes that the agent's limits allow."""
    for factor in factors:
        with suppress(InputError):
            yield entry.scaled(ALPHA, factor)


def check_size(configurations: int, runs: int) -> None:
    if configurations > limits.CONFIGURATIONS or runs > limits.RUNS:
        limit = f"{limits.CONFIGURATIONS:,} configurations or {limits.RUNS:,} runs"
        raise InputError(f"with these added runs, the command would pass the limit of {limit}")


def _within_limits(entries: list[Entry]) -> list[Entry]:
    check_size(len(entries), sum(entry.runs for entry in entries))
    return entries


def spread_step_sizes(spec: Spec) -> Spec:
    """Powers of two around each step size that the spec gives alone."""
    sizes = Counter(map(_family, spec.entries))
    entries: list[Entry] = []
    for entry in spec.entries:
        # A batch agent drops a written alpha on features that take no gradient steps.
        stepped = ALPHA in entry.written and "alpha" in entry.config.agent
        alone = stepped and sizes[_family(entry)] == 1
        entries += _scaled(entry, AROUND) if alone else [entry]
    return replace(spec, entries=_within_limits(entries))


def sweep(session: Session, spec: Spec, by: By, extend: bool, confirm: int | None) -> Stored:
    check_ranked(map(Record.of, spec.entries))
    if confirm:  # one winner for each family, whichever it turns out to be
        families = {
            _family(entry): entry for entry in spec.entries if "alpha" in entry.config.agent
        }
        _within_limits([on_fresh_seeds(entry, confirm) for entry in families.values()])
    session.abandons_diverged = True
    stored = session.run(spec)
    for _ in range(MOST_EXTENSIONS if extend else 0):
        entries = {entry.config.name: entry for entry in spec.entries}
        edges = [edge for tuning in tunings(stored, by) if (edge := tuning.edge)]
        beyond = [new for end, factor in edges for new in _scaled(entries[end.config], [factor])]
        if not beyond:
            break
        spec = replace(spec, entries=_within_limits(spec.entries + beyond))
        stored = session.run(spec)
    if not confirm:
        return stored
    entries = {entry.config.name: entry for entry in spec.entries}
    winners = [tuning.best.record.config for tuning in tunings(stored, by) if tuning.best]
    repeats = [on_fresh_seeds(entries[winner], confirm) for winner in winners]
    return session.run(spec, list(zip(winners, repeats, strict=True)))


def on_fresh_seeds(entry: Entry, runs: int) -> Entry:
    config = replace(entry.config, seed=entry.config.seed + FRESH_SEEDS)
    return replace(entry, config=config, runs=runs, written=entry.written | {"seed": "fresh"})
