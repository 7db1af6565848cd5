"""The labels, scales, line styles and legends that the figures of scores share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rlexp.analysis.summary import By
from rlexp.core.arrays import Floats
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.plots.style import GREY, Sheet, characters, is_small, look
from rlexp.plots.text import literal, with_symbols

MOST_LINES = 10
WIDE = 15  # a ratio between values that calls for a log axis
PERIODS: dict[By, str] = {"mean": "whole run", "final": "last tenth"}
DIVERGED: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 6, "markeredgewidth": 1.6}


def key(label: str, color: Any = GREY, **style: Any) -> Line2D:
    """An entry for `add_legend`."""
    return Line2D([], [], label=_name(label, 42), color=color, **style)


def _name(label: str, width: int) -> str:
    return literal(with_symbols(label) if is_small() else label, width)


def add_legend(figure: Sheet, keys: Sequence[Line2D], place: str = "right") -> None:
    """`place` is where it goes unless the user or the style has a better one."""
    figure.keys, figure.legend_place = keys, place


def name_rows(panels: Sequence[Axes], labels: Sequence[str]) -> None:
    """From the top down, beside the first panel."""
    width = characters(sum(axes.bbox.width / axes.figure.dpi for axes in panels), "ytick.labelsize")
    for axes in panels:
        axes.set_yticks(range(len(labels)), [_name(label, max(width // 3, 16)) for label in labels])
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.tick_params(labelleft=axes is panels[0])


def scale_scores(
    axes: Axes, means: Floats, around: Floats, column: Column, along: str = "y"
) -> None:
    """Fit an axis to the means and what is around them.

    Unless `yscale` says otherwise, it is logarithmic where the means span a wide range and either
    the column asks for that or they are negative rewards. A total over each episode that asks for
    it, such as its steps, always gets it.
    """
    asked, limits = look().yscale if along == "y" else None, getattr(look(), f"{along}lim")
    means, around = means[np.isfinite(means)], around[np.isfinite(around)]
    axis, sizes = getattr(axes, f"{along}axis"), abs(means[means != 0])
    if not len(means):
        axis.set_ticks([])
        return
    low, high = (float(extreme(np.append(means, around))) for extreme in (np.min, np.max))
    sign = 1 if means.max() > 0 else -1
    can_log = len(sizes) and (sign * means).min() >= 0
    can_log = can_log and all(end is None or sign * end > 0 for end in limits)
    if asked == "log" and not can_log:
        raise InputError("a log axis takes scores and limits of one sign; use the yscale symlog")
    stays_negative = np.count_nonzero(around >= 0) <= len(around) / 20  # or a band fills the axis
    suits = can_log and (column.log_scale if sign > 0 else column.maximize and stays_negative)
    always = column.log_scale and column.aggregate == "sum"
    log = asked == "log" if asked else suits and (always or sizes.max() > WIDE * sizes.min())
    set_scale = getattr(axes, f"set_{along}scale")
    if log and sign > 0:
        set_scale("log")
        low = max(low, sizes.min() / 2)  # an interval may reach below zero
    elif log:
        set_scale("symlog", linthresh=min([sizes.min(), *map(abs, filter(None, limits))]) / 10)
        high = min(high, -sizes.min() / 2)
    elif asked == "symlog":
        set_scale("symlog")
    if low < high:
        scale = axis.get_transform()
        ends = scale.transform(np.array([low, high]))
        ends += np.ptp(ends) * np.array([-0.05, 0.05])
        axes.set(**{f"{along}lim": scale.inverted().transform(ends)})
    if limits != (None, None):
        axes.set(**{f"{along}lim": limits})
    if log:
        low, high = limits[0] or low, limits[1] or high
        _plain_log_ticks(axis, abs(math.log10(high / low)), sign)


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
