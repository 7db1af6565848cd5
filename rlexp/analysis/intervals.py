"""Intervals across runs. Samples have one run in each row."""

import math
from functools import cache
from itertools import count

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError

CONFIDENCE = 0.95
COVERAGE = 0.9  # the share of runs in a tolerance interval
RESAMPLES = 2000


def t_interval(samples: Floats, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
    """The mean, and the two ends of its Student t interval; those are NaN with a single run."""
    runs = len(samples)
    with np.errstate(all="ignore"):
        mean = samples.sum(0) / runs
        error = np.sqrt(((samples - mean) ** 2).sum(0) / (runs - 1) / runs)
        half_width = t_bound(runs - 1, confidence) * error
    return mean, mean - half_width, mean + half_width


@cache
def t_bound(freedom: int, confidence: float) -> float:
    """The t within ± which a Student variable lies with this probability.

    Importing SciPy's would add a third to a short command. With t = √ν tan θ, the probability is
    in proportion to the integral of cos^(ν−1) up to θ, which has a finite series and is concave,
    so Newton's method climbs to the root.
    """
    if freedom < 1:
        return math.nan
    powers = np.arange(freedom % 2, freedom + 1, 2)
    factors = np.cumprod(np.append(1.0, (powers[1:] - 1) / powers[1:]))
    share, theta = (2 / math.pi if freedom % 2 else 1.0), 0.0
    for _ in range(60):
        cos = math.cos(theta)
        series = math.sin(theta) * (factors[:-1] @ cos ** powers[:-1]) + theta * (freedom % 2)
        slope = freedom * factors[-1] * cos ** (freedom - 1)
        if (step := (confidence / share - series) / slope) <= 1e-15 * theta:
            break
        theta += step
    return math.sqrt(freedom) * math.tan(theta)


def bootstrap_interval(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, and the ends of its percentile bootstrap interval, the same on every call.

    A resample is held as each run's count in it. `scipy.stats.bootstrap` gives the same numbers,
    but copies every curve for every resample.
    """
    runs, random = len(samples), np.random.default_rng(0)
    with np.errstate(all="ignore"):
        means = [
            resampled_counts(random, runs, 100) @ samples / runs for _ in range(RESAMPLES // 100)
        ]
        low, high = percentile_interval(np.concatenate(means))
        return samples.mean(0), low, high


def resampled_counts(random: "np.random.Generator", runs: int, resamples: int) -> Floats:
    """[resamples, runs]: how often each run is drawn."""
    drawn = random.integers(runs, size=(resamples, runs)) + runs * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def percentile_interval(resampled: Floats) -> Floats:
    return np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)


def tolerance_interval(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, and two sorted runs that hold `COVERAGE` of all possible runs between them."""
    trimmed, ordered = tolerance_trim(len(samples)), np.sort(samples, 0)
    mean = samples.mean(0)
    low, high = np.where(np.isnan(mean), np.nan, ordered[[trimmed, -1 - trimmed]])
    return mean, low, high


def tolerance_trim(runs: int) -> int:
    """How many runs a tolerance interval can leave out at each end."""
    from scipy.special import bdtr

    def holds(runs: int, trimmed: int) -> bool:
        between = runs - 2 * trimmed - 2
        return between >= 0 and bool(bdtr(between, runs, COVERAGE) >= CONFIDENCE)

    if not holds(runs, 0):
        needed = next(more for more in count(runs) if holds(more, 0))
        raise InputError(
            f"a tolerance band that holds {COVERAGE:.0%} of runs with {CONFIDENCE:.0%} confidence "
            f"takes at least {needed} runs, not {runs}; add runs, or use the band `runs`"
        )
    return next(trimmed for trimmed in count() if not holds(runs, trimmed + 1))
