"""The labels, scales, line styles and legends that the figures of scores share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rlexp.analysis.summary import By
from rlexp.core.arrays import Floats
from rlexp.plots.style import COLOURS, GREY, literal

MOST_LINES = 10
WIDE = 15  # a ratio between values that calls for a log axis
EARNINGS = ("return", "reward", "average_reward")
METRICS = {
    "steps": "Steps per episode",
    "return": "Return per episode",
    "reward": "Reward per step",
    "average_reward": "Estimate of the average reward",
    "rmsve": "RMS value error (weighted)",
    "rms": "RMS error (unweighted)",
    "rmspbe": "RMS projected Bellman error",
    "weight_norm": "Norm of the weights",
}
PERIODS: dict[By, str] = {"mean": "whole run", "final": "last tenth"}
MARKERS = "osD^vP<>ph"
DIVERGED: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 6, "markeredgewidth": 1.6}


def line_style(place: int) -> dict[str, Any]:
    """Dashes take over from the last colour."""
    lap, colour = divmod(place, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": ("-", "--", ":")[lap % 3]}


def key(label: str, color: Any = GREY, **style: Any) -> Line2D:
    """An entry for `add_legend`."""
    return Line2D([], [], label=literal(label, 42), color=color, **style)


def add_legend(figure: Figure, keys: Sequence[Line2D]) -> None:
    """Beside the axes, where it hides nothing. The figure grows to make room."""
    longest = max(len(line) for entry in keys for line in str(entry.get_label()).split("\n"))
    lines = sum(str(entry.get_label()).count("\n") + 1.4 for entry in keys)
    width, height = figure.get_size_inches()
    figure.set_size_inches(width + 0.5 + 0.062 * longest, max(height, 1.2 + 0.125 * lines))
    figure.legend(handles=keys, loc="outside right center")


def scale_scores(axes: Axes, means: Floats, around: Floats, metric: str, along: str = "y") -> None:
    """Fit an axis to the means and what is around them.

    It is logarithmic for steps, and for costs and errors that span a wide range. Not so for
    positive earnings, where that would magnify the first stumbles and flatten the outcome.
    """
    means, around = means[np.isfinite(means)], around[np.isfinite(around)]
    axis, sizes = getattr(axes, f"{along}axis"), abs(means[means != 0])
    if not len(means):
        axis.set_ticks([])
        return
    low, high = (extreme([*means, *around]) for extreme in (min, max))
    costs = len(sizes) and (means.max() < 0 if metric in EARNINGS else means.min() >= 0)
    if costs and (metric == "steps" or sizes.max() > WIDE * sizes.min()):
        nearest, sign = sizes.min(), 1 if means.max() > 0 else -1
        if sign > 0:
            axes.set(**{f"{along}scale": "log"})
            low = max(low, nearest / 2)  # an interval may reach below zero
        else:
            getattr(axes, f"set_{along}scale")("symlog", linthresh=nearest / 10)
            high = min(high, -nearest / 2)
        _plain_log_ticks(axis, abs(math.log10(high / low)), sign)
    if low < high:
        scale = axis.get_transform()
        ends = scale.transform(np.array([low, high]))
        ends += np.ptp(ends) * np.array([-0.05, 0.05])
        axes.set(**{f"{along}lim": scale.inverted().transform(ends)})


def _plain_log_ticks(axis: Any, decades: float, sign: int) -> None:
    if decades > 3:
        return
    multiples = (1, 2, 5) if decades > 1 else (1, 1.5, 2, 3, 4, 5, 7)
    if decades < 0.5:
        axis.set_major_locator(ticker.AutoLocator())
    elif sign > 0:
        axis.set_major_locator(ticker.LogLocator(subs=multiples))
    else:
        axis.set_major_locator(ticker.SymmetricalLogLocator(axis.get_transform(), multiples))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,g}"))
    axis.set_minor_locator(ticker.NullLocator())
