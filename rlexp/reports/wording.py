"""What the statistics say, in plain sentences."""

import math

from rlexp.analysis.comparisons import MOST_RANKS, Comparison, Ranking
from rlexp.analysis.methods import has_score
from rlexp.analysis.notes import MOST_NAMED
from rlexp.analysis.paired import LEVEL, POWER
from rlexp.analysis.step_sizes import tunings
from rlexp.analysis.summary import SPANS, By, Estimate, Summary
from rlexp.core import limits
from rlexp.results.stored import Stored

ASPECTS = {"mean": "Learning speed", "final": "Final performance"}


def aspect(by: By) -> str:
    return f"{ASPECTS[by]}, {SPANS[by]}"


def headline(stored: Stored, ranking: Ranking) -> str:
    """Who leads, and whether the lead is real."""
    leader, by, name = ranking.summaries[0], ranking.by, ranking.group.name
    if not has_score(leader, by):
        return "No configuration has a score."
    score = f"{leader.record.metric} {leader.estimate(by)}"
    if repeat := stored.confirmations.get(leader.record.config):
        score += f" ({Summary.of(stored, repeat).shown(by)} on fresh seeds)"
    if len(ranking.summaries) == 1:
        return f"{name(leader)} has {score}. There is nothing to compare it with."
    lead = f"{name(leader)} ranks first, with {score}."
    rivals = [one for one in ranking.comparisons if one.first is leader]
    if not (scored := [one for one in rivals if has_score(one.second, by)]):
        return f"{lead} No other has a score."
    if all(one.verdict == "untested" for one in scored):
        return f"{lead} There are too few runs to test that."
    if close := [name(one.second) for one in scored if one.verdict != "better"]:
        return f"{lead} It is not shown to be better than {_some(close)}."
    if len(rivals) < len(ranking.summaries) - 1:
        return f"{lead} It is better than each of the next {len(scored)}."
    return f"{lead} It is better than every other{' with a score' * (scored != rivals)}."


def sentence(ranking: Ranking, comparison: Comparison) -> str:
    pair, verdict = (comparison.first, comparison.second), comparison.verdict
    first, second = map(ranking.group.name, pair)
    difference = comparison.difference
    if verdict == "untested":
        return f"{first} cannot be tested against {second}: {_obstacle(ranking, *pair)}."
    if verdict == "identical":
        return f"{first} scores the same as {second} in all {difference.runs:,} runs."
    value, low, high = difference.estimate
    gap = Estimate(value, low, high) if value >= 0 else Estimate(-value, -high, -low)
    if verdict != "not distinguishable":
        return f"{first} is {verdict} than {second}, by {gap}."
    if needed := runs_needed(comparison):
        outlook = f"which would take {needed} runs to show"
    else:
        outlook = "which no number of runs would show"
    corrected = ", after correction" * (difference.p <= LEVEL)
    return (
        f"{first} is not distinguishable from {second} in {difference.runs:,} runs{corrected}: "
        f"the gap is {gap}, {outlook}."
    )


def runs_needed(comparison: Comparison) -> str:
    """Rounded up to two digits, which is all that such an estimate is good for."""
    if not (count := comparison.runs_needed):
        return ""
    if count > limits.RUNS:
        return f"over {limits.RUNS:,}"
    unit = 10 ** max(len(str(count)) - 2, 0)
    return f"about {math.ceil(count / unit) * unit:,}"


def caveats(stored: Stored, ranking: Ranking) -> list[str]:
    """Why this ranking may not be the last word."""
    group, leaders = ranking.group, ranking.summaries[:MOST_RANKS]
    shown = {one.record for one in leaders if not one.record.is_fresh}  # the others were tuned
    alone: list[str] = []
    at_edge: list[str] = []
    for tuning in tunings(stored.only(group.records), ranking.by):
        if (best := tuning.best) and tuning.edge and best.record in shown:
            (at_edge if len(tuning.summaries) > 1 else alone).append(group.name(best))
    found = []
    if at_edge:
        found.append(
            f"The best step size lies at the edge of its range for {_some(at_edge)}. A better "
            "one may lie beyond: try `rlexp sweep --extend`."
        )
    if alone and len(leaders) > 1:
        whom = "each" if len(alone) == len(leaders) else _some(alone)
        found.append(
            f"Only one step size was tried for {whom}. Tuning may change the order: "
            "try `rlexp sweep`."
        )
    if group.tuned and has_score(leaders[0], ranking.by):
        by = f" --by {ranking.by}" if stored.confirmations else ""
        remedy = f"`rlexp sweep{by} --confirm N` measures it on fresh seeds"
        if leaders[0].record.config in stored.confirmations:
            remedy = "quote the one on fresh seeds"
        found.append(f"A best setting's score is flattered by having been picked: {remedy}.")
    if len(ranking.summaries) > MOST_RANKS:
        found.append(
            f"These are the first {MOST_RANKS} of {len(ranking.summaries):,}; "
            "the ranking in tables/ has them all."
        )
    return found


def method(family: int) -> str:
    intervals = f"± gives a {1 - LEVEL:.0%} t interval across runs, without correction."
    if not family:
        return intervals
    return (
        f"{intervals} Differences are paired by run. Verdicts hold at the {LEVEL:.0%} level after "
        f"Holm's correction for all {family:,} comparisons that could have been made. The runs "
        f"needed will show a gap with probability {POWER}, if it is as large as it looks."
    )


def _obstacle(ranking: Ranking, *pair: Summary) -> str:
    for summary in reversed(pair):
        name = ranking.group.name(summary)
        if summary.diverged:
            return f"{name} diverged in {summary.diverged:,} of {summary.runs:,} runs"
        if not has_score(summary, ranking.by):
            return f"{name} has no {'score' if summary.runs else 'finished run'}"
    return "that takes at least 2 runs of both"


def _some(names: list[str]) -> str:
    """Semicolons part the names, which have commas of their own."""
    more = len(names) - MOST_NAMED
    return "; ".join(names[:MOST_NAMED]) + f"; and {more} more" * (more > 0)
