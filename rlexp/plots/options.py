"""What a kind of figure is given, and what it gives back. Nothing here imports matplotlib."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

from rlexp.analysis.across import Pick, check_pick
from rlexp.core.errors import InputError
from rlexp.plots.look import Look, one_of
from rlexp.results.stored import Stored
from rlexp.spec.spelling import suggestion

if TYPE_CHECKING:
    from rlexp.plots.style import Sheet

BANDS = ("t", "bootstrap", "tolerance", "runs", "none")


@dataclass(frozen=True)
class Options(Look):
    metric: str | None = None  # the column to score; by default the spec's
    band: str = "t"  # what surrounds a mean
    smooth: int = 1  # rows in a curve's moving average
    x: str | None = None  # `episodes` or `steps`; by default the budget's unit
    dims: tuple[int, int] = (0, 1)  # of the state, for a value surface
    run: int = 0  # whose values are drawn
    pick: Pick = "each"  # across tasks: a setting for each task, or one for all

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("band", self.band, BANDS)
        check_pick(self.pick)
        if self.x not in (None, "episodes", "steps"):
            raise InputError(f"x is episodes or steps, not {self.x!r}")
        if not _is_count(self.smooth) or self.smooth < 1:
            raise InputError(f"smooth is a number of rows, at least 1, not {self.smooth!r}")
        if not _is_count(self.run):
            raise InputError(f"run is a run's number, from 0, not {self.run!r}")
        dims = tuple(self.dims) if isinstance(self.dims, tuple | list) else ()
        if len(dims) != 2 or not all(map(_is_count, dims)) or dims[0] == dims[1]:
            raise InputError(f"dims is two different dimensions, such as 0,1, not {self.dims!r}")
        object.__setattr__(self, "dims", dims)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        known = [item.name for item in fields(cls)]
        if unknown := [name for name in keywords if name not in known]:
            raise InputError(f"there is no option {unknown[0]}; {suggestion(unknown[0], known)}")
        return cls(**keywords)


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn.

    An animation also has `frames`, which updates the drawn figure and yields once for each frame.
    """

    name: str  # a file's stem; see `stem`
    caption: str  # plain text
    draw: Callable[[], "Sheet"]
    frames: Callable[[Any], Iterable[Any]] | None = None


Kind = Callable[[Stored, Options], Iterator[Plot]]  # yields nothing where it does not fit


def stem(*words: str) -> str:
    """A file's stem that is safe on any system, whatever the words hold."""
    safe = (re.sub(r"[^a-z0-9._-]+", "_", word.lower()).strip("._-") for word in words)
    return "-".join(filter(None, safe))[:120]
