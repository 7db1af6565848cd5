"""One key's values: reading them by their declared type, and unfolding sweeps and ranges."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from rlexp.assembly.plugins import attach
from rlexp.core import limits
from rlexp.core.arrays import Floats
from rlexp.core.parts import Attachment, Param
from rlexp.spec import spelling
from rlexp.spec.spelling import Variables
from rlexp.spec.tree import Node, branch

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NOTHING = ("null", "none", "~")


class Fault(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.node = node


def members(hint: Any) -> tuple[Any, ...]:
    union = get_origin(hint) in (Union, UnionType)
    return tuple(float if m == Floats else m for m in (get_args(hint) if union else [hint]))


def nesting(hint: Any) -> int:
    """How many lists deep one value of this type is."""
    first = members(hint)[0]
    return 1 + nesting(get_args(first)[0]) if get_origin(first) in (list, tuple) else 0


def sweep(node: Node, declared: Param, variables: Variables) -> list[Node] | None:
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
    keys = {spelling.word(key): value for key, value in node.value.items()}
    scale = spelling.word(keys.pop("scale").value) if "scale" in keys else "linear"
    if keys.keys() != {"from", "to", "num"} or scale not in ("linear", "log"):
        raise Fault(node, "write a range as {from: 2^-7, to: 2^-2, num: 6, scale: log or linear}")
    ends = [keys["from"].value, keys["to"].value]
    (first, under), (last, under_last) = (spelling.split_denominator(str(end)) for end in ends)
    ends, under = ([first, last], under) if under and under == under_last else (ends, "")
    try:
        count = spelling.whole_number(keys["num"].value, variables)
        low, high = (spelling.number(end, variables) for end in ends)
    except ValueError as error:
        raise Fault(node, str(error)) from None
    if not 2 <= count <= limits.CONFIGURATIONS:
        raise Fault(node, f"a range has from 2 to {limits.CONFIGURATIONS:,} values")
    if scale == "log":
        if min(low, high) <= 0:
            raise Fault(node, "both ends of a log range must be above 0")
        low, high = math.log2(low), math.log2(high)
    points = [(low * (count - 1 - i) + high * i) / (count - 1) for i in range(count)]
    values = [2 ** min(point, 1023) if scale == "log" else point for point in points]
    if whole:
        return [Node(round(value), node.where) for value in values if math.isfinite(value)]
    return [
        Node(
            spelling.spelled_like(value, first, 12) + under,
            node.where,
            shown=spelling.spelled_like(value, first, 4) + under,
        )
        for value in values
    ]


@dataclass
class Reader:
    """Turns spellings into Python values. Whether they fit is then for pydantic to say."""

    folder: Path
    variables: Variables

    def value(self, node: Node, declared: Param) -> Any:
        if node.bare and not node.value:
            raise Fault(node, "has no value; give one, or remove the key")
        value = self._read(node, declared.type)
        if value is None and NoneType in members(declared.type):
            return None
        hint = _fitting_member(node, declared.type)
        if isinstance(value, Attachment):
            return value
        try:
            adapter = _adapter(str if hint is Attachment else hint, *declared.limits.items())
            return adapter.validate_python(value)
        except ValidationError as error:
            raise _fault(node, error) from None

    def _read(self, node: Node, hint: Any) -> Any:
        hint, value = _fitting_member(node, hint), node.value
        origin, args = get_origin(hint), get_args(hint)
        if origin is list and not nesting(args[0]):  # one value, or a range, is a list too
            is_range = isinstance(value, dict)
            value = (
                spread(node, self.variables, args[0] is not float) if is_range else node.children()
            )
        if origin is list and isinstance(value, list):
            return [self._read(item, args[0]) for item in value]
        if origin is tuple and isinstance(value, list):
            if len(value) != len(args):
                raise Fault(node, f"needs {len(args)} values in a row, not {len(value)}")
            return tuple(map(self._read, value, args))
        if origin is dict and isinstance(value, dict):
            read_key = (lambda key: self._scalar(key, args[0])) if args[0] is not str else str
            return {read_key(key): self._read(item, args[1]) for key, item in value.items()}
        if hint is Any or isinstance(value, list | dict):
            return _untyped(node)
        try:
            return self._scalar(value, hint)
        except ValueError as error:
            raise Fault(node, str(error)) from None

    def _scalar(self, value: Any, hint: Any) -> Any:
        if hint is float:
            return spelling.number(value, self.variables)
        if hint is int:
            return spelling.whole_number(value, self.variables)
        if hint is bool:
            return TRUTHS.get(spelling.word(value), value)
        if hint is str and value is not None:
            return str(value).encode(errors="replace").decode()
        if hint is Attachment:
            return attach(self.folder / Path(str(value)).expanduser())
        if get_origin(hint) is Literal:
            return spelling.match(value, get_args(hint)) or value
        return None if hint is NoneType else value


def _fitting_member(node: Node, hint: Any) -> Any:
    """Of the types in a union, the one that the node was meant as."""
    options = members(hint)
    if len(options) > 1:
        scalar = not isinstance(node.value, list | dict)
        for option in reversed(options):
            if option is NoneType and scalar and str(node.value).lower() in NOTHING:
                return option
            if get_origin(option) is Literal and spelling.match(node.value, get_args(option)):
                return option
            if get_origin(option) is type(node.value):
                return option
    return options[0]


def _untyped(node: Node) -> Any:
    """A value of no declared type, such as one of an environment's `kwargs`."""
    value = node.value
    if isinstance(value, dict):
        return {key: _untyped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_untyped(item) for item in value]
    if not isinstance(value, str | int | float | NoneType):
        raise Fault(node, f"a {type(value).__name__} cannot be stored; use numbers, text and lists")
    if not node.bare or not isinstance(value, str):
        return value
    with suppress(ValueError):
        is_whole = value.lstrip("+-").replace("_", "").isdecimal()
        return (spelling.whole_number if is_whole else spelling.number)(value, {})
    return None if value.lower() in (*NOTHING, "") else TRUTHS.get(value.lower(), value)


@cache
def _adapter(hint: Any, *bounds: tuple[str, Any]) -> TypeAdapter[Any]:
    annotated: Any = Annotated
    return TypeAdapter(annotated[hint, Field(**dict(bounds))], config=ConfigDict(strict=True))


def _fault(node: Node, error: ValidationError) -> Fault:
    first = error.errors()[0]
    for step in first["loc"]:
        with suppress(LookupError, TypeError):
            node = child if isinstance(child := node.value[step], Node) else node
    message = (
        first["msg"].replace("Input should", "must").replace("a valid dictionary", "a mapping")
    )
    return Fault(node, f"{message}, not {spelling.quoted(first['input'])}")


def listed(nodes: list[Node], where: str) -> Node:
    return nodes[0] if len(nodes) == 1 else branch(nodes, where)
