"""Writing specs, such that they are read back as they were."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import yaml

from rlexp.core.parts import Attachment
from rlexp.spec import spelling
from rlexp.spec.entries import Entry
from rlexp.spec.tree import Keys, Node, branch
from rlexp.spec.values import untyped

RESOLVER: Any = yaml.resolver.Resolver()


def to_yaml(root: Node) -> str:
    top = _represented(root)
    top.flow_style = False
    return str(yaml.serialize(top, Dumper=yaml.CSafeDumper, allow_unicode=True, width=100))


def spec_of(entries: Sequence[Entry], name: str, description: str) -> Node:
    """A spec of just these entries: what they share, and a case for each. Its paths are absolute,
    so that it works from any folder.
    """
    heading = {"name": Node(name, ""), "description": Node(description, "")}
    paths = dict.fromkeys(s.path for entry in entries for _, s in entry.config.plugins.listed)
    heading["plugins"] = branch([Node(path, "") for path in paths], "")
    first, *_ = cases = [_case(entry) for entry in entries]
    shared = {
        key: node
        for key, node in first.items()
        if all(key in case and _same(node, case[key]) for case in cases)
    }
    rest = [branch({k: v for k, v in case.items() if k not in shared}, "") for case in cases]
    keys = heading | shared | {"cases": branch(rest if len(cases) > 1 else [], "")}
    return branch({key: node for key, node in keys.items() if node.value not in ("", [])}, "")


def _case(entry: Entry) -> Keys:
    parts: dict[str, Keys] = {}
    options: Keys = {"label": Node(entry.label, "")} if entry.label else {}
    for dotted, node in entry.nodes.items():
        kind, _, key = dotted.partition(".")
        if not key:
            options.setdefault(dotted, node)
            continue
        value = (getattr(entry.config, kind) or {}).get(key)
        is_file = isinstance(value, Attachment)
        parts.setdefault(kind, {})[key] = Node(value.path, "") if value and is_file else node
    named = {
        kind: branch(keys, "") if len(keys) > 1 else keys["name"] for kind, keys in parts.items()
    }
    return named | options


def _same(one: Node, other: Node) -> bool:
    return one is other or to_yaml(branch([one], "")) == to_yaml(branch([other], ""))


def _represented(node: Node) -> Any:
    value = node.value
    if isinstance(value, dict):
        pairs = [(_represented(Node(key, "", True)), _represented(v)) for key, v in value.items()]
        return yaml.MappingNode(RESOLVER.DEFAULT_MAPPING_TAG, pairs, flow_style=node.depth < 2)
    if isinstance(value, list):
        items = [*map(_represented, value)]
        return yaml.SequenceNode(RESOLVER.DEFAULT_SEQUENCE_TAG, items, flow_style=node.depth < 2)
    if isinstance(value, str) and not node.bare:
        needs_quotes = untyped(replace(node, bare=True)) != value
        text = spelling.storable(value)
        return yaml.ScalarNode(RESOLVER.DEFAULT_SCALAR_TAG, text, style='"' * needs_quotes)
    text = "null" if value is None else spelling.storable(value)
    return yaml.ScalarNode(RESOLVER.resolve(yaml.ScalarNode, text, (True, False)), text)
