"""Intervals across runs. Samples have one run in each row."""

import numpy as np

from rlexp.core.arrays import Floats

CONFIDENCE = 0.95


def t_interval(samples: Floats, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
    """The mean, and the two ends of its Student t interval; those are NaN with a single run."""
    from scipy.special import stdtrit  # scipy.stats takes several times as long to import

    runs = len(samples)
    with np.errstate(all="ignore"):
        mean = samples.sum(0) / runs
        error = np.sqrt(((samples - mean) ** 2).sum(0) / (runs - 1) / runs)
        half_width = stdtrit(runs - 1, (1 + confidence) / 2) * error
    return mean, mean - half_width, mean + half_width
