"""Settings from the command line, as a layer to lay over the spec."""

import re
from collections.abc import Iterable

from rlexp.core.errors import InputError
from rlexp.registry.catalogue import KINDS
from rlexp.spec import spelling
from rlexp.spec.layers import KWARG
from rlexp.spec.tree import Keys, Node, branch, from_yaml, listed

Override = tuple[str, str, str]  # where it was given, its dotted key and its text
WHERE = "command line"
RANGE = re.compile(r"([-+.\d][^:]*):([^:]+):([^:]+)")


def parse_assignment(assignment: str, option: str = "--set") -> Override:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {assignment}: write it as KEY=VALUE, like agent.epsilon=0,0.1")
    return f"{option} {key.strip()}", key.strip(), text


def override_layer(overrides: Iterable[Override], errors: list[str]) -> Node:
    options: Keys = {}
    parts: dict[str, Keys] = {}
    for where, dotted, text in overrides:
        kind, key = _address(dotted)
        keys = parts.setdefault(kind, {}) if kind else options
        if key in keys:
            errors.append(f"{where}: {dotted} is set twice; to sweep it, separate values by commas")
            continue
        values = _values(text, where, errors)
        # One of the `kwargs` has no declared shape, so its sweep is always marked as a list.
        keys[key] = branch(values, where) if key.startswith(KWARG) else listed(values, where)
    return branch(options | {kind: branch(keys, WHERE) for kind, keys in parts.items()}, WHERE)


def _address(dotted: str) -> tuple[str | None, str]:
    """The kind of part, if the key belongs to one, and the key. `agent` means `agent.name`."""
    kind, _, rest = dotted.partition(".")
    if spelling.word(kind) not in KINDS:
        return None, spelling.word(dotted)
    key, dot, inner = (rest or "name").partition(".")
    return spelling.word(kind), spelling.word(key) + dot + inner


def _values(text: str, where: str, errors: list[str]) -> list[Node]:
    if text.lstrip()[:1] in ("[", "{", '"', "'"):
        return from_yaml(f"[{text}]", where, errors, lines=False).children()
    return [_value(item.strip(), where) for item in text.split(",")]


def _value(text: str, where: str) -> Node:
    if not (found := RANGE.fullmatch(text)):
        return Node(text, where, bare=True)
    parts = zip(("from", "to", "num", "scale"), (*found.groups(), "log"), strict=True)
    return branch({key: Node(part, where) for key, part in parts}, where)
