"""What a reader must know of an aggregate across tasks, for its tables and figures alike."""

from rlexp.analysis.across import Across
from rlexp.analysis.intervals import CONFIDENCE
from rlexp.analysis.methods import has_score
from rlexp.results.records import Record


def picking(across: Across) -> str:
    """Whether settings were picked for each task, or once for all."""
    then = "then scored on fresh seeds" if across.fresh else "on these same runs, which flatters it"
    if across.searched and not across.tuned:
        return f"Settings were picked for each task by `rlexp tune`, {then}."
    if not across.tuned:
        same = all(
            len({_given(one.record) for one in method.picked.values()}) == 1
            for method in across.methods
        )
        how = "one setting for all tasks" if same else "the spec's setting for each task"
        return f"Nothing was tuned here: each method has {how}."
    how = "for each task" if across.pick == "each" else "once for all tasks"
    most = max(method.tried for method in across.methods)
    return f"Each method's setting was picked {how}, from up to {most:,}, {then}."


def normalization(across: Across) -> str:
    ranged = [task.name for task in across.tasks if task.score_range]
    by_range = "to the task's score range, from 0 (worst) to 1 (best)"
    by_rank = "to the share of all the task's runs that did worse"
    if len(ranged) == len(across.tasks):
        how = by_range
    else:
        how = f"{by_range} on {'; '.join(ranged)}, and elsewhere {by_rank}" if ranged else by_rank
    scored = (one for method in across.ranking for one in method.scored.values())
    unscored = not all(has_score(one, across.by) for one in scored)
    return (
        f"Scores are normalized {how}." + " A run without a score counts as the worst." * unscored
    )


def intervals(across: Across) -> str:
    counts = [one.runs for method in across.ranking for one in method.scored.values()]
    fewest, most = min(counts), max(counts)
    if fewest < 2:
        return "An interval takes at least 2 runs on every task."
    runs = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    narrow = ", which is too few for them to be wide enough" * (fewest < 10)
    return f"{CONFIDENCE:.0%} stratified bootstrap intervals, from {runs} runs a task{narrow}."


def left_out(across: Across) -> str:
    names = [method.name for method in across.methods if method not in across.ranking]
    more = f"; and {len(names) - 3:,} more" * (len(names) > 3)
    return f"Left out, for lack of runs on some task: {'; '.join(names[:3])}{more}." * bool(names)


def _given(record: Record) -> tuple[str, ...]:
    """The agent's settings as they were written. Defaults may follow the task."""
    return tuple(record.shown(key) for key in sorted(record.written) if key.startswith("agent."))
