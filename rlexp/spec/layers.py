"""Laying cases and overrides over a spec, with every name in its clean spelling."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

from rlexp.assembly.catalogue import KINDS, Catalogue, Kind
from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.spec import spelling
from rlexp.spec.options import HEADING, Options
from rlexp.spec.tree import Node, branch, given_twice

Keys = dict[str, Node]
NOUNS: dict[Kind, str] = {"env": "environment", "features": "kind of features", "agent": "agent"}


def check_count(count: int, where: str) -> None:
    if count > limits.CONFIGURATIONS:
        limit = f"{limits.CONFIGURATIONS:,} configurations"
        raise InputError(f"{where}: the sweeps multiply to more than the limit of {limit}")


@dataclass
class Layer:
    """A spec, or part of one. Each kind of part has a list of alternatives, one name in each."""

    options: Keys = field(default_factory=dict)
    parts: dict[Kind, list[Keys]] = field(default_factory=dict)

    def under(self, top: "Layer", where: str) -> "Layer":
        options = dict(self.options)
        if top.options.keys() & {"episodes", "steps"}:  # one budget replaces the other
            options = {k: node for k, node in options.items() if k not in ("episodes", "steps")}
        parts = dict(self.parts)
        for kind, alternatives in top.parts.items():
            below, parts[kind] = self.parts.get(kind, [{}]), []
            for upper in alternatives:
                same = [keys for keys in below if _name(keys) == _name(upper) is not None]
                parts[kind] += [_laid(lower, upper) for lower in same or below]
                check_count(len(parts[kind]), where)
        return Layer(options | top.options, parts)


def _name(keys: Keys) -> str | None:
    named = keys.get("id") or keys.get("name")
    return named.text if named else None


def _laid(lower: Keys, upper: Keys) -> Keys:
    """An override of one of the `kwargs` keeps the others, and a list of its values sweeps."""
    single = {key[7:]: node for key, node in upper.items() if key.startswith("kwargs.")}
    keys = lower | {key: node for key, node in upper.items() if not key.startswith("kwargs.")}
    if single:
        where = next(iter(single.values())).where
        given = [node.value for node in keys["kwargs"].children()] if "kwargs" in keys else [{}]
        axes: list[list[Any]] = [
            [old for old in given if isinstance(old, dict)],
            *map(Node.children, single.values()),
        ]
        check_count(prod(map(len, axes)), where)
        merged = [old | dict(zip(single, new, strict=True)) for old, *new in product(*axes)]
        mappings = [branch(mapping, where) for mapping in merged]
        keys["kwargs"] = mappings[0] if len(mappings) == 1 else branch(mappings, where)
    return keys


@dataclass
class LayerReader:
    catalogue: Catalogue
    errors: list[str]

    def __post_init__(self) -> None:
        self.unclaimed: dict[int, tuple[Kind, str, Node]] = {}  # keys that no part takes, so far
        self.named: dict[Kind, set[str]] = {kind: set() for kind in KINDS}
        self.misnamed: set[Kind] = set()

    def layer(self, node: Node, also: Iterable[str] = ()) -> Layer:
        """`also` are keys that belong here but are read elsewhere."""
        layer, known = Layer(), [*KINDS, *Options.parameters(), *also]
        for key, value in self.keys(node, known).items():
            if key in Options.parameters():
                layer.options[key] = value
            elif key not in known:
                self.errors.append(f"{value.where}: {key}: {self._misplaced(key, known)}")
            for kind in KINDS:
                if key == kind:
                    layer.parts[kind] = list(self._alternatives(kind, value))
        return layer

    def keys(self, node: Node, known: Iterable[str]) -> Keys:
        keys: Keys = {}
        clean = {name.replace("_", "").lower(): name for name in known}
        for written, value in node.value.items():
            key = clean.get(spelling.word(written).replace("_", ""), written)
            if key in keys:
                self.errors.append(given_twice(key, keys[key], value))
            keys[key] = value
        return keys

    def claim(self, kind: Kind, keys: Keys) -> Keys:
        """The keys that the named part takes."""
        name = keys["name"].value
        self.named[kind].add(name)
        takes = self.catalogue[kind][name].parameters()
        taken = {key: node for key, node in keys.items() if key in takes}
        for node in taken.values():
            self.unclaimed.pop(id(node), None)
        return taken

    def report_unclaimed(self) -> None:
        for kind, key, node in self.unclaimed.values():
            names = sorted(self.named[kind])
            taken = {k: None for name in names for k in self.catalogue[kind][name].parameters()}
            takers = [n for n, part in self.catalogue[kind].items() if key in part.parameters()]
            if key in taken or (takers and kind in self.misnamed):
                continue  # it was overridden, or its part has been reported already
            if takers:
                advice = f"not a key of {' or '.join(names)}, but of {', '.join(takers)}"
            else:
                advice = self._misplaced(key, ["name", *(taken or self._all_keys(kind))])
            self.errors.append(f"{node.where}: {kind}.{key}: {advice}")

    def _alternatives(self, kind: Kind, node: Node) -> Iterator[Keys]:
        if not node.children():
            self._misname(kind, node, "the list is empty; name at least one")
        known = ["name", *self._all_keys(kind)]
        for item in node.children():
            keys = self.keys(item, known) if isinstance(item.value, dict) else {"name": item}
            if "kwargs" in keys and keys["kwargs"].where == "command line":
                keys |= {f"kwargs.{k}": value for k, value in keys.pop("kwargs").value.items()}
            names = keys.pop("name", None)
            self.unclaimed |= {id(n): (kind, key.split(".")[0], n) for key, n in keys.items()}
            if not names:
                yield keys
            for name in (names.children() or [names]) if names else []:
                if named := self._named(kind, name):
                    self.claim(kind, keys | named)
                    yield keys | named

    def _named(self, kind: Kind, node: Node) -> Keys | None:
        parts = self.catalogue[kind]
        if not isinstance(node.value, str) or not node.text:
            self._misname(kind, node, f"needs the name of an {NOUNS[kind]}".replace("an k", "a k"))
            return None
        name = spelling.match(node.value, parts)
        # `CartPole` is Gymnasium's id, while `Cart Pole` and `cartpole` are the native task.
        if kind == "env" and not (
            name == spelling.word(node.value) or (name and node.text.islower())
        ):
            return {"name": Node("gymnasium", node.where), "id": Node(node.text, node.where)}
        if not name:
            unknown = f"there is no {NOUNS[kind]} {spelling.quoted(node.text)}"
            self._misname(kind, node, f"{unknown}; {spelling.suggestion(node.value, parts)}")
            return None
        return {"name": replace(node, value=name)}

    def _misname(self, kind: Kind, node: Node, message: str) -> None:
        self.misnamed.add(kind)
        self.errors.append(f"{node.where}: {kind}: {message}")

    def _all_keys(self, kind: Kind) -> dict[str, None]:
        return {key: None for part in self.catalogue[kind].values() for key in part.parameters()}

    def _misplaced(self, key: str, known: list[str]) -> str:
        if key[:1].isdigit():
            return f"a comma has split a number here; {spelling.COMMAS}"
        if ":" in key or "=" in key:
            return "write `key: value`, with a colon and a space"
        for kind in KINDS:
            if spelling.match(key.removeprefix(f"{kind}."), self._all_keys(kind)):
                return f"belongs under `{kind}` (on the command line, {kind}.{key.split('.')[-1]})"
        if spelling.match(key, [*KINDS, *Options.parameters(), *HEADING, "cases"]):
            return "belongs at the top level of the spec"
        return f"unknown key; {spelling.suggestion(key, known)}"
