"""What goes around the panels of any figure: the user's labels and limits, title, legend, note."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from rlexp.core.errors import InputError
from rlexp.plots.look import OUTSIDE, Look
from rlexp.plots.style import GREY, Sheet, characters, is_small, points
from rlexp.plots.text import folded, literal

MATHEMATICS = re.compile(r"\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)")  # as in Markdown: not "$5 or $6"
MARGIN = 0.04  # inches
SPARE = 0.18  # of a figure's height, that a legend takes before the figure grows
LEAST_ROOM = 0.25  # of its height and width, for the axes and their labels


def finish(sheet: Sheet, look: Look) -> Figure:
    """The sheet itself or, with `ax`, the figure that holds those axes."""
    panels = list(sheet.panels) or [a for a in sheet.axes if a.get_label() != "<colorbar>"]
    for along in "xy":
        _set_axis(panels, along, look)
    if look.legend == "none":
        sheet.keys = ()
        for legend in filter(None, map(Axes.get_legend, panels)):
            legend.remove()
    if look.ax is not None:
        return _finish_given_axes(sheet, panels, look)

    place: Any = look.legend or ("below" if look.size or is_small() else sheet.legend_place)
    margins = dict.fromkeys(OUTSIDE, 0.0)  # in inches
    if sheet.keys and place in OUTSIDE:
        margins[place] = _legend_outside(sheet, place, grow=not look.size)
    elif sheet.keys:
        panels[0].legend(handles=sheet.keys, loc=place)
    _frame(sheet, look, margins)
    _fold_labels(sheet, panels)
    return sheet


def shows_note(look: Look) -> bool:
    """In a paper, the note belongs in the caption."""
    return not is_small() if look.note is None else look.note


def _set_axis(panels: list[Axes], along: str, look: Look) -> None:
    label, limits = getattr(look, f"{along}label"), getattr(look, f"{along}lim")
    every = [getattr(axes, f"{along}axis") for axes in panels]
    if label is not None:
        for axis in [axis for axis in every if axis.get_label_text()] or every:
            axis.set_label_text(_typed(label))
    for axes, axis in zip(panels, every, strict=True):
        # `scale_scores` has seen to scores already, and draws negative ones on a `symlog` axis.
        if (
            along == "y"
            and look.yscale
            and (look.yscale == "linear") != (axis.get_scale() == "linear")
        ):
            if look.yscale == "log" and axes.dataLim.y1 <= 0:
                raise InputError("these values are not positive; use the yscale symlog")
            axes.set_yscale(look.yscale)
            axes.autoscale(axis="y")
        if ends := [end for end in limits if end is not None]:
            if axis.get_scale() == "log" and min(ends) <= 0:
                raise InputError(f"the {along} axis is logarithmic, so {along}lim must be positive")
            axes.set(**{f"{along}lim": limits})


def _typed(text: str, width: int | None = None) -> str:
    """An option's text, in which `$\\alpha$` is mathematics if matplotlib can read it."""
    text = str(text)
    if MATHEMATICS.search(text) and "$" not in MATHEMATICS.sub("", text):
        with suppress(ValueError):
            MathTextParser("path").parse(text)
            return text
    return literal(text, width)


def _title(sheet: Sheet, look: Look, inches: float) -> str:
    width = characters(inches, "figure.titlesize")
    return literal(sheet.heading, width) if look.title is None else _typed(look.title, width)


def _finish_given_axes(sheet: Sheet, panels: list[Axes], look: Look) -> Figure:
    """The rest of the figure is the caller's, so nothing goes outside these axes' margins."""
    first = panels[0]
    if look.title is not None or not first.get_title():
        first.set_title(_title(sheet, look, first.bbox.width / first.figure.dpi))
    beside: dict[str | None, dict[str, Any]] = {
        "right": {"loc": "center left", "bbox_to_anchor": (1, 0.5)},
        "below": {"loc": "upper center", "bbox_to_anchor": (0.5, -0.2)},
        "above": {"loc": "lower center", "bbox_to_anchor": (0.5, 1.1)},
    }
    if sheet.keys:
        place = beside.get(look.legend, {"loc": look.legend or "best"})
        panels[-(look.legend == "right")].legend(handles=sheet.keys, **place)
    figure = first.get_figure(root=True)
    assert figure
    return figure


def _legend_outside(sheet: Sheet, place: str, grow: bool) -> float:
    """In as many columns as fit. Returns the inches that it takes from that side."""
    width, height = sheet.get_size_inches()
    loc: Any = OUTSIDE[place]
    for columns in range(1 if place == "right" else len(sheet.keys), 0, -1):
        sheet.legends.clear()
        legend = sheet.legend(handles=sheet.keys, loc=loc, ncols=columns, borderaxespad=0)
        across, up = np.divide(legend.get_window_extent().size, sheet.dpi)
        if across <= width - MARGIN:
            break
    if grow and place == "right":
        sheet.set_size_inches(width + across, max(height, up + 1.2))
    elif grow:
        sheet.set_size_inches(width, height + max(up - SPARE * height, 0))
    return float(across + 2 * MARGIN if place == "right" else up)


def _frame(sheet: Sheet, look: Look, legend_margins: dict[str, float]) -> None:
    """The title and the note get strips of their own, with the legend inside those.

    Left to itself, constrained layout would lay a legend over either.
    """
    width, height = sheet.get_size_inches()
    edge = MARGIN / height

    def strip(text: Text) -> float:
        text.set_in_layout(False)
        return float(text.get_window_extent().height / sheet.bbox.height + 2 * edge)

    top = bottom = 0.0
    if title := _title(sheet, look, width):
        top = strip(sheet.suptitle(title, y=1 - edge))
    if sheet.note and shows_note(look):
        note = literal(sheet.note, characters(1.05 * width, "legend.fontsize"), most_lines=None)
        size = points("legend.fontsize")
        bottom = strip(sheet.supxlabel(note, x=0.01, y=edge, ha="left", size=size, color=GREY))
    for legend in sheet.legends:
        legend.set_bbox_to_anchor((0, bottom, 1 - MARGIN / width, 1 - bottom - top))
    bottom, top = bottom + legend_margins["below"] / height, top + legend_margins["above"] / height
    across, up = 1 - legend_margins["right"] / width, 1 - bottom - top
    if min(across, up) < LEAST_ROOM:
        raise InputError(
            f"at {width:g}x{height:g} inches the legend and text leave no room for the axes; "
            "give a larger size, show less with `where`, or turn off the legend or the note"
        )
    sheet.set_layout_engine("constrained", rect=(0, bottom, across, up))


def _fold_labels(sheet: Sheet, panels: list[Axes]) -> None:
    """A label that is longer than its axis would be cut off, or run into the next one."""
    for axes in panels:
        sides = np.multiply(axes.bbox.size, (1.15, 1)) / sheet.dpi
        for label, inches in zip((axes.xaxis.label, axes.yaxis.label), sides, strict=True):
            label.set_text(folded(label.get_text(), characters(inches, "axes.labelsize")))
