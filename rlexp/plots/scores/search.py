"""The score of each trial of `rlexp tune`, against each key that it searched."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from rlexp.analysis.metrics import metric_of
from rlexp.plots.options import Options, Plot, stem
from rlexp.plots.scores import axes as shared
from rlexp.plots.scores.sweeps import score_limits
from rlexp.plots.style import COLOURS, GREY, PANEL, Sheet, add_note, panel_grid
from rlexp.plots.text import literal, spoken
from rlexp.results.records import Record
from rlexp.results.searches import Axis, Search, read_searches
from rlexp.results.stored import Stored

NOTE = "Each point is a trial, and its other keys differ too. The best scores are biased by luck."
WINNER: dict[str, Any] = {"color": COLOURS[1], "marker": "*", "linestyle": "", "markersize": 11}
OFF_SCALE: dict[str, Any] = {"color": GREY, "linestyle": "", "markersize": 3.5, "alpha": 0.5}


def search(stored: Stored, options: Options) -> Iterator[Plot]:
    """Trials were scored by the spec's metric, whichever is asked for now."""
    records = {record.config: record for record in stored.unfiltered or stored.records}
    found = read_searches(stored)
    for one in found:
        record = records[one.config]
        task = spoken(record.shown("env.name"))
        title = f"Tuning {spoken(one.method)}" + f" on {task}" * (task not in spoken(one.method))
        name = stem("search", one.method * (len(found) > 1))
        yield Plot(name, f"{title}. {NOTE}", partial(_draw, one, record, title))


def _draw(found: Search, record: Record, title: str) -> Sheet:
    figure, panels = panel_grid(
        len(found.axes), (3.0, 3.4) if len(found.axes) > 1 else PANEL, title=title, sharey=True
    )
    points = np.array([trial.point for trial in found.trials])
    scores = np.array([trial.score for trial in found.trials], float)
    runs = np.array([trial.runs for trial in found.trials])
    low, high = score_limits(scores, record.maximize)
    pruned = np.array([trial.pruned for trial in found.trials])
    shown, failed = (low <= scores) & (scores <= high), np.isnan(scores) & ~pruned
    counts = np.unique(runs[shown])
    dots = [
        (f"{count:,} run{'s' * int(count > 1)}", shown & (runs == count), _dot(place, len(counts)))
        for place, count in enumerate(counts)
    ]
    dots.append(("winner", np.arange(len(runs)) == found.winner, WINNER))
    worst = [
        (
            "off the scale" + ", or pruned" * bool(pruned.any()),
            ~shown & ~failed,
            OFF_SCALE | {"marker": "^v"[record.maximize]},
        ),
        ("diverged, or no score", failed, shared.DIVERGED | {"color": GREY}),
    ]
    dots, worst = ([kind for kind in kinds if kind[1].any()] for kinds in (dots, worst))
    for axes, axis, values in zip(panels, found.axes, points.T, strict=True):
        for _, which, style in dots:
            axes.plot(values[which], scores[which], **style)
        for _, which, style in worst:
            edge = np.full(np.count_nonzero(which), float(not record.maximize))
            place = axes.get_xaxis_transform()
            axes.plot(values[which], edge, transform=place, clip_on=False, **style)
        _label(axes, axis)
    column = metric_of(record)
    shared.scale_scores(panels[0], scores[shown], scores[shown], column)
    panels[0].set_ylabel(literal(f"{column.label}, {shared.PERIODS[found.by]}"))
    keys = [shared.key(label, **style) for label, _, style in dots + worst]
    shared.add_legend(figure, keys)
    add_note(figure, NOTE)
    return figure


def _dot(place: int, count: int) -> dict[str, Any]:
    """The more runs a trial has, the more it stands out."""
    weight = (place + 1) / count
    style = {"color": COLOURS[0], "marker": "o", "linestyle": "", "markeredgewidth": 0}
    return style | {"markersize": 3 + 3 * weight, "alpha": 0.2 + 0.8 * weight**2}


def _label(axes: Axes, axis: Axis) -> None:
    axes.set_xlabel(literal(axis.name.partition(".")[2].replace("*", " × ").replace("/", " / ")))
    if axis.log:
        axes.set_xscale("log")
        steps = (1, 2, 5) if axis.high < 100 * axis.low else (1,)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.update_datalim([(axis.low, 0), (axis.high, 0)], updatey=False)
    axes.autoscale_view(scaley=False)
    axes.grid(axis="y")
