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
END = r"[-+.\d][^:]*|\w+[*/][.\d]+"  # of a range: a number, or the like of `alpha/4`
RANGE = re.compile(rf"({END}):({END}|[a-z_]+)(?::([^:]+))?")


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
    return [_value(item, where) for item in text.split(",")]


def _value(item: str, where: str) -> Node:
    """`from:to:num` is log-spaced where it can be, and `from:to` is a range to search."""
    text = item.strip()
    if not (found := RANGE.fullmatch(text)):
        return Node(text, where, bare=True, joined=item == item.lstrip())
    keys = dict(zip(("from", "to", "num"), found.groups(), strict=True))
    keys["scale"] = "log" if all(map(_is_positive, found.groups()[:2])) else "linear"
    return branch({key: Node(part, where) for key, part in keys.items() if part}, where)


def _is_positive(end: str) -> bool:
    try:
        return spelling.split_unit(end, {"tilings": 1})[0] > 0
    except ValueError:  # it is reported when the range is read
        return False
