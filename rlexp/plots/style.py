"""Starting a figure in the style and at the size that were asked for.

A kind of figure draws its panels, and only names its title, legend and note. `finish` adds those.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from rlexp.core.errors import InputError
from rlexp.plots.look import Look

STYLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("styles/*.mplstyle"))}
SCREEN = matplotlib.rc_params_from_file(STYLES["screen"], use_default_template=False)
COLOURS: list[str] = SCREEN["axes.prop_cycle"].by_key()["color"]
PANEL: tuple[float, float] = tuple(SCREEN["figure.figsize"])  # inches
ORDERED = "viridis"  # the colour map for values that have an order
GREY = "#555555"  # for notes and reference lines
NO_LATEX = {"text.usetex": False}  # LaTeX would read users' labels as commands
LETTER = 0.56  # a character's mean width, as a share of the font's size
T = TypeVar("T")

LOOK: ContextVar[Look] = ContextVar("look")  # of the figure being drawn, like `rcParams`


class Sheet(Figure):
    """A figure that is saved in its own style, and that a notebook shows without pyplot."""

    heading = ""
    note = ""  # what must be known to read it
    keys: Sequence[Artist] = ()  # the legend's entries
    legend_place = "right"
    panels: Sequence[Axes] = ()
    styles: Sequence[Any] = ()

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with matplotlib.style.context(list(self.styles)):
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def look() -> Look:
    return LOOK.get(None) or Look()


@contextmanager
def styled(asked: Look) -> Iterator[None]:
    """A caller's own axes keep the caller's settings, unless a style is named."""
    styles = ["default", *style_sheets(asked)]
    if asked.ax is not None and not asked.style:
        styles = [{"axes.prop_cycle": SCREEN["axes.prop_cycle"]}]
    token = LOOK.set(asked)
    try:
        with matplotlib.style.context(styles):
            yield
    finally:
        LOOK.reset(token)


def style_sheets(asked: Look) -> list[Any]:
    name = str(asked.style or "screen")
    if name in matplotlib.style.library:
        return [SCREEN, name, NO_LATEX]
    try:
        path = STYLES.get(name) or Path(name).expanduser().absolute()
        sheet = matplotlib.rc_params_from_file(path, True, use_default_template=False)
    except OSError:
        raise InputError(
            f"style is {', '.join(STYLES)} or an .mplstyle file, not {name!r}"
        ) from None
    except (ValueError, KeyError) as error:
        raise InputError(f"{name} is not a matplotlib style: {error}") from None
    return [SCREEN, sheet, NO_LATEX]


def is_small() -> bool:
    """Whether the style is for a column of a paper, where room is short."""
    return bool(rcParams["figure.figsize"][0] < 0.8 * PANEL[0])


def points(size: str) -> float:
    """The font size under a key of `rcParams`, which may hold a word such as `small`."""
    return FontProperties(size=rcParams[size]).get_size_in_points()  # type: ignore[index]


def characters(inches: float, size: str) -> int:
    """How many fit in a line."""
    return max(int(72 * inches / points(size) / LETTER), 8)


def room(axes: Axes) -> int:
    """How many characters of tick labels fit along the x axis."""
    return characters(axes.bbox.width / axes.figure.dpi, "xtick.labelsize")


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
    count: int | None = None,
    **subplots: Any,
) -> tuple[Sheet, list[Axes]]:
    """A figure and the first `count` of its axes, row by row. `title` is plain text.

    `panel` is the size of each in the screen style. Other keywords go to `Figure.subplots`.
    """
    count = count or rows * columns
    if look().ax is not None and "subplot_kw" not in subplots:
        figure, axes = Sheet(), _given_axes(count)
        figure.heading = title
    else:
        figure = blank_figure(panel[0] * columns, panel[1] * rows, title)
        axes = list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)
        for spare in axes[count:]:
            spare.remove()
    figure.panels = axes[:count]
    return figure, axes[:count]


def panel_grid(
    count: int, panel: tuple[float, float], widest: int = 3, **keywords: Any
) -> tuple[Sheet, list[Axes]]:
    """So many panels, in rows that are as even as can be. Keywords go to `new_figure`."""
    rows = -(-count // widest)
    return new_figure(rows, -(-count // rows), panel=panel, count=count, **keywords)


def blank_figure(width: float, height: float, title: str = "") -> Sheet:
    """A figure without axes, of so many inches in the screen style."""
    if look().ax is not None:
        raise InputError("this kind of figure lays out axes of its own, so it takes no `ax`")
    scaled = np.multiply((width, height), rcParams["figure.figsize"]) / PANEL
    figure = Sheet(figsize=look().size or tuple(scaled.round(2)), layout="constrained")
    figure.heading, figure.styles = title, style_sheets(look())
    return figure


def add_note(figure: Sheet, text: str) -> None:
    """Plain text in small print, under the figure."""
    figure.note = text


def _given_axes(count: int) -> list[Axes]:
    given = list(np.ravel(np.array(look().ax, object)))
    if not all(isinstance(axes, Axes) for axes in given):
        raise InputError("`ax` is matplotlib's Axes, or a list of them")
    if len(given) != count:
        raise InputError(f"`ax` needs an Axes for each of this figure's {count} panels")
    return given
