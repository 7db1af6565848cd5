"""The score over a grid of two swept numbers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from rlexp.analysis.methods import is_quantity
from rlexp.analysis.summary import Summary, ranked
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import bands, sweeps
from rlexp.plots.scores.axes import DIVERGED, PERIODS
from rlexp.plots.scores.groups import groups
from rlexp.plots.scores.sweeps import Sweep
from rlexp.plots.style import ORDERED, Sheet, add_note, characters, points, room
from rlexp.plots.text import folded, literal, sentences
from rlexp.results.stored import Stored

MOST_ROWS = 14  # with a label, or with numbers in their cells


def heatmap(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored):
        sweep = Sweep.of(group)
        if sweep and sweep.others and is_quantity(group.records, y := sweep.others[0]):
            cells = [s for s in group.summaries if None not in map(s.record.cell, (sweep.x, y))]
            if len(sweeps.levels([summary.record for summary in cells], y)) > 1:
                caption = (
                    f"{group.column.label} over the whole run, for each {sweep.x} and "
                    f"{y} ({group.title}). {bands.describe(cells, 'none')}"
                )
                yield Plot(group.name("heatmap"), caption, partial(_draw, sweep, cells))


def _draw(sweep: Sweep, cells: list[Summary]) -> Sheet:
    group, maximize = sweep.group, sweep.group.first.maximize
    panels, fewer = sweeps.panels(cells, sweep.in_order(sweep.others[1:]), "mean")
    figure, grid = sweeps.panel_figure(f"Score of each setting: {group.title}", list(panels))

    scores = np.array([s.scores["mean"].mean() for panel in panels.values() for s in panel])
    finite, limits = scores[np.isfinite(scores)], sweeps.score_limits(scores, maximize)
    norm = Normalize()
    norm.autoscale(finite.clip(*limits) if len(finite) else [0, 1])
    colours = ScalarMappable(norm, ORDERED if maximize else f"{ORDERED}_r")
    beyond = "neither" if np.isinf(limits).all() else "min" if maximize else "max"
    label = group.axis_label(PERIODS["mean"])
    label = folded(label, characters(grid[0].bbox.height / grid[0].figure.dpi, "axes.labelsize"))
    grid[0].figure.colorbar(colours, ax=grid, label=label, extend=beyond, pad=0.02, aspect=25)
    for axes, panel in zip(grid, panels.values(), strict=True):
        _draw_panel(axes, sweep, panel, colours)

    marks = "Brighter is better; the best is boxed."
    marks += " A cross marks divergence." * any(summary.diverged for summary in cells)
    add_note(figure, sentences(bands.describe(cells, "none"), marks, fewer, group.unfinished()))
    return figure


def _draw_panel(axes: Axes, sweep: Sweep, panel: list[Summary], colours: ScalarMappable) -> None:
    x, y = sweep.x, sweep.others[0]
    columns, rows = (sweeps.levels([summary.record for summary in panel], key) for key in (x, y))
    table = np.full((len(rows), len(columns)), np.nan)
    numbered = len(rows) <= MOST_ROWS and 5 * len(columns) <= room(axes)
    size = 0.85 * points("xtick.labelsize")
    best, crosses = ranked(panel, "mean")[0], []
    for summary in panel:
        column = list(columns).index(sweeps.level(summary.record, x))
        row = list(rows).index(sweeps.level(summary.record, y))
        table[row, column] = score = summary.scores["mean"].mean()
        if summary.diverged:
            crosses.append((column, row))
        elif numbered and np.isfinite(score):
            ink = "black" if sum(colours.to_rgba(score)[:3]) > 1.35 else "white"
            text = f"{score:.0f}" if 100 <= abs(score) < 1e5 else f"{score:.3g}"
            text = text if len(text) <= 6 else f"{score:.0e}"
            axes.text(column, row, text, ha="center", va="center", size=size, color=ink)
        if summary is best and np.isfinite(score):
            box = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2 + [[column], [row]]
            axes.plot(*box, color="black", clip_on=False)
    edges = (np.arange(len(ticks) + 1) - 0.5 for ticks in (columns, rows))
    axes.pcolormesh(*edges, colours.to_rgba(table))
    if crosses:
        axes.plot(*np.transpose(crosses), color="black", **DIVERGED)

    across, up = ([literal(text) for text in ticks.values()] for ticks in (columns, rows))
    kept = sweeps.spaced_ticks(axes, np.arange(len(across), dtype=float), across)
    if len(kept) < len(across) <= MOST_ROWS:  # slanted, every column has its label
        axes.set_xticks(range(len(across)), across, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(kept, [across[tick] for tick in kept])
    every = 1 + (len(up) - 1) // MOST_ROWS
    axes.set_yticks(range(0, len(up), every), up[::every])
    axes.set(xlabel=sweeps.key_name(x), ylabel=sweeps.key_name(y))
    axes.set(xlim=(-0.5, len(across) - 0.5), ylim=(-0.5, len(up) - 0.5))
