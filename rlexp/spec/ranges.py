"""Telling a sweep from a single value, and unfolding ranges."""

import math

from rlexp.core import limits
from rlexp.core.parts import Param
from rlexp.spec import spelling
from rlexp.spec.hints import members, nesting
from rlexp.spec.spelling import Variables
from rlexp.spec.tree import Fault, Node

DIGITS, SHOWN_DIGITS = 12, 4


def swept_values(node: Node, declared: Param, variables: Variables) -> list[Node] | None:
    """The values that are swept, or None if the node is a single value."""
    depth, first = 0, node
    while isinstance(first.value, list):
        if not first.value:
            if declared.default == [] and first is node:
                return None
            raise Fault(first, "the list is empty; give at least one value")
        depth, first = depth + 1, first.value[0]
    if depth > nesting(declared.type):
        return [value for item in node.value for value in _unfolded(item, declared, variables)]
    return _unfolded(node, declared, variables) if _is_range(node, declared) else None


def _is_range(node: Node, declared: Param) -> bool:
    return isinstance(node.value, dict) and members(declared.type)[0] in (int, float)


def _unfolded(node: Node, declared: Param, variables: Variables) -> list[Node]:
    if _is_range(node, declared):
        return spread(node, variables, whole=members(declared.type)[0] is int)
    return [node]


def spread(node: Node, variables: Variables, whole: bool) -> list[Node]:
    """The values of a range, spelled as its ends are."""
    keys = {spelling.word(key): item.value for key, item in node.value.items()}
    scale = spelling.word(keys.pop("scale", "linear"))
    if keys.keys() != {"from", "to", "num"} or scale not in ("linear", "log"):
        raise Fault(node, "write a range as {from: 2^-7, to: 2^-2, num: 6, scale: log or linear}")
    ends = keys["from"], keys["to"]
    first, denominator = spelling.split_denominator(str(keys["from"]))
    last, last_denominator = spelling.split_denominator(str(keys["to"]))
    if denominator and denominator == last_denominator:
        ends = first, last
    else:
        denominator = ""
    try:
        count = spelling.whole_number(keys["num"], variables)
        low, high = (spelling.number(end, variables) for end in ends)
        points = _spaced(low, high, count, log=scale == "log")
    except ValueError as error:
        raise Fault(node, str(error)) from None
    if whole:
        return [Node(round(point), node.where) for point in points if math.isfinite(point)]

    def spelled(point: float, digits: int) -> str:
        return spelling.spelled_like(point, first, digits) + denominator

    return [Node(spelled(p, DIGITS), node.where, shown=spelled(p, SHOWN_DIGITS)) for p in points]


def _spaced(low: float, high: float, count: int, log: bool) -> list[float]:
    """In base 2 and in Python's own arithmetic, so that powers of two come out exact."""
    if not 2 <= count <= limits.CONFIGURATIONS:
        raise ValueError(f"a range has from 2 to {limits.CONFIGURATIONS:,} values")
    if not log:
        return [(low * (count - 1 - i) + high * i) / (count - 1) for i in range(count)]
    if min(low, high) <= 0:
        raise ValueError("both ends of a log range must be above 0")
    exponents = _spaced(math.log2(low), math.log2(high), count, log=False)
    return [2 ** min(exponent, 1023) for exponent in exponents]
