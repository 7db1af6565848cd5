"""Curves over the course of learning: the score, the average reward and the weights' norm."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rlexp.analysis.curves import Curve, curve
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
from rlexp.plots.scores.levels import draw_levels, exact_levels
from rlexp.plots.style import add_note, new_figure
from rlexp.results.stored import Stored

NEGLIGIBLE = 1e-8  # of a curve's start; below it, an error runs off the axis
ROOMY = 1e4  # curves that span this ratio stay readable beside one that explodes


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
        runs = stored.run_infos(summary.record).values()
        scores = [run.scores[column][0] for run in runs if column in run.scores]
        if column == "average_reward" and "agent.gamma" in summary.record.flat:
            return not np.isnan(scores).all()  # a discounted agent leaves it empty
        return bool(scores)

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
    keys, spreads, ends, ragged = [], [], [], False
    # A score that explodes runs off the axis, which is kept for those that can be compared.
    sparing = column != "weight_norm" and not all(summary.diverged for summary in shown)
    for place, summary in enumerate(shown):
        runs = curve(group.stored, summary.record, column, options.x, options.smooth)
        style, label = line_style(place), group.label(summary)
        if summary.diverged and sparing:
            mean = runs.samples.mean(0)
            bands.draw_mean(axes, runs.x, mean, **style)
        else:
            spreads.append(bands.draw_band(axes, runs.x, runs.samples, options.band, **style))
            mean = spreads[-1][0]
        if summary.diverged:
            ends.append((runs, mean, style["color"]))
        elif not len(runs.x):
            label += " (a run finished no episode)"
        ragged |= runs.ragged and not summary.diverged
        keys.append(key(label, **style))
    if any(summary.diverged for summary in shown):
        keys.append(key("the first run diverges", **DIVERGED))

    means, *edges = np.concatenate(spreads, 1)
    if len(means) and means.max() > ROOMY * means.min() > 0:
        means = np.concatenate([means, *(mean for _, mean, _ in ends)])
    levels = exact_levels(group, [summary.record for summary in shown], column)
    around = np.concatenate([*edges, list(levels)])
    least = NEGLIGIBLE * means[:1].sum()
    scale_scores(axes, np.where((means > 0) & (means < least), least, means), around, column)
    for end in ends:
        _mark_end(axes, *end)
    level_keys, beyond = draw_levels(axes, levels)
    axes.set(xlabel=runs.unit.removesuffix("s").capitalize(), ylabel=METRICS[column])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.grid()
    add_legend(figure, keys + level_keys)
    add_note(figure, sentences(note, *_reading(runs, options, ragged), *beyond))
    return figure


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
        axes.plot(runs.x[finite[-1]], np.clip(mean[finite[-1]], *axes.get_ylim()), **style)
    else:
        axes.plot(0, 1, transform=axes.transAxes, **style)
