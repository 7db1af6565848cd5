"""Descriptions of parts and their parameters, for `rlexp list` and the manual."""

import inspect
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from rlexp.core.parts import REQUIRED, Attachment, DataFile, Param, Part
from rlexp.registry.catalogue import Catalogue
from rlexp.spec.values import members

COLUMNS = ("key", "default", "values", "meaning")
NOUNS = {
    int: "whole number",
    float: "number",
    bool: "true, false",
    str: "text",
    Attachment: "file",
    DataFile: "file",
}
SIGNS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def sections(parts: Catalogue) -> dict[str, dict[str, type[Part]]]:
    batch = {name: agent for name, agent in parts["agent"].items() if agent.learns_from_data}
    agents = [(name, agent) for name, agent in parts["agent"].items() if name not in batch]
    return {
        "Control agents": {name: a for name, a in agents if not a.predicts},
        "Prediction agents": {name: a for name, a in agents if a.predicts},
        "Batch agents": batch,
        "Environments": parts["env"],
        "Features": parts["features"],
        "Optimizers": parts["optimizer"],
        "Data": parts["data"],
    }


def about(part: type[Part]) -> str:
    return inspect.cleandoc(part.__doc__ or "")


def parameter_rows(declared: dict[str, Param]) -> list[tuple[str, str, str, str]]:
    return [(key, _default(p.default), _values(p), p.help) for key, p in declared.items()]


def _default(value: Any) -> str:
    if value is REQUIRED:
        return "required"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value in (None, []) else str(value)


def _values(declared: Param) -> str:
    nouns = [_noun(member) for member in members(declared.type) if member is not NoneType]
    bounds = [f"{SIGNS[k]} {v:,.10g}" for k, v in declared.limits.items() if k in SIGNS and v < 1e9]
    return " ".join([" or ".join(nouns), ", ".join(bounds)]).strip()


def _noun(hint: Any) -> str:
    origin = get_origin(hint)
    if origin is Literal:
        return ", ".join(get_args(hint))
    return NOUNS.get(hint, "mapping" if origin is dict else "list")
