"""The score against a swept number, with a line for each value of a second key."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlexp.analysis.summary import By, Summary
from rlexp.core.arrays import Floats
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import axes as shared
from rlexp.plots.scores import bands, sweeps
from rlexp.plots.scores.groups import groups, sentences
from rlexp.plots.scores.sweeps import Sweep
from rlexp.plots.style import ORDERED, add_note, literal, thinned
from rlexp.results.stored import Stored

FEW_LINES = 6  # that share a panel, however many keys tell them apart


def sensitivity(stored: Stored, options: Options) -> Iterator[Plot]:
    for group in groups(stored):
        if sweep := Sweep.of(group):
            for by, period in shared.PERIODS.items():
                caption = (
                    f"{shared.METRICS[group.first.metric]} over the {period}, against {sweep.x} "
                    f"({group.title}). {bands.describe(group.summaries, options.band)}"
                )
                name = group.name("sensitivity", "final" * (by == "final"))
                yield Plot(name, caption, partial(_draw, sweep, by, options.band))


def _draw(sweep: Sweep, by: By, band: str) -> Figure:
    group = sweep.group
    few = len(sweeps.split(group.summaries, sweep.others)) <= FEW_LINES
    line_keys = sweep.in_order(sweep.others if few else sweep.others[:1])
    styles, fewer_lines = _line_styles(sweep, line_keys)
    shown = [summary for summary in group.summaries if summary.record.title(line_keys) in styles]
    panel_keys = sweep.in_order(set(sweep.others) - set(line_keys))
    panels, fewer_panels = sweeps.panels(shown, panel_keys, by)
    figure, grid = sweeps.panel_figure(group.title, list(panels), sharey=True)

    scores = np.array([s.scores[by].mean() for panel in panels.values() for s in panel])
    limits = sweeps.score_limits(scores, group.first.maximize)
    spreads, marks = [], set()
    for axes, panel in zip(grid, panels.values(), strict=True):
        lines = sweeps.split(panel, line_keys)
        spreads += [_draw_line(axes, sweep.x, lines[n], by, band, limits, styles[n]) for n in lines]
        marks |= _mark_missing(axes, sweep.x, lines, by, limits, styles)
        _scale_x(axes, sweep.x, panel, room=70 if len(grid) == 1 else 44)
        axes.grid()
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(f"{shared.METRICS[group.first.metric]}, {shared.PERIODS[by]}")

    means, *edges = np.concatenate(spreads, 1)
    _scale_y(grid[0], means.clip(*limits), np.concatenate(edges).clip(*limits), group.first.metric)
    grid[0].set_ylim(*np.clip(grid[0].get_ylim(), *limits))  # so that a marked point is not seen
    keys = [shared.key(title, **style) for title, style in styles.items()]
    keys += [shared.key(name, **_mark(name, group.first.maximize)) for name in sorted(marks)]
    shared.add_legend(figure, keys)
    note = bands.describe(group.summaries, band)
    add_note(figure, sentences(note, fewer_lines, fewer_panels, group.unfinished()))
    return figure


def _line_styles(sweep: Sweep, keys: list[str]) -> tuple[dict[str, dict[str, Any]], str]:
    """By each line's title, and a sentence if some are left out. Ordered lines shade in order."""
    records = sweep.group.records
    if ordered := len(keys) == 1 and sweeps.is_quantity(records, keys[0]):
        records = sorted(records, key=lambda r: (r.cell(keys[0]) is None, r.cell(keys[0])))
    titles = list(dict.fromkeys(record.title(keys) for record in records))
    count = min(len(titles), shared.MOST_LINES)
    styles = {}
    for place, title in enumerate(thinned(titles, count)):
        style = shared.line_style(place)
        if ordered and count > 3:
            style = {"color": colormaps[ORDERED](0.9 * place / (count - 1))}
        styles[title] = style | {"marker": shared.MARKERS[place], "markersize": 3.5}
    return styles, f"Shown: {count} of {len(titles):,} lines." * (count < len(titles))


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


def _scale_y(axes: Axes, means: Floats, edges: Floats, metric: str) -> None:
    """A very wide interval runs off the panel, so that it does not flatten the lines."""
    if len(scored := means[np.isfinite(means)]):
        margin = max(np.ptp(scored) / 2, abs(scored).max() / 5)
        edges = edges.clip(scored.min() - margin, scored.max() + margin)
    shared.scale_scores(axes, means, edges, metric)


def _scale_x(axes: Axes, x: str, panel: list[Summary], room: int) -> None:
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
    kept = sweeps.spaced_ticks(places, labels, room)
    axes.set_xticks(values[kept], [literal(labels[tick]) for tick in kept])
    axes.minorticks_off()


def _widest_gap(places: Floats) -> float:
    return float(np.diff(places).max() / np.ptp(places))
