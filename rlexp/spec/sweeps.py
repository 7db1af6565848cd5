"""From a part's keys to every combination of their values."""

from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from rlexp.core.parts import REQUIRED, Param, Settings
from rlexp.spec.options import NOT_SWEPT
from rlexp.spec.ranges import swept_values
from rlexp.spec.spelling import COMMAS, Variables
from rlexp.spec.tree import Fault, Keys, Node, check_count
from rlexp.spec.values import Reader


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
        for key, node in keys.items():
            memo = node, id(declared[key]), *variables.items()
            if memo not in self.read:
                self.read[memo] = self._values(prefix + key, node, declared[key], variables)
            axes[key], is_sweep = self.read[memo]
            if is_sweep:
                swept.add(key)
        for key, param in declared.items():
            if param.default is REQUIRED and key not in keys:
                self.errors.append(f"{where}: {prefix}{key}: missing; add it ({param.help})")
                axes[key] = []
        check_count(prod(map(len, axes.values())), where)
        defaults = {key: param.default for key, param in declared.items()}
        return [
            Choice(
                defaults | {key: value for key, (value, _) in zip(axes, picks, strict=True)},
                {key: node for key, (_, node) in zip(axes, picks, strict=True)},
                frozenset(swept),
                where,
            )
            for picks in product(*axes.values())
        ]

    def _values(
        self, key: str, node: Node, declared: Param, variables: Variables
    ) -> tuple[list[tuple[Any, Node]], bool]:
        reader, values = Reader(self.folder, variables), []
        try:
            items = swept_values(node, declared, variables)
            if items and key in NOT_SWEPT:
                raise Fault(node, f"takes one value, and cannot be swept; {COMMAS}")
        except Fault as fault:
            self.errors.append(fault.report(key))
            return [], False
        check_count(len(items or ()), node.where)
        for item in items or [node]:
            try:
                values.append((reader.value(item, declared), item))
            except Fault as fault:
                split = items and len(items) > 1 and item.text.isdecimal()
                hint = "; a comma separates values, so write decimals with a point" if split else ""
                self.errors.append(fault.report(key) + hint)
        return values, items is not None
