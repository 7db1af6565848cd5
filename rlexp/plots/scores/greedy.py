"""The greedy policy's score at the snapshots and at the end."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rlexp.analysis.greedy import greedy_scores, is_evaluated
from rlexp.analysis.summary import Summary
from rlexp.core.budget import Count
from rlexp.plots.options import Options, Plot
from rlexp.plots.scores import axes as shared
from rlexp.plots.scores import bands
from rlexp.plots.scores.groups import Group, groups
from rlexp.plots.style import Sheet, add_note, new_figure, room
from rlexp.plots.text import sentences
from rlexp.results.from_record import has_actor
from rlexp.results.records import Record
from rlexp.results.stored import Stored

MOST_TICKS = 7


def greedy(stored: Stored, options: Options) -> Iterator[Plot]:
    for whole in groups(stored):
        group = whole.having(lambda summary: is_evaluated(stored, summary.record))
        if group.summaries:
            shown, choice = group.at_most(shared.MOST_LINES)
            note = sentences(bands.describe(shown, options.band), choice, group.unfinished())
            caption = (
                f"The {_played(group)} policy, played without learning ({group.title}). {note}"
            )
            yield Plot(group.name("greedy"), caption, partial(_draw, group, shown, options, note))


def _played(group: Group) -> str:
    """A policy-gradient agent plays its own policy, which is not greedy."""
    own = any(has_actor(summary.record) for summary in group.summaries)
    return "learned" if own else "greedy"


def _moments(record: Record) -> list[Count]:
    return [*map(Count.parse, record.settings["snapshots"]), record.budget]


def _draw(group: Group, shown: list[Summary], options: Options, note: str) -> Sheet:
    """Snapshots may be in either unit, and are often decades apart, so they are spaced evenly."""
    figure, (axes,) = new_figure(title=f"The {_played(group)} policy: {group.title}")
    moments = sorted(
        {moment for summary in shown for moment in _moments(summary.record)},
        key=lambda moment: (moment == group.first.budget, moment.unit != "steps", moment.number),
    )
    keys, spreads = [], []
    styles = group.palette.lines(summary.record for summary in shown)
    for place, (summary, style) in enumerate(zip(shown, styles, strict=True)):
        columns = greedy_scores(group.stored, summary.record).T
        scores = dict(zip(map(moments.index, _moments(summary.record)), columns, strict=True))
        aside = 0.04 * (place - (len(shown) - 1) / 2)  # so that the bars do not hide each other
        x, samples = zip(*((at + aside, scores[at]) for at in sorted(scores)), strict=True)
        style["marker"] = group.palette.marker(summary.record)
        spreads.append(bands.draw_bars(axes, x, samples, options.band, **style))
        keys.append(shared.key(group.label(summary), **style))
    means, *edges = np.concatenate(spreads, 1)
    shared.scale_scores(axes, means, np.concatenate(edges), group.column)
    ticks = range(
        len(moments) - 1, -1, -1 - (len(moments) - 1) // min(MOST_TICKS, room(axes) // 9 + 1)
    )
    axes.set_xticks(ticks, [f"{moments[at].number:,}\n{moments[at].unit}" for at in ticks])
    axes.set(xlim=(-0.5, len(moments) - 0.5), xlabel="After learning for")
    axes.set_ylabel(group.axis_label(_played(group)))
    axes.grid(axis="y")
    shared.add_legend(figure, keys)
    gaps = "A point is left out where a run has no score." * bool(np.isnan(means).any())
    add_note(figure, sentences(note, gaps))
    return figure
