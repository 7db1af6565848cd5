"""A JSON Schema of specs, for editors. It comes from the same declarations as the reader."""

from types import NoneType
from typing import Any, Literal, get_args, get_origin

from rlexp.core.parts import REQUIRED, Attachment, DataFile, Param, Part
from rlexp.registry.catalogue import Catalogue
from rlexp.spec.options import HEADING, NOT_SWEPT, Options
from rlexp.spec.reference import about
from rlexp.spec.values import is_numeric, members, nesting

Schema = dict[str, Any]

BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
SIMPLE: dict[Any, Schema] = {
    bool: {"type": "boolean"},
    str: {"type": ["string", "number", "boolean"]},
    Attachment: {"type": "string"},
    DataFile: {"type": "string"},
    NoneType: {"type": "null"},
}
EXPRESSION = {"type": "string", "pattern": r"^[-+*/^(). \w]+$"}  # such as 0.5/tilings
END = {"anyOf": [{"type": "number"}, EXPRESSION]}
RANGE = {
    "type": "object",
    "description": "A sweep of `num` values or, without `num`, a range for `rlexp tune`",
    "properties": {"from": END, "to": END, "num": END, "scale": {"enum": ["linear", "log"]}},
    "required": ["from", "to"],
    "additionalProperties": False,
}


def schema(parts: Catalogue) -> Schema:
    """Which part takes a key depends on sweeps and cases, so that is left to the reader."""
    case: Schema = {kind: _one_or_more(_defined(kind)) for kind in parts}
    case |= {
        key: _key([param], key not in NOT_SWEPT) for key, param in Options.parameters().items()
    }
    heading = {key: _key([param], False) for key, param in HEADING.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An rlexp spec",
        **_mapping(heading | case | {"cases": _one_or_more(_mapping(case))}),
        "definitions": {"range": RANGE} | {kind: _part(kind, parts[kind]) for kind in parts},
    }


def _part(kind: str, parts: dict[str, type[Part]]) -> Schema:
    names = [{"const": name, "description": about(part)} for name, part in parts.items()]
    if kind == "env":
        names.append({"type": "string", "description": "A Gymnasium id"})
    if kind == "data":
        names.append({"type": "string", "description": "A file"})
    declared: dict[str, list[Param]] = {}
    for part in parts.values():
        for key, param in part.parameters().items():
            declared.setdefault(key, []).append(param)
    keys = {key: _key(params, True) for key, params in declared.items()}
    return {"anyOf": [*names, _mapping({"name": _one_or_more({"anyOf": names})} | keys)]}


def _key(params: list[Param], can_sweep: bool) -> Schema:
    """Several parts may declare one key, each in its own way."""
    values = [_value(member, param.limits) for param in params for member in members(param.type)]
    values += [_defined("range")] * (can_sweep and any(map(is_numeric, params)))
    one = {"anyOf": [value for at, value in enumerate(values) if value not in values[:at]]}
    default = params[0].default
    agreed = default not in (REQUIRED, None) and all(p.default == default for p in params)
    described = {"description": params[0].help} | ({"default": default} if agreed else {})
    return described | (_one_or_more(one) if can_sweep else one)


def _value(hint: Any, limits: dict[str, float]) -> Schema:
    origin, args = get_origin(hint), get_args(hint)
    if hint in (int, float):
        bounds = {BOUNDS[name]: limit for name, limit in limits.items() if name in BOUNDS}
        return {"anyOf": [{"type": "integer" if hint is int else "number"} | bounds, EXPRESSION]}
    if origin is Literal:
        return {"enum": list(args)}
    inner = [{"anyOf": [_value(member, {}) for member in members(arg)]} for arg in args]
    if origin is list and not nesting(args[0]):  # a range, or one value, is a list too
        return {"anyOf": [_one_or_more(inner[0]), _defined("range")]}
    if origin is list:
        return {"type": "array", "items": inner[0]}
    if origin is tuple:
        return {"type": "array", "items": inner, "minItems": len(args), "maxItems": len(args)}
    if origin is dict:
        return {"type": "object", "additionalProperties": inner[1]}
    return SIMPLE.get(hint, {})


def _defined(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _mapping(keys: Schema) -> Schema:
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _one_or_more(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}
