"""Curves over the course of learning: of the metric, or of any other column."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rlexp.analysis.curves import Curve, curve
from rlexp.analysis.metrics import metric_of, with_metric
from rlexp.analysis.notes import growing_norm
from rlexp.analysis.summary import Summary, summarize
from rlexp.core.arrays import Floats
from rlexp.core.columns import AVERAGE_REWARD, ERRORS, RETURN, REWARD, WEIGHT_NORM
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import bands
from rlexp.plots.scores.axes import (
    DIVERGED,
    MOST_LINES,
    add_legend,
    key,
    scale_scores,
)
from rlexp.plots.scores.groups import Group, groups
from rlexp.plots.scores.levels import draw_levels, exact_levels
from rlexp.plots.style import Sheet, add_note, new_figure, room
from rlexp.plots.text import literal, sentences
from rlexp.results.stored import Stored

USUAL = {"steps", *(column.name for column in (RETURN, REWARD, AVERAGE_REWARD, *ERRORS))}
NEGLIGIBLE = 1e-8  # of a curve's start; below it, an error runs off the axis
ROOMY = 1e4  # curves that span this ratio stay readable beside one that explodes


def curves(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored, overlaid=MOST_LINES):
        yield _plot(group.name("curves"), "Learning curves", group, options)


def average_reward(stored: Stored, options: Options) -> Iterator[Plot]:
    return _column("average_reward", AVERAGE_REWARD.name, stored, options)


def weight_norm(stored: Stored, options: Options) -> Iterator[Plot]:
    return _column("weight_norm", WEIGHT_NORM.name, stored, options)


def logged(stored: Stored, options: Options) -> Iterator[Plot]:
    """The columns that an agent or an environment added."""
    added = (c.name for r in stored.records for c in r.columns if c.scored and c.name != r.metric)
    for name in dict.fromkeys(name for name in added if name not in USUAL):
        yield from _column(f"curves-{name}", name, stored, options)


def weights_grow(stored: Stored) -> bool:
    return any(one.diverged or growing_norm(stored, one.record) for one in summarize(stored))


def _column(kind: str, name: str, stored: Stored, options: Options) -> Iterator[Plot]:
    """It shows the settings that do best by the metric, whatever this column's direction."""

    def is_filled(summary: Summary) -> bool:
        runs = stored.run_infos(summary.record).values()
        scores = [run.scores[name][0] for run in runs if name in run.scores]
        overflowed = summary.diverged and name == WEIGHT_NORM.name
        return bool(scores and (overflowed or not np.isnan(scores).all()))

    for whole in groups(stored, overlaid=MOST_LINES):
        if (group := whole.having(is_filled)).summaries:
            title = metric_of(with_metric(group.first, name)).label
            yield _plot(group.name(kind), title, group, options, name)


def _plot(name: str, what: str, group: Group, options: Options, column: str | None = None) -> Plot:
    shown, choice = group.at_most(MOST_LINES)
    if column:
        shown = [replace(one, record=with_metric(one.record, column)) for one in shown]
    title = f"{what}: {group.title}"
    note = sentences(bands.describe(shown, options.band), choice, group.unfinished())
    return Plot(name, f"{title}. {note}", partial(_draw, group, shown, options, title, note))


def _draw(group: Group, shown: list[Summary], options: Options, title: str, note: str) -> Sheet:
    figure, (axes,) = new_figure(title=title)
    styles = group.palette.lines(summary.record for summary in shown)
    lines = [Line(one, group.label(one), style) for one, style in zip(shown, styles, strict=True)]
    levels = exact_levels(group, [summary.record for summary in shown])
    keys, reading = draw_curves(axes, group.stored, lines, options, list(levels))
    level_keys, beyond = draw_levels(axes, levels)
    add_legend(figure, keys + level_keys)
    add_note(figure, sentences(note, *reading, *beyond))
    return figure


class Line(NamedTuple):
    summary: Summary
    label: str
    style: dict[str, Any]


def draw_curves(
    axes: Axes,
    stored: Stored,
    lines: list[Line],
    options: Options,
    levels: Sequence[float] = (),
) -> tuple[list[Line2D], list[str]]:
    """One panel, with room for the levels. Returns the legend's entries, and notes on it."""
    column, keys, spreads, ends = metric_of(lines[0].summary.record), [], [], []
    notes: list[str] = []
    first, last = sorted((options.xlim[0] or 0, options.xlim[1] or math.inf))
    # A score that explodes runs off the axis, which is kept for those that can be compared.
    sparing = column.name != WEIGHT_NORM.name and not all(line.summary.diverged for line in lines)
    for summary, label, style in lines:
        runs = curve(stored, summary.record, column.name, options.x, options.smooth, (first, last))
        if summary.diverged and sparing:
            mean = runs.samples.mean(0)
            bands.draw_mean(axes, runs.x, mean, **style)
        else:
            spreads.append(bands.draw_band(axes, runs.x, runs.samples, options.band, **style))
            mean = spreads[-1][0]
        if summary.diverged and not (len(runs.x) and runs.x[-1] > last):
            ends.append((runs, mean, style["color"]))
        elif not len(runs.x):
            label += " (a run finished no episode)"
        notes += _reading(runs, options, runs.ragged and not summary.diverged)
        keys.append(key(label, **style))
    if ends:
        keys.append(key("the first run diverges", **DIVERGED))

    means, *edges = np.concatenate(spreads, 1)
    if len(means) and means.max() > ROOMY * means.min() > 0:
        means = np.concatenate([means, *(mean for _, mean, _ in ends)])
    around, least = np.concatenate([*edges, levels]), NEGLIGIBLE * means[:1].sum()
    scale_scores(axes, np.where((means > 0) & (means < least), least, means), around, column)
    for end in ends:
        _mark_end(axes, *end)
    axes.set(xlabel=literal(runs.axis.label or runs.axis.name), ylabel=literal(column.label))
    ticks = int(np.clip(room(axes) / (len(f"{axes.get_xlim()[1]:,.0f}") + 3), 2, 6))
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.grid(True)
    return keys, list(dict.fromkeys(notes))


def _reading(runs: Curve, options: Options, ragged: bool) -> Iterator[str]:
    """What must be known to read the curves."""
    if options.smooth > 1:
        rows = "episodes" if runs.episodic else "recorded rows"
        yield f"Moving average of {options.smooth:,} {rows}."
    if runs.stride > 1:
        yield f"One {'episode' if runs.episodic else 'row'} in {runs.stride:,} is drawn."
    if runs.episodic and runs.unit == "steps":
        yield "Each step carries the score of its episode."
    if options.x not in (None, runs.unit):
        yield f"These runs are recorded by {runs.unit} only."
    if ragged:
        yield "A curve stops where the first of its runs has no more finished episodes."


def _mark_end(axes: Axes, runs: Curve, mean: Floats, colour: str) -> None:
    """As near to the curve's last point as the axis allows; without one, at the top left."""
    (finite,) = np.isfinite(mean).nonzero()
    style: dict[str, Any] = DIVERGED | {"color": colour, "clip_on": False, "zorder": 4}
    if len(finite):
        height = np.median([mean[finite[-1]], *axes.get_ylim()])
        axes.plot(runs.x[finite[-1]], height, **style)
    else:
        axes.plot(0, 1, transform=axes.transAxes, **style)
