"""The weights over time, from the snapshots."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rlexp.agents.base import WEIGHTS
from rlexp.core.arrays import Floats
from rlexp.core.budget import Unit
from rlexp.engine.runs import snapshots_of
from rlexp.plots.options import Options
from rlexp.plots.style import Sheet, panel_grid
from rlexp.plots.values.learned import Gallery, Learned, drawable
from rlexp.plots.values.panels import distinct_colours, entitle

MOST_LINES = 10
MOST_IN_CONTROL = 64  # with more, a control agent's weights say little one by one
EXPLOSION = 1e4  # growth beyond which the axis is logarithmic


class History(NamedTuple):
    unit: Unit
    times: list[int]
    weights: Floats  # [times, D]


def history(learned: Learned) -> History:
    """The drawn run from its first weights on, in the unit that most snapshots have."""
    config, run = learned.config, learned.run
    units = [moment.unit for moment in config.snapshots]
    unit = max([config.budget.unit, *units], key=units.count)
    arrays = learned.arrays(run)
    moments = dict(zip(config.snapshots, arrays.get(snapshots_of(WEIGHTS), ()), strict=True))
    if not learned.diverged(run):
        moments[config.budget] = arrays[WEIGHTS]
    known = {0: learned.first_arrays[WEIGHTS]} | {
        moment.number: weights
        for moment, weights in moments.items()
        if moment.unit == unit and drawable(weights) is not None
    }
    return History(unit, list(known), np.array(list(known.values())))


def _draw(shown: list[Learned], options: Options) -> Sheet:
    figure, axes = panel_grid(len(shown), (5.6, 3.6) if len(shown) == 1 else (4.3, 3.0))
    for panel, learned in zip(axes, shown, strict=True):
        _lines(panel, learned)
    return figure


def _lines(axes: Axes, learned: Learned) -> None:
    unit, times, weights = history(learned)
    drawn = np.sort(np.argsort(-np.ptp(weights, axis=0), kind="stable")[:MOST_LINES])
    size = max(abs(weights[0]).max(), 1.0)
    alike: dict[bytes, list[int]] = {}  # lines that would hide each other share a label
    for index in drawn:
        alike.setdefault(np.char.mod("%.6g", weights[:, index]).tobytes(), []).append(int(index))
    marker = "." if len(times) < 12 else ""
    colours = dict(zip(drawn, distinct_colours(len(drawn)), strict=True))
    for first, *others in alike.values():
        label = _label([first, *others])
        axes.plot(times, weights[:, first], color=colours[first], marker=marker, label=label)
    if abs(weights).max() > EXPLOSION * size:
        axes.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(size)))
    count = weights.shape[1]
    entitle(
        axes,
        learned.title,
        f"the {MOST_LINES} of {count:,} weights that moved most" if count > MOST_LINES else "",
        f"diverged after {unit[:-1]} {times[-1]:,}" if learned.diverged(learned.run) else "",
    )
    axes.set(xlabel=unit, ylabel="weight")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    axes.grid(axis="y")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.2, labelspacing=0.25)


def _label(indices: list[int]) -> str:
    names = [f"$w_{{{index + 1}}}$" for index in indices]
    in_a_row = len(indices) > 2 and indices[-1] - indices[0] == len(indices) - 1
    return f"{names[0]} to {names[-1]}" if in_a_row else ", ".join(names)


def _fits(learned: Learned) -> bool:
    if len(learned.record.settings["snapshots"]) < 2 or WEIGHTS not in learned.first_arrays:
        return False
    return learned.record.predicts or learned.first_arrays[WEIGHTS].size <= MOST_IN_CONTROL


weights = Gallery(
    "weights", "Weights", "the weights of run {run} at its snapshots.", _fits, _draw, most=6
)
