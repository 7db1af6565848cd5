"""Which run files belong to a configuration, and what made them. Its config.json holds this.

A run is listed as begun before it starts, and as finished after its command's last run. A kill
leaves it listed as begun, and its run info then comes from its files, as in format 1.
"""

import json
import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from rlexp.results.folder import CONFIG
from rlexp.results.json_text import Encoded
from rlexp.results.records import Record
from rlexp.results.run_csv import as_written, info_from_csv, read_csv
from rlexp.results.run_files import DAMAGE, RunInfo, Versions, read_run_info, run_path, whole_npz

RUN_FILE = re.compile(r"run_([0-9]{4,9})\.csv")


@dataclass
class Manifest:
    folder: Path
    config: str
    finished: dict[int, RunInfo] = field(default_factory=dict)
    begun: dict[int, Versions] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path, config: str, index: Mapping[str, Any]) -> Self:
        """Without a list, every run that is there counts as begun."""
        manifest = cls(folder, config)
        try:
            stored = json.loads((folder / config / CONFIG).read_bytes())
            for made in stored["made"] if stored["config"] == config else ():
                versions = dict(made["versions"])
                manifest.begun |= dict.fromkeys(made["begun"], versions)
                for run, info in made["finished"].items():
                    manifest.finished[int(run)] = _from_json(info, versions)
        except (*DAMAGE, AttributeError):
            versions = index["versions"] if index.get("format") == 1 else {}
            return cls(folder, config, begun=dict.fromkeys(runs_in(folder / config), versions))
        return manifest

    def readable(self, record: Record, run: int) -> RunInfo | None:
        """The run's info, if its CSV still has the numbers that it was written with."""
        content = read_csv(self.folder, self.config, run)
        for info in self._candidates(record, run, content) if content else ():
            if record.metric in info.scores and (original := as_written(content, record, info)):
                return info._replace(edited=original != content)
        return None

    def reusable(self, record: Record, runs: Iterable[int]) -> dict[int, RunInfo]:
        """Those of the runs that are readable and have their weights too."""
        return {
            run: info
            for run in runs
            if (info := self.readable(record, run))
            and whole_npz(self.folder, self.config, run, info)
        }

    def foreign_files(self, run: int) -> Iterator[Path]:
        """The files that have the run's names, and are not known to be its own."""
        place, info = (self.folder, self.config, run), self.finished.get(run)
        csv, npz = run_path(*place, "csv"), run_path(*place, "npz")
        if os.path.exists(csv):
            if not (info and zlib.crc32(read_csv(*place)) == info.crc32):
                yield Path(csv)
        elif run in self.begun:  # a kill between the two files
            return
        if os.path.exists(npz) and not (info and whole_npz(*place, info)):
            yield Path(npz)

    def finish(self, infos: Mapping[int, RunInfo]) -> None:
        self.finished |= infos
        for run in infos:
            self.begun.pop(run, None)

    def as_json(self) -> list[dict[str, Any]]:
        """The runs, grouped by the versions that made them."""
        finished, begun = sorted(self.finished.items()), sorted(self.begun.items())
        made = [info.versions for _, info in finished] + [versions for _, versions in begun]
        return [
            {
                "versions": Encoded(json.dumps(versions)),
                "begun": [run for run, own in begun if own == versions],
                "finished": {run: _to_json(i) for run, i in finished if i.versions == versions},
            }
            for versions in map(dict, dict.fromkeys(tuple(one.items()) for one in made))
        ]

    def _candidates(self, record: Record, run: int, csv: bytes) -> Iterator[RunInfo]:
        if run in self.finished:
            yield self.finished[run]
        if run in self.begun:
            info = read_run_info(self.folder, self.config, run) or info_from_csv(csv, record)
            if info:
                yield info._replace(versions=self.begun[run])


def runs_in(path: Path) -> list[int]:
    """The numbers of the CSVs in a configuration's folder."""
    names = os.listdir(path) if path.is_dir() else ()
    return sorted(int(match[1]) for name in names if (match := RUN_FILE.fullmatch(name)))


def _to_json(info: RunInfo) -> Encoded:
    def spelled(scores: Mapping[str, Sequence[float]]) -> dict[str, list[float | str]]:
        """JSON has no NaN or infinity."""
        return {k: [x if math.isfinite(x) else str(x) for x in xs] for k, xs in scores.items()}

    stored = dict(info._asdict(), scores=spelled(info.scores), greedy=spelled(info.greedy))
    del stored["versions"], stored["edited"]
    return Encoded(json.dumps(stored))


def _from_json(stored: dict[str, Any], versions: Versions) -> RunInfo:
    scores = {name: (float(mean), float(final)) for name, (mean, final) in stored["scores"].items()}
    greedy = {name: [*map(float, values)] for name, values in stored["greedy"].items()}
    return RunInfo(**dict[str, Any](stored, scores=scores, greedy=greedy, versions=versions))
