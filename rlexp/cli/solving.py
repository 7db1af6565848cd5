"""`rlexp solve`."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlexp.cli.terminal import advise, print_table, say
from rlexp.solutions.base import Table
from rlexp.solutions.solution import Solution
from rlexp.spec.load import load_spec
from rlexp.spec.overrides import parse_assignment

MOST_ROWS, AT_EACH_END = 50, 5
ROUNDING = 1e-12  # of a column's largest number
INDENT = "  "


def solve_spec(spec: str, assignments: Sequence[str], as_json: bool) -> None:
    solution = Solution.of(load_spec(spec, [*map(parse_assignment, assignments)], to_run=False))
    if as_json:
        objects = (json.dumps(found, allow_nan=False) for found in solution.as_json())
        print("[\n" + ",\n".join(objects) + "\n]")
        advise(f"{title}: left out. {a.left_out}" for title, a in solution.titled() if a.left_out)
        return
    shown = [(title, a) for title, a in solution.titled() if a.text or a.left_out]
    for place, (title, answer) in enumerate(shown):
        if place:
            say()
        say(title)
        for piece in answer.text:
            if isinstance(piece, str):
                say(INDENT + piece)
            else:
                _print_abridged(piece)
        if answer.left_out:
            say(f"{INDENT}{'The rest is left' if answer.text else 'Left'} out. {answer.left_out}")


def _print_abridged(table: Table) -> None:
    rows = list(zip(*(_cells(column) for _, column in table), strict=True))
    hidden = len(rows) - 2 * AT_EACH_END if len(rows) > MOST_ROWS else 0
    if hidden:
        rows[AT_EACH_END:-AT_EACH_END] = [("...",) * len(table)]
    print_table([heading for heading, _ in table], rows, 2 * INDENT)
    if hidden:
        say(f"{2 * INDENT}({hidden:,} rows are not shown; --json has them all)")


def _cells(column: Any) -> list[str]:
    values = np.asarray(column)
    if values.dtype.kind != "f":
        return list(map(str, values))
    values = np.where(abs(values) <= ROUNDING * abs(values).max(), 0, values)
    sign = " " if (values < 0).any() else ""
    return [f"{value:{sign}.6g}" for value in values]
