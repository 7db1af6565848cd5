"""Reading one value by its key's declared type."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from rlexp.core.parts import Attachment, Param
from rlexp.registry.plugins import attach
from rlexp.spec import spelling
from rlexp.spec.hints import members, nesting
from rlexp.spec.ranges import spread
from rlexp.spec.spelling import Variables
from rlexp.spec.tree import Fault, Node

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NOTHING = ("null", "none", "~")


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
        if origin is list and not nesting(args[0]):  # a range, or one value, is a list too
            if isinstance(value, dict):
                value = spread(node, self.variables, whole=args[0] is not float)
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
            return spelling.storable(value)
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
        if value.lstrip("+-").replace("_", "").isdecimal():
            return spelling.whole_number(value, {})
        return spelling.number(value, {})
    return None if value.lower() in (*NOTHING, "") else TRUTHS.get(value.lower(), value)


@cache
def _adapter(hint: Any, *bounds: tuple[str, Any]) -> TypeAdapter[Any]:
    annotated: Any = Annotated
    return TypeAdapter(annotated[hint, Field(**dict(bounds))], config=ConfigDict(strict=True))


def _fault(node: Node, error: ValidationError) -> Fault:
    first = error.errors()[0]
    for step in first["loc"]:
        with suppress(LookupError, TypeError):
            if isinstance(child := node.value[step], Node):
                node = child
    message = first["msg"].replace("Input should", "must").replace("valid dictionary", "mapping")
    return Fault(node, f"{message}, not {spelling.quoted(first['input'])}")
