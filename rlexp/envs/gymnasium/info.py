"""Columns of a run's CSV from the `info` of its steps."""

import re
from typing import Any

import numpy as np

from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings


def info_columns(info: Settings | None) -> tuple[Column, ...]:
    return tuple(_column(name, given) for name, given in (info or {}).items())


def _column(name: str, given: Any) -> Column:
    if not re.fullmatch(r"\w[\w./-]*", name):
        raise InputError(f"{name!r} cannot name a column; use letters, digits and _ . / -", "info")
    keys = dict(given) if isinstance(given, dict) else {"aggregate": given}
    aggregate, maximize = keys.pop("aggregate", None), keys.pop("maximize", True)
    if keys or aggregate not in ("sum", "mean", "last") or not isinstance(maximize, bool):
        forms = "sum, mean or last; or, if less is better, {aggregate: sum, maximize: false}"
        raise InputError(f"for {name}, write {forms}", "info")
    return Column(name, maximize=maximize, aggregate=aggregate)


def number_in(info: Settings, name: str) -> float:
    try:
        return float(np.asarray(info.get(name, 0), float).item())
    except (TypeError, ValueError):
        raise ValueError(f"info[{name!r}] is {info[name]!r:.60}, not one number") from None
