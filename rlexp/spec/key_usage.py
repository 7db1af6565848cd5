"""Which part takes which key, so that no key is ever dropped in silence."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rlexp.registry.catalogue import KINDS, Catalogue, Kind
from rlexp.spec import spelling
from rlexp.spec.layers import Layer
from rlexp.spec.options import HEADING, Options
from rlexp.spec.tree import Keys, Node


@dataclass
class _Given:
    kind: Kind
    key: str
    shared: bool  # written for all parts of its kind, so it is enough that any has such a key
    offered_to: set[str] = field(default_factory=set)


class KeyUsage:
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

    def claim(self, kind: Kind, keys: Keys) -> Keys:
        """The keys that the named part takes."""
        name = keys["name"].value
        self.named[kind].add(name)
        for node in keys.values():
            if node in self.given:
                self.given[node].offered_to.add(name)
        takes = self.catalogue[kind][name].parameters()
        return {key: node for key, node in keys.items() if key in takes}

    def claim_all(self, layer: Layer) -> None:
        for kind, alternatives in layer.parts.items():
            for keys in alternatives:
                if "name" in keys:
                    self.claim(kind, keys)

    def unclaimed(self) -> Iterator[str]:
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
        for kind in KINDS:
            if spelling.match(key.removeprefix(f"{kind}."), self.all_keys(kind)):
                return f"belongs under `{kind}` (on the command line, {kind}.{key.split('.')[-1]})"
        if spelling.match(key, [*KINDS, *Options.parameters(), *HEADING, "cases"]):
            return "belongs at the top level of the spec"
        return f"unknown key; {spelling.suggestion(key, known)}"

    def _keys_of(self, kind: Kind, names: list[str]) -> list[str]:
        parts = self.catalogue[kind]
        return list(dict.fromkeys(key for name in names for key in parts[name].parameters()))
