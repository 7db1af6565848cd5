"""`rlexp tune`: every method's search, side by side, so that their trials share batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING

from rlexp.analysis.summary import SPANS, By, summarize
from rlexp.core.errors import InputError
from rlexp.experiment.pruning import Pruning
from rlexp.experiment.runner import Session
from rlexp.experiment.tuning import check_size, on_fresh_seeds
from rlexp.results import searches
from rlexp.results.records import Record, check_ranked, naming_keys
from rlexp.results.stored import Stored
from rlexp.results.tables import csv_bytes
from rlexp.spec.entries import Entry, Spec
from rlexp.spec.writing import spec_of, to_yaml

if TYPE_CHECKING:
    from rlexp.experiment.study import Study

TRIALS, MOST_TRIALS = 100, 1000  # each of Optuna's proposals takes longer than the last
SMALLEST_ROUND = 16
SHARES = (9, 3, 1)  # every trial gets a ninth of the runs, and the best third three times as many
BEST = "best.yaml"


@dataclass(frozen=True)
class Plan:
    """Each entry of the spec is a method. One that has ranges gets `trials` trials."""

    spec: Spec
    trials: int
    by: By
    confirm: int | None  # fresh runs of each winner; by default, as many as the spec's

    def __post_init__(self) -> None:
        if not isinstance(self.trials, int) or not 1 <= self.trials <= MOST_TRIALS:
            raise InputError(f"trials must be a whole number from 1 to {MOST_TRIALS:,}")
        is_count = self.confirm is None or (isinstance(self.confirm, int) and self.confirm >= 0)
        if self.by not in SPANS or not is_count:
            raise InputError("`by` must be 'mean' or 'final', and `confirm` a number of runs")
        if not self.methods:
            raise InputError(
                "the spec has nothing to search; give a range without `num`, such as "
                "`alpha: {from: 0.001, to: 1, scale: log}`, or --set agent.alpha=0.001:1"
            )
        for method in self.methods:
            _check_comparable(method)
        check_size(len(self.methods) * self.trials, sum(map(self.runs_of, self.spec.entries)))

    @property
    def methods(self) -> list[Entry]:
        return [entry for entry in self.spec.entries if entry.ranges]

    def rounds(self) -> Iterator[int]:
        """How many trials are run at once. More trials begin with the same rounds as fewer."""
        done = 0
        while done < self.trials:
            yield (count := min(max(SMALLEST_ROUND, done // 4), self.trials - done))
            done += count

    def stage(self, method: Entry, number: int) -> tuple[int, int]:
        """How many trials reach a stage of successive halving, and with how many runs."""
        return ceil(self.trials / SHARES[-1 - number]), ceil(method.runs / SHARES[number])

    def final_runs(self, method: Entry) -> int:
        return self.confirm or method.runs

    def runs_of(self, method: Entry) -> int:
        """All that it is expected to take."""
        if not method.ranges:
            return self.final_runs(method)
        total = before = 0
        for count, runs in (self.stage(method, number) for number in range(len(SHARES))):
            total, before = total + count * (runs - before), runs
        return total + (0 if self.confirm == 0 else self.final_runs(method))

    def titles(self) -> list[str]:
        """Each method's title: what tells it apart, besides the keys that are searched."""
        searched = {key for method in self.methods for key in method.ranges}
        keys = naming_keys([Record.of(entry) for entry in self.spec.entries])
        return [Record.of(m).title(k for k in keys if k not in searched) for m in self.methods]


def _check_comparable(method: Entry) -> None:
    for key, span in method.ranges.items():
        low, high = (Record.of(method.varied({key: span.exactly(end)})) for end in span.bounds)
        if key == "seed" or low.question != high.question:
            raise InputError(
                f"{span.where}: {key}: it is not a setting of the learner, so it cannot be tuned; "
                "give the range a `num` to tune for each of its values"
            )


def tune(session: Session, plan: Plan) -> Stored:
    """The folder ends as an experiment of the winners, on seeds that had no part in the search."""
    from rlexp.experiment.study import Study  # Optuna is slow to import

    check_ranked(map(Record.of, plan.spec.entries))
    studies = [Study(method, plan.by) for method in plan.methods]
    session.abandons_diverged = True
    _count_all_rounds(session, sum(map(plan.runs_of, plan.spec.entries)))
    for count in plan.rounds():
        asked = [study.ask(count, plan.stage(study.method, 0)[1]) for study in studies]
        _run_pruned(session, plan.spec, studies, asked)
        for study in studies:
            study.tell()
    for number in range(1, len(SHARES)):
        # If some diverge in their added runs, the next best take their places.
        while any(asked := [s.promoted(*plan.stage(s.method, number)) for s in studies]):
            _run(session, plan.spec, studies, asked)
    return _conclude(session, plan, studies)


def _count_all_rounds(session: Session, expected: int) -> None:
    """Show the progress of the whole search, and not of one round."""

    def overall(done: float, total: int, steps: int) -> None:
        reused = sum(map(len, session.run_infos.values())) - session.computed
        if progress:
            progress(
                session.computed + done, max(expected - reused, session.computed + total), steps
            )

    progress, session.progress = session.progress, overall


def _run_pruned(
    session: Session, spec: Spec, studies: Sequence["Study"], asked: Sequence[list[Entry]]
) -> None:
    """A trial that two methods ask for is run to its end, since their limits differ."""
    askers = Counter(name for some in asked for name in {entry.config.name for entry in some})
    shared = {name for name, count in askers.items() if count > 1}
    prunings = {
        study: study.pruning(some, spared=shared)
        for study, some in zip(studies, asked, strict=True)
        if study.prunes and some
    }
    _run(session, spec, studies, asked, [*prunings.values()])
    for study, pruning in prunings.items():
        settled = pruning.tightened(session.run_infos)
        losers = settled.losers(session.run_infos)
        study.limit, study.pruned = settled.limit, study.pruned | losers
        for name in losers:
            settled.note(session.folder, name)


def _run(
    session: Session,
    spec: Spec,
    studies: Sequence["Study"],
    asked: Sequence[list[Entry]],
    prunings: Sequence[Pruning] = (),
) -> None:
    if not (entries := [entry for some in asked for entry in some]):
        return
    stored = session.run(replace(spec, entries=_distinct(entries)), prunings=prunings)
    found = {summary.record.config: summary for summary in summarize(stored)}
    for study, some in zip(studies, asked, strict=True):
        study.summaries |= {entry.config.name: found[entry.config.name] for entry in some}


def _conclude(session: Session, plan: Plan, studies: Sequence["Study"]) -> Stored:
    spec, folder = plan.spec, session.folder
    winners, shown, described = [], [], []
    waiting = zip(studies, plan.titles(), strict=True)
    for entry in spec.entries:
        study, title = next(waiting) if entry.ranges else (None, "")
        best = study.best if study else entry
        if not study or study.has_winner:
            winners.append(best)
        shown.append(on_fresh_seeds(best, plan.final_runs(best)) if plan.confirm != 0 else best)
        if study:
            described.append(study.described(title, shown[-1].config.name))
    stored = session.run(replace(spec, entries=_distinct(shown)))
    folder.write(folder.path / searches.FILE, searches.search_bytes(described))
    folder.publish(folder.path / "trials.csv", csv_bytes(*searches.trial_table(described)))
    text = "# No trial had a score.\n"
    if winners:
        text = "# The winners of a search. For runs that had no part in it, set another `seed`.\n"
        text += to_yaml(spec_of(winners, f"{spec.name}_best", spec.description))
    folder.publish(folder.path / BEST, text.encode())
    return stored


def _distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Where two trials come to the same configuration, keep the one with more runs."""
    most = {entry.config.name: entry for entry in sorted(entries, key=lambda entry: entry.runs)}
    return [most[name] for name in dict.fromkeys(entry.config.name for entry in entries)]
