"""What is drawn around a mean, and the words for it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rlexp.analysis import intervals
from rlexp.analysis.summary import Summary
from rlexp.core.arrays import Floats
from rlexp.results.stored import Stored

MOST_RUNS = 50  # that are drawn singly
INTERVALS = {
    "t": intervals.t_interval,
    "bootstrap": intervals.bootstrap_interval,
    "tolerance": intervals.tolerance_interval,
}
NAMES = {
    "t": f"{intervals.CONFIDENCE:.0%} t interval",
    "bootstrap": f"{intervals.CONFIDENCE:.0%} bootstrap interval",
    "tolerance": f"tolerance interval ({intervals.COVERAGE:.0%} of runs, "
    f"{intervals.CONFIDENCE:.0%} confidence)",
}


def check_band(stored: Stored, band: str) -> None:
    if band == "tolerance":
        for runs in sorted({len(stored.run_infos(record)) for record in stored.records} - {0}):
            intervals.tolerance_trim(runs)


def count(summaries: Sequence[Summary]) -> str:
    fewest, most = (extreme(summary.runs for summary in summaries) for extreme in (min, max))
    return f"{most:,} runs" if fewest == most else f"{fewest:,} to {most:,} runs"


def describe(summaries: Sequence[Summary], band: str) -> str:
    if (most := max(summary.runs for summary in summaries)) == 1:
        return "One run."
    mean = f"Mean of {count(summaries)}"
    if band == "runs":
        return f"{mean}, over {'each run' if most <= MOST_RUNS else f'the first {MOST_RUNS}'}."
    return f"{mean}, with a {NAMES[band]}." if band in NAMES else f"{mean}."


def spread(samples: Floats, band: str) -> Floats:
    """The mean, then the lowest and highest that is drawn around it; NaN where there is none."""
    samples = np.where(np.isfinite(samples), samples, np.nan)
    if len(samples) > 1 and band in INTERVALS:
        return np.array(INTERVALS[band](samples))
    mean, singles = samples.mean(0), _singles(samples, band)
    if len(singles):
        return np.array([mean, singles.min(0), singles.max(0)])
    return np.array([mean, mean * np.nan, mean * np.nan])


def draw_band(axes: Axes, x: ArrayLike, samples: Floats, band: str, **style: Any) -> Floats:
    """A mean curve in its band. Returns their `spread`."""
    drawn = mean, low, high = spread(samples, band)
    if len(singles := _singles(samples, band)):
        axes.plot(x, singles.T, color=style["color"], alpha=0.15, linewidth=0.5, zorder=1)
    elif np.isfinite(low).any():
        axes.fill_between(x, low, high, color=style["color"], alpha=0.2, linewidth=0)
    draw_mean(axes, x, mean, **style)
    return drawn


def draw_mean(axes: Axes, x: ArrayLike, mean: Floats, **style: Any) -> None:
    thin = len(mean) >= 300  # thick, jagged curves would hide each other
    width = rcParams["lines.linewidth"] * (0.7 if thin else 1)
    axes.plot(x, mean, marker="o" if len(mean) == 1 else "", linewidth=width, **style)


def draw_bars(
    axes: Axes,
    x: Sequence[float],
    samples: Sequence[Floats],
    band: str,
    limits: tuple[float, float] = (-np.inf, np.inf),
    **style: Any,
) -> Floats:
    """Joined means with their intervals, from each point's runs. Returns their `spread`.

    A mean beyond the `limits` has no interval, which would cut across the whole panel.
    """
    drawn = mean, low, high = np.transpose([spread(scores, band) for scores in samples])
    drawn[1:, mean != mean.clip(*limits)] = np.nan
    if band == "runs":
        singles = [_singles(scores, band) for scores in samples]
        at = np.repeat(x, [len(scores) for scores in singles])
        axes.plot(at, np.concatenate(singles), ".", color=style["color"], alpha=0.25, zorder=1)
    else:
        axes.vlines(x, low, high, color=style["color"], linewidth=0.9, alpha=0.7)
    axes.plot(x, mean, **style)
    return drawn


def _singles(samples: Floats, band: str) -> Floats:
    return samples[: MOST_RUNS if band == "runs" and len(samples) > 1 else 0]
