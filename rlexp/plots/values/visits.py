"""Exploration made visible: where the runs went, and how soon."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rlexp.analysis.intervals import t_interval
from rlexp.core.arrays import Array, Floats
from rlexp.plots.options import Options
from rlexp.plots.palette import Palette
from rlexp.plots.style import Sheet, blank_figure
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import entitle
from rlexp.plots.values.slices import Slice

MOMENTS = 150
MOST_RUNS = 200


def _draw(shown: list[Learned], options: Options) -> Sheet:
    rows = -(-len(shown) // 3)
    columns = -(-len(shown) // rows)
    figure = blank_figure(max(3.2 * columns + 0.8, 6.4), 2.7 * rows + 3.2)
    cells = figure.add_gridspec(rows + 1, columns)
    over_time = figure.add_subplot(cells[rows, :])
    means = []
    styles = Palette.of(shown[0].stored).lines(learned.record for learned in shown)
    for learned, style in zip(shown, styles, strict=True):
        runs = [learned.arrays(run) for run in learned.runs[:MOST_RUNS]]
        means.append(sum(run["visits"] for run in runs) / len(runs))
        _coverage(over_time, learned, runs, style, options.band != "none")
    over_time.set(xscale="log", xlabel="steps", ylabel="share of cells visited", ylim=(0, None))
    over_time.yaxis.set_major_formatter(PercentFormatter(1))
    over_time.grid()
    over_time.legend(loc="upper left")

    scale, images = LogNorm(), []
    for place, (learned, visits) in enumerate(zip(shown, means, strict=True)):
        axes = figure.add_subplot(cells[divmod(place, columns)])
        entitle(axes, learned.title, width=38)
        images += _map(axes, learned, np.asarray(visits), options, scale)
    if images:
        seen = np.concatenate([image.get_array().compressed() for image in images])
        scale.vmin, scale.vmax = seen.min(), max(seen.max(), 10 * seen.min())
        figure.colorbar(images[0], ax=[image.axes for image in images], label="visits per run")
    return figure


def _map(axes: Axes, learned: Learned, visits: Floats, options: Options, scale: Any) -> list[Any]:
    """A heat map's image, or nothing for the bars of a task with one dimension."""
    space = learned.env.space
    if visits.ndim == 1:
        low, high = space.bounds[0] if space.grid else learned.problem.features.box[0]
        axes.stairs(visits, np.linspace(low, high, len(visits) + 1), fill=True)
        axes.set(xlabel=literal(space.names[0]), ylabel="visits per run")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=bool(space.grid)))
        return []
    plane = Slice(learned, options.dims if space.grid else (0, 1))
    across, up = plane.dims
    totals = np.moveaxis(visits, (up, across), (0, 1)).sum(tuple(range(2, visits.ndim)))
    return [plane.heat_map(axes, np.where(totals > 0, totals, np.nan), norm=scale)]


def _coverage(
    axes: Axes, learned: Learned, runs: list[dict[str, Array]], style: dict[str, Any], band: bool
) -> None:
    """Up to the end of the shortest run, so that every point is a mean over them all."""
    steps = np.geomspace(1, max(min(run["visits"].sum() for run in runs), 1), MOMENTS).round()
    firsts = (np.sort(run["first_visit"][run["visits"] > 0]) for run in runs)
    shares = np.array([first.searchsorted(steps, "right") for first in firsts])
    mean, low, high = t_interval(shares / runs[0]["visits"].size)
    diverged = sum(map(learned.diverged, learned.runs))
    count = f"{len(runs)} run{'s' * (len(runs) > 1)}" + f", {diverged} diverged" * bool(diverged)
    axes.plot(steps, mean, label=literal(f"{learned.title} ({count})", 60), **style)
    if band and len(runs) > 1:
        axes.fill_between(steps, *np.clip([low, high], 0, 1), color=style["color"], alpha=0.2, lw=0)


visits = Gallery(
    "visits",
    "States visited",
    "the mean visits to each cell (white: never visited), and the share of cells visited so far, "
    "up to the end of the shortest run. Any bands are 95% t intervals. Some cells may be "
    "out of reach.",
    lambda learned: learned.record.settings["visits"],
    _draw,
    most=6,
)
