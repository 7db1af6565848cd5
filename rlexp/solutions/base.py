"""A question about a configuration, and its answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.errors import InputError
from rlexp.core.spaces import Space
from rlexp.registry.config import Config

Facts = dict[str, Any]  # by their keys in the JSON
Table = list[tuple[str, Sequence[Any] | Array]]  # columns, each with its heading
Piece = Facts | Table | str


@dataclass(frozen=True)
class Question:
    """Configurations of one task that agree on the `keys` have the same answer.

    A key that ends in a dot stands for all of that part's. If `work` raises `InputError`, the
    answer keeps what was yielded before, and says why it stops there.
    """

    title: str
    keys: tuple[str, ...]
    work: Callable[[Config], Iterator[Piece]]

    def depends_on(self, key: str) -> bool:
        return key in self.keys or key.partition(".")[0] + "." in ("env.", *self.keys)

    def answer(self, config: Config) -> "Answer":
        answer = Answer(self)
        try:
            for piece in self.work(config):
                if isinstance(piece, dict):
                    answer.facts |= piece
                else:
                    answer.text.append(piece)
        except InputError as error:
            answer.left_out = str(error)
        return answer


@dataclass(eq=False)
class Answer:
    question: Question
    facts: Facts = field(default_factory=dict)
    text: list[Table | str] = field(default_factory=list)
    left_out: str | None = None


def state_columns(space: Space) -> Table:
    """Each state's number and, on a grid, its coordinates."""
    states = np.arange(space.states)
    places = zip(space.names, np.unravel_index(states, space.grid), strict=True)
    return [("state", states), *(places if space.dimensions > 1 else ())]


def action_columns(actions: Sequence[str], values: Array) -> Table:
    """Of action values [S, A]. With one action they would repeat the state values."""
    columns: Table = [(f"q({a})", column) for a, column in zip(actions, values.T, strict=True)]
    return columns if 1 < len(columns) <= 8 else []


def tidy(number: float) -> float:
    """For a sentence: an error or a gain that is only rounding reads as 0."""
    return number if abs(number) > 1e-11 else 0.0
