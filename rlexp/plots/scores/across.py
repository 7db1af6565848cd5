"""Methods across tasks: a panel for each task, and the aggregates of normalized scores."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rlexp.analysis import across_notes
from rlexp.analysis.across import Across, Method
from rlexp.analysis.notes import unfinished
from rlexp.analysis.summary import Estimate
from rlexp.plots.options import Options, Plot, stem
from rlexp.plots.palette import Palette
from rlexp.plots.scores import bands
from rlexp.plots.scores.axes import MOST_LINES, PERIODS, add_legend, key, name_rows
from rlexp.plots.scores.curves import Line, draw_curves
from rlexp.plots.scores.sweeps import MOST_PANELS, panel_figure
from rlexp.plots.style import GREY, Sheet, add_note, new_figure, room
from rlexp.plots.text import sentences, spoken
from rlexp.results.stored import Stored

NAMES = {"iqm": "IQM", "mean": "Mean", "median": "Median"}
THRESHOLDS = 201


def tasks(stored: Stored, options: Options) -> Iterator[Plot]:
    if across := Across.of(stored, "mean", options.pick):
        title = stored.titled(f"Learning curves on {len(across.tasks)} tasks")
        caption = f"{title}. {across_notes.picking(across)}"
        yield Plot("tasks", caption, partial(_draw_tasks, stored, across, options, title))


def _draw_tasks(stored: Stored, across: Across, options: Options, title: str) -> Sheet:
    shown, methods, fewer = across.tasks[:MOST_PANELS], across.methods, ""
    if len(methods) > MOST_LINES:
        best = (across.ranking or methods)[:MOST_LINES]
        fewer = f"Shown: {len(best)} of {len(methods):,} methods, those with the highest IQM."
        methods = [method for method in methods if method in best]
    shown = [task for task in shown if any(task in method.scored for method in methods)]
    styles = Palette.of(stored).lines(method.first for method in methods)
    figure, grid = panel_figure(title, [spoken(task.name) for task in shown])
    keys = {method.name: key(method.name, **s) for method, s in zip(methods, styles, strict=True)}
    notes: list[str] = []
    for axes, task in zip(grid, shown, strict=True):
        lines = [
            Line(method.scored[task], method.name, style)
            for method, style in zip(methods, styles, strict=True)
            if task in method.scored
        ]
        entries, reading = draw_curves(axes, stored, lines, options)
        keys |= {str(mark.get_label()): mark for mark in entries[len(lines) :]}
        notes += reading
    add_legend(figure, list(keys.values()), "below")
    runs = bands.describe([one for m in methods for one in m.scored.values()], options.band)
    panels = f"Shown: {len(shown)} of {len(across.tasks):,} tasks." * (shown != across.tasks)
    picking = across_notes.picking(across) * across.tuned
    add_note(
        figure, sentences(runs, picking, fewer, panels, *dict.fromkeys(notes), unfinished(stored))
    )
    return figure


def _plots(
    kind: str,
    what: str,
    draw: Callable[[Across, Palette, str], Sheet],
    fewest: int,
    stored: Stored,
    options: Options,
) -> Iterator[Plot]:
    """One for each of the two scores, if so many methods ran on every task."""

    def noted(across: Across, title: str, note: str) -> Sheet:
        figure = draw(across, Palette.of(stored), title)
        add_note(figure, note)
        return figure

    for by, period in PERIODS.items():
        across = Across.of(stored, by, options.pick)
        if across and len(across.ranking) >= fewest:
            title = stored.titled(f"{what} on {len(across.tasks)} tasks, {period}")
            count = len(across.ranking)
            note = sentences(
                across_notes.intervals(across),
                across_notes.normalization(across),
                across_notes.picking(across),
                f"Shown: the best {MOST_LINES} of {count:,} methods." * (count > MOST_LINES),
                across_notes.left_out(across),
                unfinished(stored),
            )
            name = stem(kind, "final" * (by == "final"))
            yield Plot(name, f"{title}. {note}", partial(noted, across, title, note))


def _draw_aggregates(across: Across, palette: Palette, title: str) -> Sheet:
    shown = across.ranking[:MOST_LINES]
    figure, grid = new_figure(1, 3, title=title, panel=(2.6, 1.7 + 0.3 * len(shown)), sharey=True)
    for axes, (aggregate, name) in zip(grid, NAMES.items(), strict=True):
        _draw_estimates(axes, [method.aggregates[aggregate] for method in shown], shown, palette)
        axes.set_title(name)
    grid[1].set_xlabel("Normalized score")
    name_rows(grid, [method.name for method in shown])
    return figure


def _draw_improvements(across: Across, palette: Palette, title: str) -> Sheet:
    shown = across.improvements[: MOST_LINES - 1]
    figure, (axes,) = new_figure(title=title, panel=(5.6, 1.9 + 0.3 * len(shown)))
    _draw_estimates(axes, [one.probability for one in shown], [one.first for one in shown], palette)
    axes.axvline(0.5, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xlabel("P(X > Y)")
    name_rows([axes], [f"{one.first.name} > {one.second.name}" for one in shown])
    return figure


def _draw_estimates(
    axes: Axes, estimates: Sequence[Estimate], methods: Sequence[Method], palette: Palette
) -> None:
    values, lows, highs = np.transpose(estimates)
    rows, colours = np.arange(len(values)), [palette.colour(method.first) for method in methods]
    axes.barh(
        rows, np.nan_to_num(highs - lows), 0.6, np.fmin(lows, values), color=colours, alpha=0.7
    )
    axes.vlines(values, rows - 0.3, rows + 0.3, color="black")
    axes.use_sticky_edges = False
    axes.locator_params("x", nbins=min(6, room(axes) // 8 + 1))
    axes.grid(True, axis="x")


def _draw_profiles(across: Across, palette: Palette, title: str) -> Sheet:
    shown = [method for method in across.methods if method in across.ranking[:MOST_LINES]]
    scores = np.concatenate([runs.scores for method in shown for runs in method.runs])
    ends = scores.min(), scores.max()
    thresholds = np.linspace(ends[0] - (np.ptp(scores) or 1) / 50, ends[1], THRESHOLDS)
    figure, (axes,) = new_figure(title=title)
    styles: list[dict[str, Any]] = palette.lines(method.first for method in shown)
    for method, style in zip(shown, styles, strict=True):
        share, low, high = method.profile(thresholds)
        axes.fill_between(thresholds, low, high, color=style["color"], alpha=0.2, linewidth=0)
        axes.plot(thresholds, share, **style)
    axes.set(xlabel="Normalized score τ", ylabel="Share of runs above τ", ylim=(-0.02, 1.02))
    axes.grid(True)
    add_legend(figure, [key(m.name, **style) for m, style in zip(shown, styles, strict=True)])
    return figure


aggregate = partial(_plots, "aggregate", "Aggregate scores", _draw_aggregates, 1)
profiles = partial(_plots, "profiles", "Performance profiles", _draw_profiles, 1)
improvement = partial(_plots, "improvement", "Probability of improvement", _draw_improvements, 2)
