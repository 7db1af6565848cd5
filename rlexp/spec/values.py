"""Reading one value by its key's declared type and limits."""

import operator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from rlexp.core.arrays import Floats
from rlexp.core.parts import Attachment, DataFile, Param
from rlexp.data.array_file import minari_as_npz, minari_folder
from rlexp.registry.importing import attach
from rlexp.spec import spelling
from rlexp.spec.ranges import range_values
from rlexp.spec.spelling import Variables
from rlexp.spec.tree import Fault, Node

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NOTHING = ("null", "none", "~")
NOUNS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    Attachment: "a file's name",
    DataFile: "a file's name",
    list: "a list",
    tuple: "a list",
    dict: "a mapping",
}
LIMITS = {
    "gt": (operator.gt, "be greater than {}"),
    "ge": (operator.ge, "be at least {}"),
    "lt": (operator.lt, "be less than {}"),
    "le": (operator.le, "be at most {}"),
    "min_length": (lambda value, limit: len(value) >= limit, "have a length of at least {}"),
    "max_length": (lambda value, limit: len(value) <= limit, "have a length of at most {}"),
}


def members(hint: Any) -> tuple[Any, ...]:
    """The types in a union, or else the type itself. A spec gives `Floats` as one number."""
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return tuple(float if option == Floats else option for option in options)


def nesting(hint: Any) -> int:
    """How many lists deep one value of this type is."""
    first = members(hint)[0]
    return 1 + nesting(get_args(first)[0]) if get_origin(first) in (list, tuple) else 0


def is_numeric(declared: Param) -> bool:
    return members(declared.type)[0] in (int, float)


@dataclass
class Reader:
    """Turns spellings into Python values, or raises a `Fault` at the node that does not fit."""

    folder: Path
    variables: Variables

    def value(self, node: Node, declared: Param) -> Any:
        if node.bare and not node.value:
            raise Fault(node, "has no value; give one, or remove the key")
        value = self._read(node, declared.type)
        for name, limit in declared.limits.items():
            holds, rule = LIMITS[name]
            if value is not None and not holds(value, limit):
                raise Fault(node, f"must {rule.format(f'{limit:,}')}, not {spelling.quoted(value)}")
        return value

    def _read(self, node: Node, hint: Any) -> Any:
        hint, value = _fitting_member(node, hint), node.value
        origin, args = get_origin(hint), get_args(hint)
        if origin is list and not nesting(args[0]):  # a range, or one value, is a list too
            if isinstance(value, dict) and members(args[0]) in [(int,), (float,), (str,)]:
                value = range_values(node, self.variables, args[0] is not float, may_search=False)
            else:
                value = node.children()
        if origin is list and isinstance(value, list):
            return [self._read(item, args[0]) for item in value]
        if origin is tuple and isinstance(value, list):
            if len(value) != len(args):
                raise Fault(node, f"needs {len(args)} values in a row, not {len(value)}")
            return tuple(map(self._read, value, args))
        if origin is dict and isinstance(value, dict):
            return {
                self._read(Node(key, item.where), args[0]): self._read(item, args[1])
                for key, item in value.items()
            }
        if hint in (Any, type(value)) and hint not in (int, float, str):
            return untyped(node)
        try:
            return self._scalar(node, hint)
        except ValueError as error:
            raise Fault(node, str(error)) from None

    def _scalar(self, node: Node, hint: Any) -> Any:
        value, choices = node.value, get_args(hint) if get_origin(hint) is Literal else ()
        if not isinstance(value, list | dict):
            if hint is float:
                return spelling.number(value, self.variables)
            if hint is int:
                return spelling.whole_number(value, self.variables)
            if hint is bool and spelling.word(value) in TRUTHS:
                return TRUTHS[spelling.word(value)]
            if hint is str and value is not None:
                return spelling.storable(value)
            if hint is Attachment:
                return attach(self.folder / Path(str(value)).expanduser())
            if hint is DataFile:
                return _data_file(self.folder / Path(str(value)).expanduser())
            if hint is NoneType:
                return None
            if (choice := spelling.match(value, choices)) is not None:
                return choice
        wanted = " or ".join(map(str, choices)) or NOUNS.get(get_origin(hint) or hint, hint)
        raise Fault(node, f"must be {wanted}, not {spelling.quoted(untyped(node))}")


def _data_file(path: Path) -> DataFile:
    if folder := minari_folder(path):
        return DataFile(path.resolve().as_posix(), minari_as_npz(folder))
    file = attach(path)
    return DataFile(file.path, file.content)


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


def untyped(node: Node) -> Any:
    """A value of no declared type, such as one of an environment's `kwargs`."""
    value = node.value
    if isinstance(value, dict):
        return {key: untyped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [untyped(item) for item in value]
    if not isinstance(value, str | int | float | NoneType):
        raise Fault(node, f"a {type(value).__name__} cannot be stored; use numbers, text and lists")
    if not node.bare or not isinstance(value, str):
        return value
    with suppress(ValueError):
        if value.lstrip("+-").replace("_", "").isdecimal():
            return spelling.whole_number(value, {})
        return spelling.number(value, {})
    return None if value.lower() in (*NOTHING, "") else TRUTHS.get(value.lower(), value)
