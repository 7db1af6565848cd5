"""The titles, legends and marks that several kinds of figure share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from rlexp.core.arrays import Floats, Ints
from rlexp.plots.style import COLOURS, GREY, Sheet
from rlexp.plots.text import literal

TIED = "#DDDDDD"
TIE = 1e-9  # relative: action values this close are equal but for rounding


def entitle(axes: Axes, *lines: str, width: int = 42) -> None:
    axes.set_title("\n".join(literal(line, width) for line in lines if line))


def leave_blank(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.annotate(reason, (0.5, 0.5), xycoords="axes fraction", ha="center", color=GREY)


def shared_legend(figure: Sheet, axes: Sequence[Axes]) -> None:
    """One entry for each label."""
    entries = {
        label: handle
        for one in axes
        for handle, label in zip(*one.get_legend_handles_labels(), strict=True)
    }
    figure.keys, figure.legend_place = list(entries.values()), "below"


def distinct_colours(count: int) -> list[Any]:
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def best_actions(q: Floats) -> Floats:
    """1 for each greedy action of q [A, ...], and 0 for the others."""
    best = q.max(0)
    greedy: Floats = (q >= best - TIE * abs(best)).astype(float)
    return greedy


def preferred(q: Floats) -> Ints:
    """The greedy action, or the number of actions where several tie."""
    return np.where(best_actions(q).sum(0) > 1, len(q), q.argmax(0))
