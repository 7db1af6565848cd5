"""Curves over the course of learning: the score, the average reward and the weights' norm."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rlexp.analysis.curves import Curve, curve
from rlexp.analysis.floors import floors
from rlexp.analysis.notes import growing_norm
from rlexp.analysis.summary import Summary, summarize
from rlexp.core.arrays import Floats
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import bands
from rlexp.plots.scores.axes import (
    DIVERGED,
    METRICS,
    MOST_LINES,
    add_legend,
    key,
    line_style,
    scale_scores,
)
from rlexp.plots.scores.groups import Group, groups, sentences
from rlexp.plots.style import add_note, new_figure
from rlexp.results.records import Record
from rlexp.results.stored import Stored

REWARDS = {"reward", "average_reward"}
NEGLIGIBLE = 1e-8  # of a curve's start; below it, an error runs off the axis
MOST_LEVELS = 6
LEVEL_DASHES = ((5, 2), (1, 1.5), (6, 2, 1, 2), (2.5, 2.5), (10, 2), (6, 2, 1, 2, 1, 2))


def curves(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored, overlaid=MOST_LINES):
        yield _plot("curves", group, group.first.metric, options)


def average_reward(stored: Stored, options: Options) -> Iterator[Plot]:
    return _recorded("average_reward", stored, options)


def weight_norm(stored: Stored, options: Options) -> Iterator[Plot]:
    return _recorded("weight_norm", stored, options)


def weights_grow(stored: Stored) -> bool:
    return any(one.diverged or growing_norm(stored, one.record) for one in summarize(stored))


def _recorded(column: str, stored: Stored, options: Options) -> Iterator[Plot]:
    def has_column(summary: Summary) -> bool:
        runs = stored.receipts(summary.record).values()
        return any(not math.isnan(run.scores.get(column, [math.nan])[0]) for run in runs)

    for group in groups(stored, overlaid=MOST_LINES):
        if (fitting := group.having(has_column)).summaries:
            yield _plot(column, fitting, column, options)


def _plot(kind: str, group: Group, column: str, options: Options) -> Plot:
    shown, choice = group.at_most(MOST_LINES)
    note = sentences(bands.describe(shown, options.band), choice, group.unfinished())
    caption = f"{METRICS[column]} in the course of learning ({group.title}). {note}"
    return Plot(group.name(kind), caption, partial(_draw, group, shown, column, options, note))


def _draw(group: Group, shown: list[Summary], column: str, options: Options, note: str) -> Figure:
    figure, (axes,) = new_figure(title=group.title)
    keys, spreads, ragged = [], [], False
    for place, summary in enumerate(shown):
        runs = curve(group.stored, summary.record, column, options.x, options.smooth)
        style, label = line_style(place), group.label(summary)
        spreads.append(bands.draw_band(axes, runs.x, runs.samples, options.band, **style))
        if summary.diverged:
            _mark_end(axes, runs, spreads[-1][0], style["color"])
        elif not len(runs.x):
            label += " (a run finished no episode)"
        ragged |= runs.ragged and not summary.diverged
        keys.append(key(label, **style))
    if any(summary.diverged for summary in shown):
        keys.append(key("the first run diverges", **DIVERGED))

    means, *edges = np.concatenate(spreads, 1)
    levels = _levels(group, [summary.record for summary in shown], column)
    around = np.concatenate([*edges, list(levels)])
    least = NEGLIGIBLE * means[:1].sum()
    scale_scores(axes, np.where((means > 0) & (means < least), least, means), around, column)
    low, high = axes.get_ylim()
    within = [at for at in levels if axes.get_yscale() == "linear" or low <= at <= high]
    keys += [_draw_level(axes, place, at, levels[at]) for place, at in enumerate(within)]
    beyond = [f"Off the scale, at {at:.4g}: {levels[at]}." for at in levels if at not in within]
    axes.set(xlabel=runs.unit.removesuffix("s").capitalize(), ylabel=METRICS[column])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.grid()
    add_legend(figure, keys)
    add_note(figure, sentences(note, *_reading(runs, options, ragged), *beyond))
    return figure


def _reading(runs: Curve, options: Options, ragged: bool) -> Iterator[str]:
    """What must be known to read the curves."""
    if options.smooth > 1:
        rows = "episodes" if runs.episodic else "recorded rows"
        yield f"Moving average of {options.smooth:,} {rows}."
    if runs.episodic and runs.unit == "steps":
        yield "Each step carries the score of its episode."
    if options.x not in (None, runs.unit):
        yield f"These runs are recorded by {runs.unit} only."
    if ragged:
        yield "A curve stops where the first of its runs has no more finished episodes."


def _mark_end(axes: Axes, runs: Curve, mean: Floats, colour: str) -> None:
    """At the curve's last point or, if it has none, in the top left corner."""
    (finite,) = np.isfinite(mean).nonzero()
    style: dict[str, Any] = DIVERGED | {"color": colour, "clip_on": False, "zorder": 4}
    if len(finite):
        axes.plot(runs.x[finite[-1]], mean[finite[-1]], **style)
    else:
        axes.plot(0, 1, transform=axes.transAxes, **style)


def _levels(group: Group, records: list[Record], column: str) -> dict[float, str]:
    """The exact levels to compare with, each once, with their names."""
    if column != group.first.metric and not {column, group.first.metric} <= REWARDS:
        return {}
    owners: dict[float, dict[str, list[Record]]] = {}
    for record in records:
        for name, level in floors(group.stored, record).items():
            same = (known for known in owners if math.isclose(known, level, rel_tol=1e-4))
            level = next(same, level)
            owners.setdefault(level, {}).setdefault(name, []).append(record)

    def title(name: str, having: list[Record]) -> str:
        """A name that stands for several levels says whose this one is."""
        if sum(name in names for names in owners.values()) == 1:
            return name
        shared = [k for k in group.keys if len({record.shown(k) for record in having}) == 1]
        return f"{name} ({having[0].title(shared)})" if shared else name

    return {
        level: "; ".join(title(*named) for named in owners[level].items())
        for level in sorted(list(owners)[:MOST_LEVELS], reverse=True)
    }


def _draw_level(axes: Axes, place: int, level: float, name: str) -> Line2D:
    style: dict[str, Any] = {"color": "black", "linewidth": 0.9, "dashes": LEVEL_DASHES[place]}
    axes.axhline(level, **style)
    return key(f"{name}: {level:.4g}", **style)
