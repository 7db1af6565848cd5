"""What `rlexp tune` tried, as it is stored beside the winners' runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rlexp.core.errors import InputError
from rlexp.results.stored import Stored

FILE = "search.json"


@dataclass(frozen=True)
class Axis:
    """A key that was searched from `low` to `high`, each times a `unit` such as `/8`."""

    key: str
    low: float
    high: float
    unit: str
    log: bool

    @property
    def name(self) -> str:
        """Of the numbers on it, such as `agent.alpha*8` or `agent.beta/alpha`."""
        return self.key + self.unit.translate(str.maketrans("*/", "/*"))


@dataclass(frozen=True)
class Trial:
    point: list[float]  # on each axis
    config: str | None  # None where the settings do not go together
    runs: int
    diverged: bool
    score: float | None  # None for one that failed, which counts as the worst
    pruned: bool = False


@dataclass(frozen=True)
class Search:
    """Of one method. `config` is the winner's folder, or that of its repeat on fresh seeds. If no
    trial has a score, it is the folder of one of them.
    """

    method: str
    config: str
    by: Literal["mean", "final"]
    axes: list[Axis]
    trials: list[Trial]
    winner: int | None  # its place among the trials
    edges: list[str]  # the keys whose best value may lie beyond the range


def search_bytes(searches: Sequence[Search]) -> bytes:
    return json.dumps([asdict(search) for search in searches]).encode()


def read_searches(stored: Stored) -> list[Search]:
    """Those whose winners are among the stored configurations."""
    path, configs = stored.path / FILE, {record.config for record in stored.records}
    try:
        found = json.loads(path.read_bytes()) if path.exists() else []
        return [_search(**search) for search in found if search["config"] in configs]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}); `rlexp tune` writes it again") from None


def _search(axes: list[Any], trials: list[Any], **rest: Any) -> Search:
    return Search(axes=[Axis(**a) for a in axes], trials=[Trial(**t) for t in trials], **rest)


def trial_table(searches: Sequence[Search]) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows and columns of trials.csv."""
    rows = [
        {"method": search.method, "trial": number, "won": number == search.winner}
        | {axis.name: at for axis, at in zip(search.axes, trial.point, strict=True)}
        | asdict(trial)
        for search in searches
        for number, trial in enumerate(search.trials)
    ]
    keys = dict.fromkeys(axis.name for search in searches for axis in search.axes)
    return rows, ["method", "trial", *keys, "runs", "diverged", "pruned", "score", "won", "config"]
