"""Exact answers, without learning."""

from typing import Any

from rlexp.solutions.solution import Solution
from rlexp.spec.load import Source, load_spec


def solve(spec: Source) -> list[dict[str, Any]]:
    """One dict for each configuration, as `rlexp solve --json` prints them.

    `spec` is a file, a bundled spec's name or a dict. It needs no agent, step size or budget.
    """
    return Solution.of(load_spec(spec, to_run=False)).as_json()
