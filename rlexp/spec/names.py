"""From a spec, a case or the overrides to a layer, with every name in its clean spelling."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rlexp.registry.catalogue import KINDS, Kind
from rlexp.spec import spelling
from rlexp.spec.key_usage import KeyUsage
from rlexp.spec.layers import Layer
from rlexp.spec.options import Options
from rlexp.spec.tree import Keys, Node, given_twice

NOUNS: dict[Kind, str] = {"env": "environment", "features": "kind of features", "agent": "agent"}


@dataclass
class LayerReader:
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
        for item in node.children():
            keys = self._keys(item, known) if isinstance(item.value, dict) else {"name": item}
            names = keys.pop("name", None)
            self.usage.expect(kind, keys, shared)
            if names is None:
                yield keys
                continue
            for name in names.children() or [names]:
                if named := self._named(kind, name):
                    self.usage.claim(kind, keys | named)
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
            self.misname(kind, node, f"{unknown}; {advice}")
            return None
        return {"name": replace(node, value=name)}


def _is_gymnasium_id(text: str, native: str | None) -> bool:
    """`CartPole` is Gymnasium's id, while `Cart Pole` and `cartpole` are the native task."""
    return not native or not (native == spelling.word(text) or text.islower())
