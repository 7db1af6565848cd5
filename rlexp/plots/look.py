"""The options that every kind of figure takes. Nothing here imports matplotlib."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import Any

from rlexp.core.errors import InputError
from rlexp.spec import spelling

SCALES = ("linear", "log", "symlog")
OUTSIDE = {"right": "center right", "below": "lower center", "above": "upper center"}
CORNERS = ("upper left", "upper right", "lower left", "lower right")
INSIDE = ("best", *CORNERS, "upper center", "lower center", "center left", "center right")
INCHES = 1, 40  # the least and most that a side may be

Limits = tuple[float | None, float | None]  # None leaves that end to the data


@dataclass(frozen=True)
class Look:
    """Pairs may be given as on the command line: `xlim="0,100"`, `size="3.3x2.4"`."""

    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    xlim: Limits = (None, None)
    ylim: Limits = (None, None)
    yscale: str | None = None
    legend: str | None = None  # its place, or `none`
    note: bool | None = None  # whether the small print goes under the figure
    size: tuple[float, float] | None = None  # in inches, with all that is around the axes
    style: str | PathLike[str] | None = None
    ax: Any = None  # the caller's own axes, one for each panel

    def __post_init__(self) -> None:
        legend = {"true": None, "false": "none", "off": "none"}.get(
            word := re.sub("[-_]", " ", str(self.legend).lower()), word
        )
        cleaned = {
            "xlim": _limits("xlim", self.xlim),
            "ylim": _limits("ylim", self.ylim),
            "size": None if self.size is None else _size(self.size),
            "legend": None if self.legend is None else legend,
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)
        one_of("legend", self.legend or "none", ("none", *OUTSIDE, *INSIDE))
        one_of("yscale", self.yscale or "linear", SCALES)
        if self.size and self.ax is not None:
            raise InputError("`ax` has its size already; give `size` or `ax`")

    @property
    def is_for_one_figure(self) -> bool:
        """Whether it has words or limits, which would not suit every kind at once."""
        given = self.xlabel, self.ylabel, *self.xlim, *self.ylim, self.yscale
        return bool(self.title) or any(value is not None for value in given)


def one_of(name: str, value: Any, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} is one of {', '.join(choices)}, not {value!r}")


def _limits(name: str, given: Any) -> Limits:
    with suppress(ValueError, TypeError):
        low, high = _pair("," if given is None else given, "[,:]")
        if low is None or low != high:
            return low, high
    raise InputError(f"{name} is two different numbers, as in 0,500 or ,500; not {given!r}")


def _size(given: Any) -> tuple[float, float]:
    with suppress(ValueError, TypeError):
        width, height = _pair(given, "[xX×,]")
        if width and height and all(INCHES[0] <= side <= INCHES[1] for side in (width, height)):
            return width, height
    raise InputError(
        f"size is a width and a height of {INCHES[0]} to {INCHES[1]} inches, as in 3.3x2.4; "
        f"not {given!r}"
    )


def _pair(given: Any, separator: str) -> Limits:
    def number(end: Any) -> float | None:
        if end is None or not str(end).strip():
            return None
        value = spelling.number(end.strip(), {}) if isinstance(end, str) else float(end)
        if not math.isfinite(value):
            raise ValueError
        return value

    first, second = map(number, re.split(separator, given) if isinstance(given, str) else given)
    return first, second
