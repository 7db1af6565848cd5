"""A run's two scores for each metric: over the whole run, and over its last tenth."""

import numpy as np

from rlexp.core.arrays import Array, Floats

Scores = dict[str, tuple[float, float]]
STUCK = 3  # times the longest finished episode; chance alone seldom makes an episode so long


def scores(columns: dict[str, Array], budget_in_steps: bool) -> Scores:
    index, *metrics = (name for name in columns if name != "end")
    if "end" in columns:
        counts = (columns["end"] == "terminated") | (columns["end"] == "truncated")
    else:
        counts = columns[index] > 0
    if not counts.any():
        return dict.fromkeys(metrics, (np.nan, np.nan))

    if "end" in columns and budget_in_steps:  # each step carries the score of its episode
        ends = columns["steps"][counts].cumsum()
    elif "reward" in columns:  # a row is a mean over the steps since the last one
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
    if "end" in columns and not counts[-1] and _ends_stuck(columns, found["return"][1]):
        return dict.fromkeys(metrics, (np.nan, np.nan))
    return found


def _ends_stuck(columns: dict[str, Array], final_return: float) -> bool:
    """Whether leaving out the unfinished last episode would hide that the run has gone wrong."""
    steps = columns["steps"]
    is_long = steps[-1] >= steps.sum() / 10 and steps[-1] > STUCK * steps[:-1].max()
    return bool(is_long and columns["return"][-1] < final_return)


def _mean(values: Floats, weights: Array) -> float:
    with np.errstate(all="ignore"):
        return float((values * weights).sum() / weights.sum())
