"""Laying a sweep out: which key goes along the x axis, which makes lines, and which panels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from rlexp.analysis.methods import is_quantity
from rlexp.analysis.step_sizes import ALPHA
from rlexp.analysis.summary import By, Summary, ranked
from rlexp.core.arrays import Floats
from rlexp.plots.scores.groups import Group
from rlexp.plots.style import PANEL, Sheet, panel_grid, room
from rlexp.plots.text import literal
from rlexp.results.records import Record

MOST_PANELS = 12


@dataclass(frozen=True)
class Sweep:
    group: Group
    x: str
    others: list[str]  # the quantities first, from the one with most values

    @classmethod
    def of(cls, group: Group) -> Self | None:
        """None unless some settings differ in one number alone."""
        records = group.records
        keys = sorted(
            (key for key in group.keys if len(levels(records, key)) != 1 or key == "label"),
            key=lambda key: (key == ALPHA, is_quantity(records, key), len(levels(records, key))),
            reverse=True,
        )
        for x in keys:
            others = [key for key in keys if key != x]
            lines = split(group.summaries, others).values()
            if is_quantity(records, x) and any(
                len(levels([summary.record for summary in line], x)) > 1 for line in lines
            ):
                return cls(group, x, others)
        return None

    def in_order(self, keys: Iterable[str]) -> list[str]:
        """As titles elsewhere have them. A key that only some methods take follows their name."""
        chosen, swept = set(keys), {self.x, *self.others}
        return [
            key
            for key in self.group.keys
            if key in chosen
            or (key not in swept and chosen & {"label", f"{key.partition('.')[0]}.name"})
        ]


def level(record: Record, key: str) -> Any:
    """A setting's place on an axis. `0.5/tilings` has one place, however many the tilings."""
    follows_tilings = "features.tilings" in record.swept and "/tilings" in record.shown(key)
    if key == ALPHA and follows_tilings:
        return float(f"{record.flat[key] * record.flat['features.tilings']:.12g}")
    return record.multiples[key].factor if key in record.multiples else record.cell(key)


def levels(records: Sequence[Record], key: str) -> dict[Any, str]:
    """A key's values, in order if they are numbers, each as it was written if that tells it."""
    found = {level(r, key): r.shown(key) for r in records if r.cell(key) is not None}
    if not is_quantity(records, key):
        return found
    distinct = len(set(found.values())) == len(found)
    return {value: found[value] if distinct else f"{value:.4g}" for value in sorted(found)}


def key_name(key: str) -> str:
    return "Step size (alpha)" if key == ALPHA else literal(key.rpartition(".")[2])


def split(summaries: Iterable[Summary], keys: Sequence[str]) -> dict[str, list[Summary]]:
    """The summaries under each title that the keys give."""
    parts: dict[str, list[Summary]] = {}
    for summary in summaries:
        parts.setdefault(summary.record.title(keys), []).append(summary)
    return parts


def panels(
    summaries: list[Summary], keys: Sequence[str], by: By
) -> tuple[dict[str, list[Summary]], str]:
    """The summaries under each panel's title, and a sentence if some panels are left out."""
    if not keys:
        return {"": summaries}, ""
    parts = split(summaries, keys)
    if len(parts) <= MOST_PANELS:
        return parts, ""
    best = list(split(ranked(summaries, by), keys))[:MOST_PANELS]
    note = f"Shown: the {MOST_PANELS} of {len(parts):,} panels with the best settings."
    return {title: part for title, part in parts.items() if title in best}, note


def panel_figure(title: str, titles: Sequence[str], **subplots: Any) -> tuple[Sheet, list[Axes]]:
    size = PANEL if len(titles) == 1 else (3.6, 3.6 if len(titles) <= 3 else 2.9)
    figure, grid = panel_grid(len(titles), size, title=title, **subplots)
    for axes, words in zip(grid, titles, strict=True):
        axes.set_title(literal(words, room(axes)))
    return figure, grid


def spaced_ticks(axes: Axes, places: Floats, labels: Sequence[str]) -> list[int]:
    """Which ticks to keep so that no labels touch."""
    at = (places - places[0]) / (np.ptp(places) or 1) * 0.9 * room(axes)
    kept = [0]
    for tick in range(1, len(places)):
        if at[tick] - at[kept[-1]] >= (len(labels[tick]) + len(labels[kept[-1]])) / 2 + 1:
            kept.append(tick)
    return kept


def score_limits(scores: Floats, maximize: bool) -> tuple[float, float]:
    """Where to end the scale, so that settings that blow up do not flatten all the others."""
    losses = (-1 if maximize else 1) * scores[np.isfinite(scores)]
    worst = math.inf
    if len(losses) > 3:
        best = losses.min()
        reach = max(3 * (np.quantile(losses, 0.5, method="lower") - best), abs(best) / 2)
        if reach and losses.max() > best + 3 * reach:
            worst = best + 1.5 * reach
    return (-worst, math.inf) if maximize else (-math.inf, worst)
