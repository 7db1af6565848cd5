"""Reading an experiment's folder."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.errors import InputError
from rlexp.results.folder import INDEX, KEPT
from rlexp.results.index import holds_experiment, open_index, stored_records
from rlexp.results.manifest import Manifest, runs_in
from rlexp.results.records import FRESH_SEEDS, Record, grouped, swept_keys
from rlexp.results.run_csv import as_written, read_csv
from rlexp.results.run_files import RunInfo, run_path, unpack, whole_npz
from rlexp.results.where import described, matching

if TYPE_CHECKING:
    import pandas as pd


class NoWeights(InputError):
    pass


@dataclass(frozen=True)
class Stored:
    """Some configurations of one experiment. Only runs whose CSV is whole are ever read."""

    path: Path
    index: dict[str, Any]
    records: list[Record]
    known: dict[str, dict[int, RunInfo]] = field(default_factory=dict)
    selection: str = ""  # the filter that chose the records, such as `agent.name=sarsa`
    unfiltered: Sequence[Record] = ()  # the records that it chose from
    homes: dict[str, Path] = field(default_factory=dict)  # of records from other experiments

    @classmethod
    def open(cls, path: Path, every: bool = False, where: Mapping[str, Any] | None = None) -> Self:
        """The configurations of the latest command or, with `every`, all that are stored."""
        if not holds_experiment(path):
            raise InputError(f"{path} holds no experiment: it has no {INDEX}")
        index = open_index(path)
        records = [Record(**stored) for stored in index["configurations"]]
        if every:
            latest = {record.config for record in records}
            records += [record for record in stored_records(path) if record.config not in latest]
            records = [_with_all_runs(path, record) for record in records]
        return cls(path, index, matching(records, where or {}), {}, described(where or {}), records)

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
        stored = self.index["confirmations"]
        repeats = {
            record.config: replace(
                Record(**stored[record.config]), metric=record.metric, maximize=record.maximize
            )
            for record in self.records
            if record.config in stored
        }
        return {name: repeat for name, repeat in repeats.items() if self.run_infos(repeat)}

    @cached_property
    def distinct(self) -> list[Record]:
        """One record for each way of learning: no fresh-seed repeats, and no two that differ only
        in what was looked at along the way.
        """
        fresh = {record for record in self.records if record.flat["seed"] >= FRESH_SEEDS}
        originals = {r.apart_from("seed") for r in self.records if fresh and r not in fresh}
        repeats = {record for record in fresh if record.apart_from("seed") in originals}
        twins = grouped(
            (r for r in self.records if r not in repeats), lambda record: record.apart_from()
        )
        return [max(same, key=lambda r: (r.runs, r.settings["evaluate"])) for same in twins]

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        """Each version of rlexp, Python and the libraries that some run was made with."""
        infos = (info for record in self.records for info in self.run_infos(record).values())
        found: dict[str, list[str]] = {}
        for name, version in dict.fromkeys(pair for i in infos for pair in i.versions.items()):
            found.setdefault(name, []).append(version)
        return found

    def titled(self, title: str) -> str:
        return f"{title}, only {self.selection}" if self.selection else title

    def only(self, records: Iterable[Record]) -> Self:
        return replace(self, records=list(records))

    def folder_of(self, record: Record) -> Path:
        """The experiment that holds the record's files."""
        return self.homes.get(record.config, self.path)

    def run_infos(self, record: Record) -> dict[int, RunInfo]:
        """Of each finished run, by its number."""
        if record.config not in self.known:
            manifest = Manifest.read(self.folder_of(record), record.config, self.index)
            listed = sorted({*manifest.finished, *manifest.begun})
            infos = {run: manifest.readable(record, run) for run in listed if run < record.runs}
            self.known[record.config] = {run: info for run, info in infos.items() if info}
        return self.known[record.config]

    def damaged(self, record: Record) -> list[Path]:
        """The CSVs that are there, but are not the ones that their runs wrote."""
        folder, whole = self.folder_of(record), self.run_infos(record)
        present = runs_in(folder / record.config) if len(whole) < record.runs else []
        runs = (run for run in present if run < record.runs and run not in whole)
        return [Path(run_path(folder, record.config, run, "csv")) for run in runs]

    def edited(self, record: Record) -> list[Path]:
        """The CSVs that have been saved again, perhaps with more columns, and can still be read."""
        runs = (run for run, info in self.run_infos(record).items() if info.edited)
        return [Path(run_path(self.folder_of(record), record.config, run, "csv")) for run in runs]

    def csv(self, record: Record, run: int) -> bytes:
        """A finished run's CSV, as it was written."""
        folder, info = self.folder_of(record), self.run_infos(record)[run]
        if content := as_written(read_csv(folder, record.config, run), record, info):
            return content
        path = run_path(folder, record.config, run, "csv")
        raise InputError(f"{path} has changed since the results were opened; load them again")

    def rows(self, record: Record) -> "pd.DataFrame":
        """The rows of every finished run, after a column `run`."""
        import pandas as pd

        runs = list(self.run_infos(record))
        texts = [self.csv(record, run) for run in runs]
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
        if not (info := self.run_infos(record).get(run)):
            raise InputError(f"{record.config} has no finished run {run}")
        folder = self.folder_of(record)
        if npz := whole_npz(folder, record.config, run, info):
            return unpack(npz)
        path = Path(run_path(folder, record.config, run, "npz"))
        state = "is damaged, or is another run's" if path.exists() else "is missing"
        raise NoWeights(f"this needs weights, and {path} {state}; running the spec restores it")


def experiments_in(path: Path) -> list[Path]:
    """The folder itself if it is an experiment, and the experiments in it."""
    found = [folder for folder in [path, *sorted(path.glob("*/"))] if holds_experiment(folder)]
    if path in found and path / KEPT in found:
        found.remove(path / KEPT)
    if not found:
        reason = "holds no experiment" if path.is_dir() else "is not a folder"
        raise InputError(f"{path} {reason}; `rlexp run` writes one to results/<name>")
    return found


def _with_all_runs(path: Path, record: Record) -> Record:
    return replace(record, runs=max([record.runs - 1, *runs_in(path / record.config)]) + 1)
