"""What a batch agent's data does not cover, and other findings of its runs."""

from functools import partial
from typing import Any

from rlexp.analysis.summary import Summary
from rlexp.results.stored import Stored

SENTENCES = {
    "never_taken": "the data never takes the action {}, so it is given the lowest value.",
    "uncovered": "the data does not cover some action at up to {:.1%} of its steps; there that "
    "action is given the lowest value.",
    "dead_ends": "up to {:,} transitions lead to a state in which the data covers no action; it "
    "is given the lowest value.",
    "unvisited": "the data lacks up to {:.1%} of the pairs of a state and an action.",
    "cycle": "policy iteration came back to an earlier policy (a cycle of {}), and stopped there.",
}


def _found(name: str, stored: Stored, summary: Summary) -> tuple[Any, ...] | None:
    infos = stored.run_infos(summary.record).values()
    if not (values := [info.findings[name] for info in infos if name in info.findings]):
        return None
    if summary.runs == 1:
        return SENTENCES[name].replace("up to ", ""), max(values)
    return "in {} of {} runs, " + SENTENCES[name], len(values), summary.runs, max(values)


CHECKS = [partial(_found, name) for name in SENTENCES]
