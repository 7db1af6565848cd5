"""The score against a swept number, with a line for each value of a second key."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rlexp.analysis.methods import is_quantity
from rlexp.analysis.summary import By, Summary
from rlexp.core.arrays import Floats
from rlexp.core.columns import Column
from rlexp.plots.options import Options, Plot
from rlexp.plots.palette import MARKERS, in_order_of, shades
from rlexp.plots.scores import axes as shared
from rlexp.plots.scores import bands, sweeps
from rlexp.plots.scores.groups import groups
from rlexp.plots.scores.sweeps import Sweep
from rlexp.plots.style import Sheet, add_note, thinned
from rlexp.plots.text import literal, sentences
from rlexp.results.records import grouped
from rlexp.results.stored import Stored

FEW_LINES = 6  # that share a panel, however many keys tell them apart


def sensitivity(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored):
        if sweep := Sweep.of(group):
            for by, period in shared.PERIODS.items():
                caption = (
                    f"{group.column.label} over the {period}, against {sweep.x} "
                    f"({group.title}). {bands.describe(group.summaries, options.band)}"
                )
                name = group.name("sensitivity", "final" * (by == "final"))
                yield Plot(name, caption, partial(_draw, sweep, by, options.band))


def _draw(sweep: Sweep, by: By, band: str) -> Sheet:
    group = sweep.group
    few = len(sweeps.split(group.summaries, sweep.others)) <= FEW_LINES
    line_keys = sweep.in_order(sweep.others if few else sweep.others[:1])
    styles, fewer_lines = _line_styles(sweep, line_keys)
    shown = [summary for summary in group.summaries if summary.record.title(line_keys) in styles]
    panel_keys = sweep.in_order(set(sweep.others) - set(line_keys))
    panels, fewer_panels = sweeps.panels(shown, panel_keys, by)
    title = f"Sensitivity to {sweep.x.rpartition('.')[2]}: {group.title}"
    figure, grid = sweeps.panel_figure(title, list(panels), sharey=True)

    scores = np.array([s.scores[by].mean() for panel in panels.values() for s in panel])
    limits = sweeps.score_limits(scores, group.first.maximize)
    spreads, marks = [], set()
    for axes, panel in zip(grid, panels.values(), strict=True):
        lines = sweeps.split(panel, line_keys)
        spreads += [_draw_line(axes, sweep.x, lines[n], by, band, limits, styles[n]) for n in lines]
        marks |= _mark_missing(axes, sweep.x, lines, by, limits, styles)
        _scale_x(axes, sweep.x, panel)
        axes.grid(True)
        if (cell := axes.get_subplotspec()) is None or cell.is_first_col() or axes is grid[0]:
            axes.set_ylabel(group.axis_label(shared.PERIODS[by]))

    means, *edges = np.concatenate(spreads, 1)
    means, around = means.clip(*limits), np.concatenate(edges).clip(*limits)
    for axes in grid:
        _scale_y(axes, means, around, group.column)
        axes.set_ylim(*np.clip(axes.get_ylim(), *limits))  # so that a marked point is not seen
    keys = [shared.key(title, **style) for title, style in styles.items()]
    keys += [shared.key(name, **_mark(name, group.first.maximize)) for name in sorted(marks)]
    shared.add_legend(figure, keys)
    note = bands.describe(group.summaries, band)
    add_note(figure, sentences(note, fewer_lines, fewer_panels, group.unfinished()))
    return figure


def _line_styles(sweep: Sweep, keys: list[str]) -> tuple[dict[str, dict[str, Any]], str]:
    """By each line's title, and a sentence if some are left out.

    Lines that are methods have their colours. Any others are shaded, to keep them from looking so.
    """
    records, palette = sweep.group.records, sweep.group.palette
    if len(keys) == 1 and is_quantity(records, keys[0]):
        records = in_order_of(records, keys[0])
    every = grouped(records, lambda record: record.title(keys))
    lines = thinned(every, shared.MOST_LINES)
    firsts = [line[0] for line in lines]
    if len(lines) == 1 or all(len(set(map(palette.place, line))) == 1 for line in lines):
        looks = palette.lines(firsts)
    else:
        looks = [{"color": shade} for shade in shades(len(lines))]
    styles = {
        first.title(keys): style | {"marker": marker}
        for first, style, marker in zip(firsts, looks, MARKERS, strict=False)
    }
    return styles, f"Shown: {len(lines)} of {len(every):,} lines." * (len(lines) < len(every))


def _draw_line(
    axes: Axes,
    x: str,
    line: list[Summary],
    by: By,
    band: str,
    limits: tuple[float, float],
    style: dict[str, Any],
) -> Floats:
    """A setting that does not take the key, such as LSTD with step sizes, is a level line."""
    spreads = []
    for summary in line:
        if sweeps.level(summary.record, x) is None:
            spreads.append(bands.spread(summary.scores[by][:, None], band))
            mean, low, high = spreads[-1][:, 0]
            axes.axhline(mean, **style)
            axes.axhspan(low, high, color=style["color"], alpha=0.15, linewidth=0)
    points = sorted(
        (summary for summary in line if sweeps.level(summary.record, x) is not None),
        key=lambda summary: sweeps.level(summary.record, x),
    )
    if points:
        at = [sweeps.level(summary.record, x) for summary in points]
        spreads.append(
            bands.draw_bars(axes, at, [s.scores[by] for s in points], band, limits, **style)
        )
    return np.concatenate(spreads, 1)


def _mark(name: str, maximize: bool) -> dict[str, Any]:
    if name == "diverged":
        return shared.DIVERGED
    marker = "o" if name == "no score" else "v" if maximize else "^"
    return {"marker": marker, "linestyle": "", "markerfacecolor": "white", "markersize": 5}


def _mark_missing(
    axes: Axes,
    x: str,
    lines: dict[str, list[Summary]],
    by: By,
    limits: tuple[float, float],
    styles: dict[str, dict[str, Any]],
) -> set[str]:
    """Stack a mark on the worse edge for each setting that has no point. Returns their names."""
    stacked: Counter[float] = Counter()
    names = set()
    for title, line in lines.items():
        for summary in line:
            score, at = summary.scores[by].mean(), sweeps.level(summary.record, x)
            up = summary.record.maximize
            if at is None or limits[0] <= score <= limits[1]:
                continue
            name = "no score" if math.isnan(score) else "off the scale"
            name = "diverged" if summary.diverged else name
            inset = 0.02 + 0.035 * stacked[at]
            style: dict[str, Any] = _mark(name, up) | {"color": styles[title]["color"], "zorder": 4}
            axes.plot(at, inset if up else 1 - inset, transform=axes.get_xaxis_transform(), **style)
            stacked[at] += 1
            names.add(name)
    return names


def _scale_y(axes: Axes, means: Floats, edges: Floats, column: Column) -> None:
    """A very wide interval runs off the panel, so that it does not flatten the lines."""
    if len(scored := means[np.isfinite(means)]):
        margin = max(np.ptp(scored) / 2, abs(scored).max() / 5)
        edges = edges.clip(scored.min() - margin, scored.max() + margin)
    shared.scale_scores(axes, means, edges, column)


def _scale_x(axes: Axes, x: str, panel: list[Summary]) -> None:
    """Logarithmic if that spaces the values more evenly. Ticks are as the user wrote them."""
    axes.set_xlabel(sweeps.key_name(x))
    if not (ticks := sweeps.levels([summary.record for summary in panel], x)):
        axes.set_xticks([])
        return
    values, labels = np.array(list(ticks), float), list(ticks.values())
    log = len(values) > 2 and values[0] > 0 and _widest_gap(np.log(values)) < _widest_gap(values)
    places = np.log(values) if log else values
    ends = places[[0, -1]] + (np.ptp(places) or abs(places[0]) or 1) * np.array([-0.05, 0.05])
    axes.set(xscale="log" if log else "linear", xlim=np.exp(ends) if log else ends)
    kept = sweeps.spaced_ticks(axes, places, labels)
    axes.set_xticks(values[kept], [literal(labels[tick]) for tick in kept])
    axes.minorticks_off()


def _widest_gap(places: Floats) -> float:
    return float(np.diff(places).max() / np.ptp(places))
