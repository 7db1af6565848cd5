"""Exact levels, such as the least possible error, as lines to read the curves against."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rlexp.analysis.step_sizes import ALPHA
from rlexp.plots.scores.axes import key
from rlexp.plots.scores.groups import Group
from rlexp.plots.style import look
from rlexp.results.records import Record
from rlexp.solutions.reference_levels import reference_levels

MOST_OF_A_NAME = 3  # levels; of more, only the lowest is drawn
DASHES = ((5, 2), (1, 1.5), (6, 2, 1, 2), (2.5, 2.5), (10, 2), (6, 2, 1, 2, 1, 2))


def exact_levels(group: Group, records: list[Record]) -> dict[float, str]:
    """From the highest, each once, with all of its names."""
    owners: dict[str, dict[float, list[Record]]] = {}
    for record in records:
        for name, level in reference_levels(group.stored, record).items():
            known = (at for levels in owners.values() for at in levels)
            level = next((at for at in known if math.isclose(at, level, rel_tol=1e-4)), level)
            owners.setdefault(name, {}).setdefault(level, []).append(record)

    titles: dict[float, list[str]] = {}
    for name, levels in owners.items():
        for level, whose in _told_apart(group, levels).items():
            titles.setdefault(level, []).append(f"{name} ({whose})" if whose else name)
    return {at: "; ".join(titles[at]) for at in sorted(list(titles)[: len(DASHES)], reverse=True)}


def _told_apart(group: Group, levels: dict[float, list[Record]]) -> dict[float, str]:
    """Which configurations each level belongs to. Step sizes move no level, and are omitted."""
    if len(levels) == 1:
        return dict.fromkeys(levels, "")
    if len(levels) > MOST_OF_A_NAME:
        return {min(levels): f"the lowest of {len(levels)}"}
    words = {}
    for level, owners in levels.items():
        keys = [k for k in group.keys if k != ALPHA and len({r.shown(k) for r in owners}) == 1]
        words[level] = owners[0].title(keys) if keys else ""
    return words


def draw_levels(axes: Axes, levels: dict[float, str]) -> tuple[list[Line2D], list[str]]:
    """The legend's entries, and a sentence for each level that the axis cannot hold."""
    keys: list[Line2D] = []
    beyond = []
    low, high = axes.get_ylim()
    for level, name in levels.items():
        if low <= level <= high or (axes.get_yscale() == "linear" and look().ylim == (None, None)):
            style: dict[str, Any] = {"color": "black", "lw": 0.9, "dashes": DASHES[len(keys)]}
            axes.axhline(level, **style)
            keys.append(key(f"{name}: {level:.4g}", **style))
        else:
            first = name.partition("; ")[0]
            beyond.append(f"{first[0].upper()}{first[1:]} is {level:.4g}, which is off the axis.")
    return keys, beyond
