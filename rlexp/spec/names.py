"""Reading names and keys: each gets its clean spelling and its part, and none is dropped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rlexp.data.source import Data
from rlexp.registry.catalogue import KINDS, Catalogue, Kind
from rlexp.spec import spelling
from rlexp.spec.layers import Layer
from rlexp.spec.options import HEADING, Options
from rlexp.spec.tree import Keys, Node, given_twice

NOUNS: dict[Kind, str] = {
    "env": "environment",
    "features": "kind of features",
    "agent": "agent",
    "optimizer": "optimizer",
    "data": "kind of data",
}


@dataclass
class _Given:
    kind: Kind
    key: str
    shared: bool  # written for all parts of its kind, so it is enough that any has such a key
    offered_to: set[str] = field(default_factory=set)


class KeyUsage:
    """Which part takes which key."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.given: dict[Node, _Given] = {}
        self.named: dict[Kind, set[str]] = {kind: set() for kind in KINDS}
        self.misnamed: set[Kind] = set()

    def all_keys(self, kind: Kind) -> list[str]:
        return self._keys_of(kind, [*self.catalogue[kind]])

    def expect(self, kind: Kind, keys: Keys, shared: bool) -> None:
        for key, node in keys.items():
            self.given.setdefault(node, _Given(kind, key.partition(".")[0], shared))

    def offer(self, kind: Kind, keys: Keys) -> Keys:
        """Note that these keys were meant for the named part, and give those that it takes."""
        name = keys["name"].value
        self.named[kind].add(name)
        for node in keys.values():
            if node in self.given:
                self.given[node].offered_to.add(name)
        takes = self.catalogue[kind][name].parameters()
        return {key: node for key, node in keys.items() if key in takes}

    def offer_all(self, layer: Layer) -> None:
        for kind, alternatives in layer.parts.items():
            for keys in alternatives:
                if "name" in keys:
                    self.offer(kind, keys)

    def unused(self) -> Iterator[str]:
        """An error for each key that none of the parts it was meant for takes."""
        for node, given in self.given.items():
            kind, key = given.kind, given.key
            meant_for_all = given.shared or not given.offered_to
            names = sorted(self.named[kind] if meant_for_all else given.offered_to)
            if key in (taken := self._keys_of(kind, names)):
                continue
            takers = [n for n, part in self.catalogue[kind].items() if key in part.parameters()]
            if not takers:
                advice = self.misplaced(key, ["name", *(taken or self.all_keys(kind))])
            elif kind in self.misnamed:
                continue  # it may belong to the part that has been reported already
            else:
                advice = f"not a key of {' or '.join(names)}, but of {', '.join(takers)}"
            yield f"{node.where}: {kind}.{key}: {advice}"

    def misplaced(self, key: str, known: list[str]) -> str:
        """Advice on a key that is not one of those `known` where it stands."""
        if key[:1].isdigit():
            return f"a comma has split a number here; {spelling.COMMAS}"
        if ":" in key or "=" in key:
            return "write `key: value`, with a colon and a space"
        at_top = spelling.match(key, [*KINDS, *Options.parameters(), *HEADING, "cases"])
        for kind in KINDS:
            under = spelling.match(key.removeprefix(f"{kind}."), self.all_keys(kind))
            if under and not (at_top and kind == "data"):
                return f"belongs under `{kind}` (on the command line, {kind}.{key.split('.')[-1]})"
        if at_top:
            return "belongs at the top level of the spec"
        return f"unknown key; {spelling.suggestion(key, known)}"

    def _keys_of(self, kind: Kind, names: list[str]) -> list[str]:
        parts = self.catalogue[kind]
        return list(dict.fromkeys(key for name in names for key in parts[name].parameters()))


@dataclass
class LayerReader:
    """Reads a spec, a case or the overrides as a layer."""

    usage: KeyUsage
    errors: list[str]

    def layer(self, node: Node, also: Iterable[str] = (), is_case: bool = False) -> Layer:
        """`also` are keys that belong here but are read elsewhere."""
        layer, known = Layer(), [*KINDS, *Options.parameters(), *also]
        for key, value in self._keys(node, known).items():
            if key in KINDS:
                shared = not is_case and len(value.children()) == 1
                layer.parts[key] = list(self._alternatives(key, value, shared))
            elif key in Options.parameters():
                layer.options[key] = value
            elif key not in known:
                self.errors.append(f"{value.where}: {key}: {self.usage.misplaced(key, known)}")
        return layer

    def misname(self, kind: Kind, node: Node, message: str) -> None:
        self.usage.misnamed.add(kind)
        self.errors.append(f"{node.where}: {kind}: {message}")

    def _keys(self, node: Node, known: Iterable[str]) -> Keys:
        keys: Keys = {}
        clean = {name.replace("_", "").lower(): name for name in known}
        for written, value in node.value.items():
            key = clean.get(spelling.word(written).replace("_", ""), written)
            if key in keys:
                self.errors.append(given_twice(key, keys[key], value))
            keys[key] = value
        return keys

    def _alternatives(self, kind: Kind, node: Node, shared: bool) -> Iterator[Keys]:
        if not node.children():
            self.misname(kind, node, "the list is empty; name at least one")
        known = ["name", *self.usage.all_keys(kind)]
        lone = "file" if kind == "data" else "name"  # the key that a bare value stands for
        for item in node.children():
            keys = self._keys(item, known) if isinstance(item.value, dict) else {lone: item}
            if kind == "data":
                keys.setdefault("name", Node(Data.name, item.where))
            names = keys.pop("name", None)
            self.usage.expect(kind, keys, shared)
            if names is None:
                yield keys
                continue
            for name in names.children() or [names]:
                if named := self._named(kind, name):
                    self.usage.offer(kind, keys | named)
                    yield keys | named

    def _named(self, kind: Kind, node: Node) -> Keys | None:
        if not isinstance(node.value, str) or not node.text:
            self.misname(kind, node, f"needs the name of one {NOUNS[kind]}")
            return None
        parts = self.usage.catalogue[kind]
        name = spelling.match(node.value, parts)
        if kind == "env" and _is_gymnasium_id(node.text, name):
            return {"name": Node("gymnasium", node.where), "id": Node(node.text, node.where)}
        if not name:
            unknown = f"there is no {NOUNS[kind]} {spelling.quoted(node.text)}"
            advice = spelling.suggestion(node.value, parts)
            if not advice.endswith("?"):
                advice += "; your own must be in a file that `plugins` lists"
                advice += ", or in your script"
            self.misname(kind, node, f"{unknown}; {advice}")
            return None
        return {"name": replace(node, value=name)}


def _is_gymnasium_id(text: str, native: str | None) -> bool:
    """`CartPole` is Gymnasium's id, while `Cart Pole` and `cartpole` are the native task."""
    return not native or not (native == spelling.word(text) or text.islower())
