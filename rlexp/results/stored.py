"""Reading an experiment's folder."""

import io
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.errors import InputError
from rlexp.registry.config import HASH_DIGITS
from rlexp.results.folder import INDEX, read_index
from rlexp.results.records import FRESH_SEEDS, Record, grouped, swept_keys
from rlexp.results.run_files import RunInfo, read_arrays, read_csv_bytes, read_run, run_path
from rlexp.results.where import described, matching

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Stored:
    """Some configurations of one experiment. Only runs whose files are whole are ever read."""

    path: Path
    index: dict[str, Any]
    records: list[Record]
    known: dict[str, dict[int, RunInfo]] = field(default_factory=dict)
    selection: str = ""  # the filter that chose the records, such as `agent.name=sarsa`

    @classmethod
    def open(cls, path: Path, every: bool = False, where: Mapping[str, Any] | None = None) -> Self:
        """The configurations of the latest command or, with `every`, all that are stored."""
        if not (path / INDEX).is_file():
            raise InputError(f"{path} holds no experiment: it has no {INDEX}")
        index = read_index(path)
        try:
            records = [Record(**stored) for stored in index["configurations"]]
            if every:
                by_name = {record.config: record for record in [*records, *_all_records(path)]}
                by_name |= {record.config: record for record in records}
                records = [_with_all_runs(path, record) for record in by_name.values()]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"a description in {path} is damaged ({error})") from None
        return cls(path, index, matching(records, where or {}), selection=described(where or {}))

    @property
    def name(self) -> str:
        return str(self.index["name"])

    @property
    def description(self) -> str:
        return str(self.index["description"])

    @cached_property
    def keys(self) -> list[str]:
        return swept_keys(self.records)

    @cached_property
    def confirmations(self) -> dict[str, Record]:
        """The fresh-seed repeat of each winner that has one, by the winner's folder."""
        repeats = {name: Record(**stored) for name, stored in self.index["confirmations"].items()}
        return {name: repeat for name, repeat in repeats.items() if self.run_infos(repeat)}

    @cached_property
    def distinct(self) -> list[Record]:
        """One record for each way of learning: no fresh-seed repeats, and no two that differ only
        in what was looked at along the way.
        """
        records = [record for record in self.records if record.flat["seed"] < FRESH_SEEDS]
        twins = grouped(records or self.records, lambda record: record.apart_from())
        return [max(same, key=lambda r: (r.runs, r.settings["evaluate"])) for same in twins]

    def titled(self, title: str) -> str:
        return f"{title}, only {self.selection}" if self.selection else title

    def only(self, records: Iterable[Record]) -> Self:
        return replace(self, records=list(records))

    def run_infos(self, record: Record) -> dict[int, RunInfo]:
        """Of each finished run, by its number."""
        if record.config not in self.known:
            runs = {run: read_run(self.path, record.config, run) for run in range(record.runs)}
            self.known[record.config] = {run: read[0] for run, read in runs.items() if read}
        return self.known[record.config]

    def damaged(self, record: Record) -> list[Path]:
        """The CSVs that are there, but are not as they were written or have lost their .npz."""
        missing = set(range(record.runs)) - self.run_infos(record).keys()
        paths = (Path(run_path(self.path, record.config, run, "csv")) for run in sorted(missing))
        return [path for path in paths if path.exists()]

    def rows(self, record: Record) -> "pd.DataFrame":
        """The rows of every finished run, after a column `run`."""
        import pandas as pd

        runs = list(self.run_infos(record))
        texts = [read_csv_bytes(self.path, record.config, run) for run in runs]
        if not texts:
            return pd.DataFrame({"run": np.zeros(0, int)})
        body = texts[0].index(b"\n") + 1  # one parse for all: pandas takes a millisecond to start
        joined = b"".join([texts[0][:body], *(text[body:] for text in texts)])
        floats = dict.fromkeys(("return", "reward", "rmsve", "rms", "rmspbe", "weight_norm"), float)
        frame = pd.read_csv(io.BytesIO(joined), dtype={**floats, "average_reward": float})
        frame.insert(0, "run", np.repeat(runs, [text.count(b"\n") - 1 for text in texts]))
        return frame

    def arrays(self, record: Record, run: int) -> dict[str, Array]:
        """`weights` and, if they were asked for, `snapshots`, `visits` and `greedy_<metric>`."""
        if run not in self.run_infos(record):
            raise InputError(f"{record.config} has no finished run {run}")
        return read_arrays(self.path, record.config, run)


def experiments_in(path: Path) -> list[Path]:
    """The folder itself if it is an experiment, and the experiments in it."""
    found = [index.parent for index in [*path.glob(INDEX), *sorted(path.glob(f"*/{INDEX}"))]]
    if not found:
        reason = "holds no experiment" if path.is_dir() else "is not a folder"
        raise InputError(f"{path} {reason}; `rlexp run` writes one to results/<name>")
    return found


def _all_records(path: Path) -> list[Record]:
    """Another program's config.json is passed over, and so is a copy of one of our folders."""
    files = sorted(path.glob(f"*-{'[0-9a-f]' * HASH_DIGITS}/config.json"))
    described = [(file.parent.name, json.loads(file.read_bytes())) for file in files]
    return [Record(**stored) for name, stored in described if stored["config"] == name]


def _with_all_runs(path: Path, record: Record) -> Record:
    numbers = [file.stem[4:] for file in (path / record.config).glob("run_*.csv")]
    highest = max((int(number) for number in numbers if number.isdecimal()), default=-1)
    return replace(record, runs=max(record.runs, highest + 1))
