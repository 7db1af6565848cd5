"""Counting episodes or steps."""

from typing import Literal, NamedTuple

Unit = Literal["episodes", "steps"]


class Count(NamedTuple):
    """A point in a run, such as its budget or a snapshot."""

    number: int
    unit: Unit

    def __str__(self) -> str:
        return f"{self.number} {self.unit}"

    @classmethod
    def parse(cls, text: str) -> "Count":
        number, unit = text.split()
        return cls(int(number), "steps" if unit == "steps" else "episodes")
