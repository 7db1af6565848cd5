"""Aggregates of normalized scores over tasks, with stratified bootstrap intervals.

They are those of Agarwal et al. (2021) and their library, rliable. A resample is held as each
run's weight in it, so one function gives both an estimate and all its resampled values.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rlexp.analysis.intervals import percentile_interval, resampled_counts
from rlexp.core.arrays import Floats

RESAMPLES = 5000
WEIGHTS_AT_ONCE = 1_000_000


class Runs(NamedTuple):
    """One method's on one task."""

    scores: Floats
    seeds: Hashable  # equal for methods whose runs met the same random numbers


class Weighted(NamedTuple):
    scores: Floats  # [runs]
    weights: Floats  # [resamples, runs], and each row sums to 1


Sample = Sequence[Weighted]  # a method's, with an entry for each task


def bootstrap(statistic: Callable[..., Floats], *methods: Sequence[Runs]) -> Floats:
    """The statistic of the methods' samples, and the two ends of its interval.

    Runs are resampled within each task. Methods that share their seeds there share the resamples.
    A task with a single run says nothing of its spread, so then the ends are NaN.
    """
    sizes = {(task, r.seeds): len(r.scores) for runs in methods for task, r in enumerate(runs)}

    def evaluate(counts: Callable[[int], Floats]) -> Floats:
        weights = {source: counts(size) / size for source, size in sizes.items()}
        samples = (
            [Weighted(r.scores, weights[task, r.seeds]) for task, r in enumerate(runs)]
            for runs in methods
        )
        return statistic(*samples)

    (value,) = evaluate(lambda size: np.ones((1, size)))
    if min(sizes.values()) < 2:
        return np.array([value, value * np.nan, value * np.nan])
    random = np.random.default_rng(0)
    at_once = int(np.clip(WEIGHTS_AT_ONCE // sum(sizes.values()), 1, RESAMPLES))
    resampled = [
        evaluate(lambda size: resampled_counts(random, size, at_once))
        for _ in range(0, RESAMPLES, at_once)
    ]
    return np.array([value, *percentile_interval(np.concatenate(resampled))])


def iqm(sample: Sample) -> Floats:
    """The interquartile mean: of all n scores, without the n // 4 lowest and highest."""
    scores, at_most = _distribution(sample)
    trimmed = len(scores) // 4 / len(scores)
    return np.diff(at_most.clip(trimmed, 1 - trimmed)) @ scores / (1 - 2 * trimmed)


def mean(sample: Sample) -> Floats:
    return np.asarray(np.mean([weights @ scores for scores, weights in sample], 0))


def median(sample: Sample) -> Floats:
    """Over tasks, of each task's mean."""
    return np.asarray(np.median([weights @ scores for scores, weights in sample], 0))


AGGREGATES = {"iqm": iqm, "mean": mean, "median": median}


def profile(thresholds: Floats, sample: Sample) -> Floats:
    """The share of runs that score strictly above each threshold."""
    scores, at_most = _distribution(sample)
    return (1 - at_most[:, scores.searchsorted(thresholds, "right")]).clip(0, 1)


def improvement(first: Sample, second: Sample) -> Floats:
    """The probability that a run of the first beats one of the second, on a random task.

    A tie counts half.
    """
    probabilities = []
    for (scores, weights), other in zip(first, second, strict=True):
        others, at_most = _distribution([other])
        below, not_above = (at_most[:, others.searchsorted(scores, s)] for s in ("left", "right"))
        probabilities.append((weights * (below + not_above) / 2).sum(1))
    return np.asarray(np.mean(probabilities, 0))


def _distribution(sample: Sample) -> tuple[Floats, Floats]:
    """All scores in order, and the weight of the lowest 0, 1, 2, ... Tasks weigh the same."""
    scores, weights = (np.concatenate(parts, -1) for parts in zip(*sample, strict=True))
    order = scores.argsort()
    return scores[order], np.pad(weights[:, order], [(0, 0), (1, 0)]).cumsum(1) / len(sample)
