"""Counting episodes, steps or iterations."""

from typing import Literal, NamedTuple, cast

Unit = Literal["episodes", "steps", "iterations"]


class Count(NamedTuple):
    """A point in a run, such as its budget or a snapshot."""

    number: int
    unit: Unit

    def __str__(self) -> str:
        return f"{self.number} {self.unit}"

    @classmethod
    def parse(cls, text: str) -> "Count":
        number, unit = text.split()
        return cls(int(number), cast(Unit, unit))
