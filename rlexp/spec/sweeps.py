"""From a part's keys to every combination of their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from rlexp.core.parts import REQUIRED, Param, Settings
from rlexp.spec import spelling
from rlexp.spec.options import NOT_SWEPT
from rlexp.spec.ranges import range_values
from rlexp.spec.spelling import COMMAS, Multiple, Variables
from rlexp.spec.tree import Fault, Keys, Node, check_count
from rlexp.spec.values import Reader, is_numeric, members, nesting

# `2,500` and `100,000` may each be one number, while `100,200` and `10,50,100` are surely lists.
THOUSANDS = re.compile(r"((\d{3},)*([1-9]\d?,\d{3},?)+|\d+(,\d{3})*,0\d\d(,\d{3})*)( ?[a-z]+)?")


@dataclass(frozen=True)
class Choice:
    """One value for each key of a part, with the nodes of those that the spec gave."""

    settings: Settings
    nodes: Keys
    swept: frozenset[str]
    where: str


@dataclass
class Sweeper:
    folder: Path
    errors: list[str]
    read: dict[Any, tuple[list[tuple[Any, Node]], bool]] = field(default_factory=dict)

    def choices(
        self, prefix: str, keys: Keys, declared: dict[str, Param], where: str, variables: Variables
    ) -> list[Choice]:
        """Every combination, or none if a key has no usable value."""
        axes, swept = {}, set()
        keys = keys | {  # a default that is a multiple, such as "alpha", counts as written
            key: Node(param.default, where, bare=True)
            for key, param in declared.items()
            if key not in keys and isinstance(param.default, str) and is_numeric(param)
        }
        for key, node in keys.items():
            memo = node, id(declared[key]), *variables.items()
            if memo not in self.read:
                self.read[memo] = self._values(prefix, key, node, declared, variables)
            axes[key], is_sweep = self.read[memo]
            if is_sweep:
                swept.add(key)
        for key, param in declared.items():
            if param.default is REQUIRED and key not in keys:
                self.errors.append(f"{where}: {prefix}{key}: missing; add it ({param.help})")
                axes[key] = []
        check_count(prod(map(len, axes.values())), where)
        defaults = {key: param.default for key, param in declared.items()}
        choices = (
            Choice(
                defaults | {key: value for key, (value, _) in zip(axes, picks, strict=True)},
                {key: node for key, (_, node) in zip(axes, picks, strict=True)},
                frozenset(swept),
                where,
            )
            for picks in product(*axes.values())
        )
        return [one for one in choices if self._multiply_out(prefix, one, declared, variables)]

    def _values(
        self, prefix: str, key: str, node: Node, declared: dict[str, Param], variables: Variables
    ) -> tuple[list[tuple[Any, Node]], bool]:
        reader, values, param = Reader(self.folder, variables), [], declared[key]
        try:
            items = _swept_values(node, param, variables)
            # A part's own lists, such as [64,128], hold no thousands.
            if isinstance(node.value, list) and (items or not prefix):
                _refuse_thousands(node)
            if items and prefix + key in NOT_SWEPT:
                raise Fault(node, f"takes one value, and cannot be swept; {COMMAS}")
        except Fault as fault:
            self.errors.append(fault.report(prefix + key))
            return [], False
        check_count(len(items or ()), node.where)
        for item in items or [node]:
            multiple = is_numeric(param) and spelling.multiple(item.value, variables)
            try:
                follows = multiple and prefix and multiple.key in declared
                values.append((multiple if follows else reader.value(item, param), item))
            except Fault as fault:
                split = items and len(items) > 1 and item.text.isdecimal()
                hint = "; a comma separates values, so write decimals with a point" if split else ""
                self.errors.append(fault.report(prefix + key) + hint)
        return values, items is not None

    def _multiply_out(
        self, prefix: str, choice: Choice, declared: dict[str, Param], variables: Variables
    ) -> bool:
        """Replace each multiple by its value, and say whether all of them have one."""
        given = dict(choice.settings)
        for key, node in choice.nodes.items():
            if isinstance(multiple := given[key], Multiple):
                base = given[multiple.key]
                try:
                    if type(base) not in (int, float):
                        raise Fault(node, f"{node.text} needs `{multiple.key}` set to a number")
                    reader = Reader(self.folder, {**variables, multiple.key: base})
                    choice.settings[key] = reader.value(node, declared[key])
                except Fault as fault:
                    self.errors.append(fault.report(prefix + key))
                    return False
        return True


def _swept_values(node: Node, declared: Param, variables: Variables) -> list[Node] | None:
    """The values that are swept, or None if the node is a single value."""
    depth, first = 0, node
    while isinstance(first.value, list):
        if not first.value:
            if declared.default == [] and first is node:
                return None
            raise Fault(first, "the list is empty; give at least one value")
        depth, first = depth + 1, first.value[0]
    if depth <= nesting(declared.type) and not _is_range(node, declared):
        return None
    whole, values = members(declared.type)[0] is int, []
    for item in node.children():
        is_range = _is_range(item, declared)
        values += range_values(item, variables, whole, may_search=True) if is_range else [item]
        check_count(len(values), node.where)
    return values


def _is_range(node: Node, declared: Param) -> bool:
    return isinstance(node.value, dict) and is_numeric(declared)


def _refuse_thousands(node: Node) -> None:
    for text in _unspaced(node.children()):
        if len(text) < 200 and THOUSANDS.fullmatch(text):
            raise Fault(
                node,
                f"the comma in {text} makes several values; write one number without "
                "commas, or put a space after each comma of a list",
            )


def _unspaced(items: list[Node]) -> Iterator[str]:
    """The text of each stretch of a list that has no space after its commas."""
    stretch: list[str] = []
    for item in items:
        if not item.joined:
            yield ",".join(stretch)
            stretch = []
        stretch.append(item.text if item.bare else "?")
    yield ",".join(stretch)
