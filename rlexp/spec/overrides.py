"""Settings from the command line, as a layer to lay over the spec."""

import re
from collections.abc import Iterable
from typing import Any

from rlexp.assembly.catalogue import KINDS
from rlexp.core.errors import InputError
from rlexp.spec import spelling
from rlexp.spec.tree import Node, branch, from_yaml
from rlexp.spec.values import listed

Override = tuple[str, str, str]  # where it was given, its dotted key and its text
RANGE = re.compile(r"([-+.\d][^:]*):([^:]+):([^:]+)")


def parse_assignment(assignment: str, option: str = "--set") -> Override:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {assignment}: write it as KEY=VALUE, like agent.epsilon=0,0.1")
    return f"{option} {key.strip()}", key.strip(), text


def override_layer(overrides: Iterable[Override], errors: list[str]) -> Node:
    layer: dict[str, Any] = {}
    for where, key, text in overrides:
        steps = key.split(".", 2)
        steps[:2] = map(spelling.word, steps[:2])
        *parents, last = steps if len(steps) > 1 or steps[0] not in KINDS else [*steps, "name"]
        level = layer
        for parent in parents:
            level = level.setdefault(parent, {})
            if isinstance(level, Node):
                break
        if isinstance(level, Node) or last in level:
            errors.append(f"{where}: {key} is set twice; to sweep it, separate values by commas")
        else:
            level[last] = _values(text, where, errors)
    return _as_node(layer, "command line")


def _as_node(level: Any, where: str) -> Node:
    if isinstance(level, Node):
        return level
    return branch({key: _as_node(value, where) for key, value in level.items()}, where)


def _values(text: str, where: str, errors: list[str]) -> Node:
    if text.lstrip()[:1] in ("[", "{", '"', "'"):
        return listed(from_yaml(f"[{text}]", where, errors, lines=False).children(), where)
    return listed([_value(item.strip(), where) for item in text.split(",")], where)


def _value(text: str, where: str) -> Node:
    if not (found := RANGE.fullmatch(text)):
        return Node(text, where, bare=True)
    parts = zip(("from", "to", "num", "scale"), (*found.groups(), "log"), strict=True)
    return branch({key: Node(part, where) for key, part in parts}, where)
