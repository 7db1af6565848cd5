"""The tables that `run` and `sweep` print."""

from collections.abc import Sequence

from rlexp.analysis.greedy import greedy_estimate, is_evaluated
from rlexp.analysis.methods import by_axes, task_title
from rlexp.analysis.step_sizes import ALPHA, Tuning, tunings
from rlexp.analysis.summary import SPANS, By, Summary, ranked, summarize
from rlexp.cli.terminal import print_table, say
from rlexp.results.records import comparable, naming_keys
from rlexp.results.stored import Stored


def print_summary(stored: Stored) -> None:
    keys = naming_keys(stored.records) or ["agent.name"]
    groups = comparable(record for record in stored.records if record.ranks)
    groups += by_axes(record for record in stored.records if not record.ranks)
    for place, group in enumerate(groups):
        if place:
            say()
        _print_scores(stored, summarize(stored, group), keys, numbered=False)


def print_ranking(stored: Stored, by: By, extended: bool) -> None:
    keys = naming_keys(stored.records) or ["agent.name"]
    for group in comparable(stored.records):
        _print_scores(stored, ranked(summarize(stored, group), by), keys, numbered=True)
        say()
    for tuning in tunings(stored, by):
        others = [key for key in keys if key != ALPHA]
        subject = f" for {tuning.summaries[0].record.title(others)}" if others else ""
        for line in _verdict(stored, tuning, subject, extended):
            say(line)


def _print_scores(
    stored: Stored, summaries: Sequence[Summary], keys: Sequence[str], numbered: bool
) -> None:
    columns: dict[str, list[object]] = {"rank": [*range(1, len(summaries) + 1)]} if numbered else {}
    for key in keys:
        if any(shown := [summary.record.shown(key) for summary in summaries]):
            columns[key] = [*shown]
    columns["runs"] = [summary.runs for summary in summaries]
    if any(summary.diverged for summary in summaries):
        columns["diverged"] = [summary.diverged for summary in summaries]
    columns["mean"] = [summary.shown("mean") for summary in summaries]
    columns["final"] = [summary.shown("final") for summary in summaries]
    if any(is_evaluated(stored, summary.record) for summary in summaries):
        columns["greedy"] = [greedy_estimate(stored, summary.record) for summary in summaries]
    say(f"{task_title([summaries[0].record], [])}, with 95% intervals across runs")
    print_table(list(columns), zip(*columns.values(), strict=True))


def _verdict(stored: Stored, tuning: Tuning, subject: str, extended: bool) -> list[str]:
    best, by = tuning.best, tuning.by
    if not best and tuning.scores:
        same = f"{tuning.summaries[0].record.metric} {tuning.scores[0]:.4g} {SPANS[by]}"
        return [f"No step size{subject} is best: all that have a score have {same}."]
    if not best:
        advice = "try smaller ones, or --extend" if tuning.edge else "try a larger budget"
        return [f"No step size{subject} has a score; {advice}."]
    record = best.record
    lines = [
        f"Best step size{subject}: {record.shown(ALPHA)}, with {record.metric} "
        f"{best.estimate(by)} {SPANS[by]}."
    ]
    if tuning.edge:
        advice = "The range was widened as far as one command goes" if extended else "Try --extend"
        lines.append(
            f"  It lies at the edge of the range, so a better one may lie beyond. {advice}."
        )
    if repeat := stored.confirmations.get(record.config):
        fresh = Summary.of(stored, repeat)
        lines.append(
            f"  On {fresh.runs:,} fresh seeds: {fresh.shown(by)}. Report this figure: the winner's "
            f"own, {best.estimate(by)}, is biased by having been picked."
        )
    return lines
