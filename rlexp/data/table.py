"""A log's columns, whatever file they came from, and which of them plays which role."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

import numpy as np

from rlexp.core.arrays import Array, Bools, Floats
from rlexp.core.errors import InputError

Roles = Mapping[str, Sequence[str]]  # from a role to the names of its columns
NAMES = {  # ours, and those of D4RL, d3rlpy, Minari and Gymnasium
    "state": ("state", "states", "observation", "observations", "obs"),
    "action": ("action", "actions"),
    "reward": ("reward", "rewards"),
    "next_state": (
        "next_state",
        "next_states",
        "next_observation",
        "next_observations",
        "next_obs",
    ),
    "terminated": ("terminated", "terminal", "terminals", "terminations"),
    "truncated": ("truncated", "timeout", "timeouts", "truncations"),
    "episode": ("episode", "episode_id"),
}
FLAGS = {"true": 1.0, "yes": 1.0, "t": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "f": 0.0, "n": 0.0}
MOST_LISTED = 12


def key(name: str) -> str:
    """Equal for `Next State`, `next_state` and `nextState`. A prime still tells S′ from S."""
    return re.sub(r"[\W_]", "", re.sub("['′’]", "next", name.casefold()))


@lru_cache(maxsize=1024)
def word(text: str) -> str:
    """Equal for `left`, ` Left` and `left.`, and however an accent is encoded."""
    return unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold()


def listed(names: Collection[str]) -> str:
    return ", ".join([*names][:MOST_LISTED]) + ", ..." * (len(names) > MOST_LISTED)


@dataclass(frozen=True)
class Table:
    """Each column is flat, and holds numbers or text. An empty cell is NaN."""

    columns: Mapping[str, Array]
    place: Callable[[int], str]  # where a row is in the file, such as `line 7`

    def refuse(self, wrong: Bools, name: str, complaint: str) -> NoReturn:
        row = int(wrong.argmax())
        cell = self.columns[name][row]
        text = f"{cell:.12g}" if isinstance(cell, float) else str(cell).strip()
        shown = "empty or NaN" if text in ("", "nan") else repr(text[:40])
        raise InputError(f"{self.place(row)}: {name} is {shown}; {complaint}")

    def numbers(self, name: str, optional: Bools | None = None) -> Floats:
        """Cells in the `optional` rows may hold anything."""
        found = as_numbers(self.columns[name])
        wrong = ~np.isfinite(found) if optional is None else ~(np.isfinite(found) | optional)
        if wrong.any():
            self.refuse(wrong, name, "it must be a plain, finite number, such as -1234.5")
        return found

    def flags(self, name: str) -> Bools:
        found = as_numbers(self.columns[name], FLAGS)
        if (wrong := (found != 0) & (found != 1)).any():
            self.refuse(wrong, name, "it must be true or false, or 1 or 0")
        return found.astype(bool)

    def labels(self, name: str) -> Array:
        """Numbers if all the cells are, and otherwise words in lower case."""
        if np.isfinite(found := as_numbers(self.columns[name])).all():
            return found
        words = np.array([word(str(cell)) for cell in self.columns[name].tolist()])
        if (wrong := np.isin(words, ("", "nan"))).any():
            self.refuse(wrong, name, "every row needs one")
        return words


def as_numbers(column: Array, words: Mapping[str, float] = {}) -> Floats:
    """NaN for a cell that is no number."""
    if column.dtype.kind in "biuf":
        return column.astype(float)

    def number(cell: object) -> float:
        text = str(cell).strip().lower().replace("\N{MINUS SIGN}", "-")
        try:
            return words[text] if text in words else float(text)
        except ValueError:
            return np.nan

    return np.fromiter(map(number, column.tolist()), float, len(column))


def find_roles(names: Sequence[str], given: Roles) -> dict[str, list[str]]:
    """The columns of each role; none for a role that the log can do without."""
    taken = {key(name) for own in given.values() for name in own}
    free = [name for name in names if key(name) not in taken]
    roles = {role: _named(free, usual) for role, usual in NAMES.items()}
    for role, own in given.items():
        if missing := [name for name in own if not _named(names, [name])]:
            raise InputError(f"it has no column {missing[0]!r}, but {listed(names)}", "columns")
        roles[role] = [found for name in own for found in _named(names, [name])]
    if not roles["next_state"]:
        twins = ([f"next {name}", f"{name} next"] for name in roles["state"])
        roles["next_state"] = [found for twin in twins for found in _named(free, twin)]
    _check(roles, names, given)
    return roles


def _named(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The column with the first of these names that there is, or its numbered columns in order."""
    for stem in map(key, wanted):
        if exact := [name for name in names if key(name) == stem]:
            if len(exact) > 1:
                raise InputError(f"it has {len(exact)} columns named {exact[0]!r}; keep one")
            return exact
        found = ((re.fullmatch(stem + r"(\d+)", key(name)), name) for name in names)
        if numbered := sorted((int(match[1]), name) for match, name in found if match):
            numbers, columns = zip(*numbered, strict=True)
            if numbers[0] > 1 or (np.diff(numbers) != 1).any():
                raise InputError(f"a column is missing or repeated among {listed(columns)}")
            return list(columns)
    return []


def _check(roles: Roles, names: Sequence[str], given: Roles) -> None:
    unused = [name for name in names if not any(name in own for own in roles.values())]
    for role in ("state", "action", "reward"):
        if not roles[role]:
            raise InputError(
                f"it has no column `{role}`, but {listed(names)}; say which it is with "
                f"`columns: {{{role}: ...}}`"
            )
    for role, own in roles.items():
        if len(own) > 1 and "state" not in role:
            raise InputError(f"the {role} must be one column, not {listed(own)}")
    if not roles["terminated"] and "truncated" not in given:
        if done := _named(unused, ("done", "dones")):
            raise InputError(
                f"does {done[0]} mark terminal states or time limits? Values bootstrap only from "
                f"the second. Say `columns: {{terminated: {done[0]}}}` or `columns: {{truncated: "
                f"{done[0]}}}`; if it marks both, split it into `terminated` and `truncated`"
            )
        raise InputError(
            f"it has no column `terminated`, but {listed(names)}; add one, all false if the task "
            "never ends, or say which it is with `columns: {terminated: ...}`"
        )
    following = roles["next_state"] or [name for name in unused if "next" in key(name)]
    if following and len(roles["next_state"]) != len(roles["state"]):
        raise InputError(
            f"the state is {listed(roles['state'])}, and {listed(following)} cannot be matched to "
            "it; name the next state's columns with `columns: {next_state: [...]}`"
        )
