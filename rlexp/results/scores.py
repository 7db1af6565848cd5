"""A run's two scores for each metric: over the whole run, and over its last tenth."""

import numpy as np

from rlexp.core.arrays import Array, Floats

Scores = dict[str, tuple[float, float]]
UNSCORED = ("end", "scored_steps")


def scores(columns: dict[str, Array], budget_in_steps: bool) -> Scores:
    """Under a budget of steps, each step within it carries the score of its episode."""
    index, *metrics = (name for name in columns if name not in UNSCORED)
    if "end" in columns:
        counts = (columns["end"] == "terminated") | (columns["end"] == "truncated")
    else:
        counts = columns[index] > 0
    if not counts.any():
        return dict.fromkeys(metrics, (np.nan, np.nan))

    if "end" in columns and budget_in_steps:
        ends = columns.get("scored_steps", columns["steps"])[counts].cumsum()
    elif metrics[0] == "reward":  # a row is a mean over the steps since the last one
        ends = columns[index]
    else:
        ends = np.arange(1, np.count_nonzero(counts) + 1)
    starts = np.concatenate([[0], ends[:-1]])
    last_tenth = np.maximum(ends - np.maximum(starts, ends[-1] * 9 // 10), 0)
    counted = {metric: columns[metric][counts] for metric in metrics}
    found = {
        metric: (_mean(values, ends - starts), _mean(values, last_tenth))
        for metric, values in counted.items()
    }
    unfinished = "end" in columns and columns["end"][-1] == "budget"
    if unfinished and _unscored_in_format_1(columns, found):
        return dict.fromkeys(metrics, (np.nan, np.nan))
    return found


def _unscored_in_format_1(columns: dict[str, Array], found: Scores) -> bool:
    """Format 1 left out the unfinished last episode, and had no score if that was long and poor."""
    steps = columns["steps"]
    is_long = steps[-1] >= steps.sum() / 10 and steps[-1] > 3 * steps[:-1].max()
    return bool(is_long and columns["return"][-1] < found["return"][1])


def _mean(values: Floats, weights: Array) -> float:
    with np.errstate(all="ignore"):
        return float((values * weights).sum() / weights.sum())
