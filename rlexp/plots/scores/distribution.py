"""How the scores spread across runs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from rlexp.analysis.summary import Summary
from rlexp.core.arrays import Floats
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import bands
from rlexp.plots.scores.axes import MOST_LINES, PERIODS, name_rows, scale_scores
from rlexp.plots.scores.groups import Group, groups
from rlexp.plots.style import Sheet, add_note, new_figure, room
from rlexp.plots.text import sentences
from rlexp.results.stored import Stored

MARKS = "Each dot is a run; a box spans the quartiles, with a line at the median."


def distribution(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored, overlaid=MOST_LINES):
        if any(np.isfinite(summary.scores["mean"]).sum() > 1 for summary in group.summaries):
            shown, choice = group.at_most(MOST_LINES)
            unscored = any(np.isnan(summary.scores["mean"]).any() for summary in shown)
            boxless = "A setting has no box if some of its runs have no score." * unscored
            runs = f"{bands.count(shown).capitalize()}."
            note = sentences(runs, MARKS, boxless, choice, group.unfinished())
            caption = f"{group.column.label} of each run ({group.title}). {note}"
            yield Plot(group.name("distribution"), caption, partial(_draw, group, shown, note))


def _draw(group: Group, shown: list[Summary], note: str) -> Sheet:
    size = (3.9, 1.5 + 0.45 * len(shown))
    figure, grid = new_figure(
        1, 2, title=f"Scores of each run: {group.title}", panel=size, sharey=True
    )
    for axes, (by, period) in zip(grid, PERIODS.items(), strict=True):
        for place, summary in enumerate(shown):
            _draw_runs(axes, place, summary.scores[by], group.palette.colour(summary.record))
        scores = np.concatenate([summary.scores[by] for summary in shown])
        axes.locator_params("x", nbins=min(5, room(axes) // 9 + 1))
        scale_scores(axes, scores, scores, group.column, along="x")
        axes.set(title=period.capitalize(), xlabel=group.axis_label())
        axes.grid(axis="x")
    labels = [group.label(summary) for summary in shown]
    name_rows(grid, labels)
    add_note(figure, note)
    return figure


def _draw_runs(axes: Axes, place: int, scores: Floats, colour: Any) -> None:
    heights = place + np.random.default_rng(0).uniform(-0.22, 0.22, len(scores))
    opacity = float(np.clip(6 / np.sqrt(len(scores)), 0.1, 0.8))
    many = len(scores) > 1000
    axes.plot(
        scores,
        heights,
        ".",
        color=colour,
        alpha=opacity,
        markeredgewidth=0,
        markersize=1.5 * rcParams["lines.markersize"],
        rasterized=many,
    )
    if len(scores) > 1 and np.isfinite(scores).all():
        low, median, high = np.quantile(scores, [0.25, 0.5, 0.75])
        axes.barh(place, high - low, 0.62, low, fill=False, linewidth=0.8, zorder=3)
        axes.vlines(median, place - 0.31, place + 0.31, color="black", linewidth=1.4, zorder=3)
