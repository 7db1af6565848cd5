"""Ranges of numbers: the values of a sweep, or the bounds of a search."""

import math
from dataclasses import dataclass, replace
from typing import Self

from rlexp.core import limits
from rlexp.spec import spelling
from rlexp.spec.spelling import Variables
from rlexp.spec.tree import Fault, Node

DIGITS, SHOWN_DIGITS = 12, 4
FORM = "write a range as {from: 1/128, to: 1/4, num: 6, scale: log or linear}"


@dataclass(frozen=True)
class Range:
    """From `first` to `last`, times a `unit` that both ends share, such as `/8` or `*alpha`."""

    first: float
    last: float
    unit: str
    log: bool
    whole: bool
    example: str  # the first end as it was written
    where: str

    @classmethod
    def read(cls, node: Node, variables: Variables, whole: bool) -> tuple[Self, int | None]:
        """The range, and its `num` if it has one."""
        keys = {spelling.word(key): item.value for key, item in node.value.items()}
        scale = spelling.word(keys.pop("scale", "linear"))
        if keys.keys() - {"num"} != {"from", "to"} or scale not in ("linear", "log"):
            raise Fault(node, FORM)
        ends = keys["from"], keys["to"]
        try:
            count = spelling.whole_number(keys["num"], variables) if "num" in keys else None
            (first, unit), (last, other) = (spelling.split_unit(end, variables) for end in ends)
            if unit != other and "*" in (unit[:1], other[:1]):
                raise ValueError("if one end is a multiple of a key, the other must be too")
            if unit != other or (whole and not unit.startswith("*")):
                (first, last), unit = (spelling.number(end, variables) for end in ends), ""
        except ValueError as error:
            raise Fault(node, str(error)) from None
        if count is None and whole and not unit and (first % 1 or last % 1):
            raise Fault(node, "the ends must be whole numbers")
        if scale == "log" and min(first, last) <= 0:
            raise Fault(node, "both ends of a log range must be above 0")
        if count is None and first == last:
            raise Fault(node, "the ends of a range must differ")
        example, whole = str(ends[0]).strip(), whole and not unit
        return cls(first, last, unit, scale == "log", whole, example, node.where), count

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.first, self.last), max(self.first, self.last)

    def spread(self, count: int) -> list[Node]:
        if not 2 <= count <= limits.CONFIGURATIONS:
            raise ValueError(f"a range has from 2 to {limits.CONFIGURATIONS:,} values")
        points = [self._point(step, count - 1) for step in range(count)]
        return [self.node(point) for point in (_distinct(points) if self.whole else points)]

    def middle(self) -> Node:
        """It stands in for a range that is to be searched, while the spec is checked."""
        return replace(self.node(self._point(1, 2)), search=self)

    def node(self, point: float) -> Node:
        """A value, spelled as the ends are."""
        if self.whole:
            return Node(round(point), self.where)
        exact, shown = (
            spelling.spelled_like(point, self.example, digits) + self.unit
            for digits in (DIGITS, SHOWN_DIGITS)
        )
        is_fraction = self.example.startswith("1/") and not self.unit and 0 < point < 1
        if is_fraction and math.frexp(point)[0] == 0.5:
            shown = f"1/{1 / point:.0f}"
        return Node(exact, self.where, shown=shown)

    def exactly(self, point: float) -> Node:
        """A value that is shown with all of its digits."""
        text = str(round(point)) if self.whole else f"{point:.{DIGITS}g}{self.unit}"
        return Node(text, self.where, bare=True)

    def at(self, share: float) -> float:
        """The inverse of `share`, to as few digits as tell apart a few hundred places."""
        low, high = self.bounds
        if not 0 < share < 1:
            return low if share <= 0 else high
        point = self._point(share if self.first < self.last else 1 - share, 1)
        if self.whole:
            return round(point)
        width = point * math.log(high / low) if self.log else high - low
        return min(max(round(point, -math.floor(math.log10(width / 200))), low), high)

    def share(self, point: float) -> float:
        """How far a point is from the lower end to the upper, from 0 to 1."""
        low, high, at = map(math.log if self.log else float, (*self.bounds, point))
        return (at - low) / (high - low)

    def beyond(self, upward: bool) -> float:
        """A point just outside one end."""
        low, high = self.bounds
        end, sign = (high, 1) if upward else (low, -1)
        return end + sign * (1 if self.whole else (end if self.log else high - low) / 1000)

    def _point(self, step: float, steps: int) -> float:
        """In base 2 and in Python's own arithmetic, so that powers of two come out exact."""
        first, last = map(math.log2 if self.log else float, (self.first, self.last))
        point = (first * (steps - step) + last * step) / steps
        if not math.isfinite(point):
            raise ValueError("the range is too wide")
        return 2 ** min(point, 1023) if self.log else point


def _distinct(points: list[float]) -> list[float]:
    """Whole numbers. Where two would round to the same, the larger moves up."""
    numbers: list[float] = []
    for point in sorted(points):
        numbers.append(max(round(point), numbers[-1] + 1) if numbers else round(point))
    if numbers[-1] > round(max(points)):
        raise ValueError(f"the range does not hold {len(points):,} different whole numbers")
    return numbers if points[0] < points[-1] else numbers[::-1]


def range_values(node: Node, variables: Variables, whole: bool, may_search: bool) -> list[Node]:
    span, count = Range.read(node, variables, whole)
    if count is None and not may_search:
        raise Fault(node, FORM)
    try:
        return [span.middle()] if count is None else span.spread(count)
    except ValueError as error:
        raise Fault(node, str(error)) from None
