"""JSON with one key a line. `json`'s own `indent` would give each number of a table a line."""

import json
from typing import Any


class Encoded(str):
    """A value that is JSON already, and keeps its lines."""


def json_bytes(value: Any) -> bytes:
    return f"{json_text(value)}\n".encode()


def json_text(value: Any, indent: str = "\n") -> str:
    inner = indent + " "
    if isinstance(value, Encoded):
        return value.replace("\n", indent)
    if isinstance(value, dict) and value:
        items = (f"{json.dumps(str(key))}: {json_text(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(items) + indent + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        items = (json_text(item, inner) for item in value)
        return "[" + inner + f",{inner}".join(items) + indent + "]"
    return json.dumps(value)
