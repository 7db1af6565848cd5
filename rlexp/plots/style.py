"""One style for every figure. It is in force only while a figure is drawn or saved."""

import io
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart, without the faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
ORDERED = "viridis"  # the colour map for values that have an order
GREY = "#555555"  # for notes and reference lines
PANEL = (5.6, 3.6)  # inches
DPI = 150
T = TypeVar("T")

STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "figure.titlesize": 10.5,
    "figure.labelsize": 9,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "legend.frameon": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "image.cmap": ORDERED,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "rlexp",  # otherwise the ids are random
}


class NotebookFigure(Figure):
    """Shows itself in a notebook, which otherwise needs pyplot to have been used."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def styled() -> AbstractContextManager[None]:
    """`kinds.plots` puts this around each plot's `draw`."""
    return matplotlib.style.context(["default", STYLE])


def literal(text: str, width: int | None = None) -> str:
    """A user's text, such that matplotlib shows it as it is, in lines of `width` characters.

    Otherwise `$` would start mathematics, and a legend would skip a label that starts with `_`.
    """
    text = "".join(character if character.isprintable() else " " for character in text)
    if width:
        text = textwrap.fill(text, width, max_lines=5, placeholder="…", break_on_hyphens=False)
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + text.replace("$", r"\$")


def thinned(items: Sequence[T], most: int) -> list[T]:
    """Evenly, from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    title: str = "",
    panel: tuple[float, float] = PANEL,
    **subplots: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `panel` is the size of each; `title` is plain text.

    Other keywords, such as `sharey` or `subplot_kw`, go to `Figure.subplots`.
    """
    figure = blank_figure(panel[0] * columns, panel[1] * rows, title)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)


def panel_grid(
    count: int, panel: tuple[float, float], widest: int = 3, **keywords: Any
) -> tuple[Figure, list[Axes]]:
    """So many panels, in rows that are as even as can be. Keywords go to `new_figure`."""
    rows = -(-count // widest)
    figure, axes = new_figure(rows, -(-count // rows), panel=panel, **keywords)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def blank_figure(width: float, height: float, title: str = "") -> Figure:
    """A figure without axes, in inches."""
    figure = NotebookFigure(figsize=(width, height), dpi=DPI, layout="constrained")
    if title:
        figure.suptitle(literal(title, int(11 * width)))
    return figure


def add_note(figure: Figure, text: str) -> None:
    """Plain text in small print, under the figure."""
    width = int(16.5 * figure.get_figwidth())
    figure.supxlabel(literal(text, width), x=0.01, ha="left", fontsize=7.5, color=GREY)
