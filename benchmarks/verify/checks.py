"""A check runs or solves a bundled spec, and yields one row for each value that it compares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import rlexp
from benchmarks.verify.rows import Row

CONFIGS = Path(__file__).parents[2] / "configs"
EXACT, SIMULATED = "exact", "independent simulation"
Rows = Iterator[Row]


def read_off(figure: str) -> str:
    return f"Sutton & Barto, Figure {figure}, read off the figure"


@dataclass(frozen=True)
class Trial:
    """A bundled spec. Keyword arguments replace its top-level keys, and None removes one."""

    spec: str
    check: str
    out: Path

    def run(self, **changes: Any) -> rlexp.Results:
        """A changed spec gets its own folder, so that the bundled one's stays as it was written."""
        if changes:
            return rlexp.run(self._changed(changes), out=self.out / f"{self.spec}-{self.check}")
        return rlexp.run(self.spec, out=self.out / self.spec)

    def solve(self, **changes: Any) -> list[dict[str, Any]]:
        return rlexp.solve(self._changed(changes))

    def _changed(self, changes: dict[str, Any]) -> dict[str, Any]:
        written = yaml.safe_load((CONFIGS / f"{self.spec}.yaml").read_bytes())
        return {key: value for key, value in (written | changes).items() if value is not None}


@dataclass(frozen=True)
class Check:
    spec: str
    source: str
    compare: Callable[[Trial], Rows]

    @property
    def name(self) -> str:
        return self.compare.__name__

    def rows(self, out: Path) -> list[Row]:
        """Results that are already under `out` are reused."""
        return list(self.compare(Trial(self.spec, self.name, out)))


def check(spec: str, source: str) -> Callable[[Callable[[Trial], Rows]], Check]:
    return lambda compare: Check(spec, source, compare)


def where(frame: pd.DataFrame, **agent: Any) -> pd.DataFrame:
    """The rows with these agent settings; write `lambda_` for lambda."""
    for key, value in agent.items():
        frame = frame[frame[f"agent.{key.removesuffix('_')}"] == value]
    return frame


def score(results: rlexp.Results, column: str = "mean", /, **agent: Any) -> float:
    """A column of the summary, for the one configuration with these agent settings."""
    return float(where(results.summary, **agent)[column].item())
