"""Testing differences between paired runs, many at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlexp.analysis.intervals import CONFIDENCE, t_interval
from rlexp.analysis.summary import Estimate
from rlexp.core.arrays import Floats

LEVEL = 1 - CONFIDENCE
POWER = 0.8
ROUNDING = 1e-11  # a difference below this share of the scores is rounding error


@dataclass(frozen=True)
class Difference:
    runs: int
    estimate: Estimate
    deviation: float  # of one pair's difference
    p: float  # two-sided; NaN if there is nothing to test

    @classmethod
    def between(cls, first: Floats, second: Floats) -> "Difference":
        """The paired t test of `first - second`."""
        from scipy.special import stdtr

        runs, differences = len(first), first - second
        estimate = Estimate(*map(float, t_interval(differences)))
        if runs < 2:
            return cls(runs, estimate, math.nan, math.nan)
        noise = ROUNDING * max(abs(first).max(), abs(second).max())
        deviation = float(differences.std(ddof=1))
        if deviation > noise:
            t = estimate.value / deviation * math.sqrt(runs)
            return cls(runs, estimate, deviation, float(2 * stdtr(runs - 1, -abs(t))))
        # Without variance, t would be certain after two runs. The sign test is not.
        value = estimate.value if abs(estimate.value) > noise else 0.0
        return cls(runs, Estimate(value, value, value), 0.0, 2.0 ** (1 - runs) if value else 1.0)

    @property
    def identical(self) -> bool:
        return self.deviation == 0 and self.estimate.value == 0

    def runs_needed(self, level: float) -> int | None:
        """For a test at `level` to have `POWER`, if the true difference is the one seen."""
        from scipy.special import ndtri

        if math.isnan(self.p) or self.estimate.value == 0:
            return None
        if self.deviation == 0:
            needed = 1 - math.log2(level)
        else:
            z = ndtri(1 - level / 2)
            normal = ((z + ndtri(POWER)) * self.deviation / self.estimate.value) ** 2
            needed = normal + z**2 / 2  # the last term pays for estimating the variance
        return max(math.ceil(needed), self.runs + 1)


def holm(p_values: Sequence[float], family: int) -> Floats:
    """Holm's adjusted p-values. Members of the family that are not given count as p = 1."""
    p = np.array(p_values, float)
    order = np.argsort(p)  # NaN goes last, and stays NaN
    p[order] = np.maximum.accumulate(p[order] * (family - np.arange(len(p))))
    return p.clip(max=1)
