"""`rlexp sweep` and `rlexp tune`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rlexp.analysis.summary import SPANS, By, Summary
from rlexp.cli import summaries
from rlexp.cli.running import Request
from rlexp.cli.terminal import print_table, say
from rlexp.experiment import search, tuning
from rlexp.experiment.runner import Session
from rlexp.results import searches
from rlexp.results.folder import Folder
from rlexp.results.stored import Stored
from rlexp.spec.entries import Spec
from rlexp.spec.load import load_spec


@dataclass
class Sweep(Request):
    alpha: str | None
    by: By
    extend: bool
    confirm: int | None

    def load(self) -> Spec:
        if self.alpha is None:
            return tuning.spread_step_sizes(super().load())
        return load_spec(self.spec, [*self.overrides(), ("--alpha", "agent.alpha", self.alpha)])

    def execute(self, running: Session, spec: Spec) -> Stored:
        return tuning.sweep(running, spec, self.by, self.extend, self.confirm)

    def show(self, stored: Stored) -> None:
        summaries.print_ranking(stored, self.by, self.extend)


@dataclass
class Search(Request):
    trials: int
    by: By
    confirm: int | None

    def load(self) -> Spec:
        spec = load_spec(self.spec, self.overrides(), to_tune=True)
        self.plan = search.Plan(spec, self.trials, self.by, self.confirm)
        return spec

    def execute(self, running: Session, spec: Spec) -> Stored:
        return search.tune(running, self.plan)

    def show_plan(self, spec: Spec, out: Path) -> None:
        Folder(out).check_is_ours()
        plan = self.plan
        print_table(
            ["method", "searched", "trials", "runs"],
            [
                [title, ", ".join(method.ranges), plan.trials, plan.runs_of(method)]
                for title, method in zip(plan.titles(), plan.methods, strict=True)
            ],
        )
        say()
        say(f"About {sum(map(plan.runs_of, spec.entries)):,} runs in all, in {out}.")

    def show(self, stored: Stored) -> None:
        summaries.print_summary(stored)
        records = {record.config: record for record in stored.records}
        found = searches.read_searches(stored)
        for one in found:
            say()
            for line in _verdict(one, Summary.of(stored, records[one.config])):
                say(line)
        if any(one.winner is not None for one in found):
            say()
            say(f"The winners are in {stored.path / search.BEST}, and all trials in trials.csv.")


def _verdict(found: searches.Search, summary: Summary) -> Iterator[str]:
    record, by, trials = summary.record, found.by, found.trials
    if found.winner is None:
        yield f"No trial of {found.method} has a score. Try smaller step sizes, or a larger budget."
        return
    setting = record.title(axis.key for axis in found.axes)
    yield f"Best of {len(trials):,} trials for {found.method}: {setting}"
    score, won = f"{record.metric} {summary.shown(by)} {SPANS[by]}", trials[found.winner]
    if record.is_fresh:
        yield f"  On {summary.runs:,} fresh seeds: {score}. Report this figure."
        yield f"  The search's own, {won.score:.4g}, is biased by having been picked."
    else:
        yield f"  {score}, which is biased by having been picked."
    if len({trial.score for trial in trials}) == 1 and len({t.config for t in trials}) > 1:
        yield "  All trials have the same score, so the search found nothing. Try a larger budget."
        return
    for key in found.edges:
        yield f"  {record.title([key])} lies at the edge of its range. Widen the range there."
    if pruned := sum(trial.pruned for trial in trials):
        yield f"  {pruned:,} of the trials took over twice the steps of the best, and were pruned."
    if failed := sum(trial.score is None for trial in trials) - pruned:
        yield f"  {failed:,} of the trials diverged or had no score, and counted as the worst."
