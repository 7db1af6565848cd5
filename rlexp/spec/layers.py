"""Laying cases and overrides over a spec."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod

from rlexp.registry.catalogue import Kind
from rlexp.spec.options import NOT_SWEPT
from rlexp.spec.tree import Keys, Node, branch, check_count, listed

BUDGETS = {"episodes", "steps"}
KWARG = "kwargs."  # starts the key of one of a Gymnasium task's `kwargs`


@dataclass
class Layer:
    """A spec, or part of one. Each kind of part has a list of alternatives, one name in each."""

    options: Keys = field(default_factory=dict)
    parts: dict[Kind, list[Keys]] = field(default_factory=dict)

    def under(self, top: "Layer", where: str) -> "Layer":
        """A part that `top` names lies over those of that name or, if there are none, over all."""
        options = dict(self.options)
        if top.options.keys() & BUDGETS:  # one budget replaces the other
            options = {k: node for k, node in options.items() if k not in BUDGETS}
        parts = dict(self.parts)
        for kind, alternatives in top.parts.items():
            below, parts[kind] = self.parts.get(kind, [{}]), []
            for upper in alternatives:
                name = _name(upper)
                same = [keys for keys in below if name and _name(keys) == name]
                parts[kind] += [_laid(lower, upper) for lower in same or below]
                check_count(len(parts[kind]), where)
        return Layer(options | top.options, parts)

    def relabelled(self, top: "Layer") -> "Layer":
        """A label stands for its case's settings, so it must name any that `top` replaces.

        Tables and legends show the values of a sweep already.
        """
        label = self.options.get("label")
        settings = {key: node for key, node in top.options.items() if key not in NOT_SWEPT}
        pairs = [(self.options, settings)] + [
            (lower, uppers[0])
            for kind, uppers in top.parts.items()
            for lower in self.parts.get(kind, [])
            if len(uppers) == 1
        ]
        changes = dict.fromkeys(change for pair in pairs for change in _changes(*pair))
        if not (changes and label and isinstance(label.value, str)):
            return self
        amended = Node(f"{label.text} (with {', '.join(changes)})", label.where)
        return Layer(self.options | {"label": amended}, self.parts)


def _changes(lower: Keys, upper: Keys) -> Iterator[str]:
    for key, new in upper.items():
        is_one_value = not isinstance(new.value, list | dict)
        if is_one_value and key in lower and lower[key].text != new.text:
            yield new.text if key in ("name", "id") else f"{key} {new.text}"


def _name(keys: Keys) -> str | None:
    named = keys.get("id") or keys.get("name")
    return named.text if named else None


def _laid(lower: Keys, upper: Keys) -> Keys:
    """An override of one of the `kwargs` keeps the others, and a list of its values sweeps."""
    keys = lower | upper
    single = {key.removeprefix(KWARG): keys.pop(key) for key in upper if key.startswith(KWARG)}
    if not single:
        return keys
    where = next(iter(single.values())).where
    given = keys.get("kwargs", branch({}, where)).children()
    if not all(isinstance(old.value, dict) for old in given):
        return keys  # it is refused when it is read
    axes = [given, *(node.children() for node in single.values())]
    check_count(prod(map(len, axes)), where)
    merged = [old.value | dict(zip(single, new, strict=True)) for old, *new in product(*axes)]
    return keys | {"kwargs": listed([branch(mapping, where) for mapping in merged], where)}
