"""Finding and deleting the stored configurations that the latest command does not have."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rlexp.results.folder import CONFIG, PRUNED, Folder, reporting_disk_errors
from rlexp.results.index import stored_records
from rlexp.results.manifest import Manifest, runs_in
from rlexp.results.records import Record
from rlexp.results.run_files import run_path
from rlexp.results.stored import Stored

DIGEST = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Unused:
    record: Record
    runs: int
    files: list[Path]  # only what rlexp wrote and nobody has changed

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)


def unused(stored: Stored) -> list[Unused]:
    """A repeat on fresh seeds is in use for as long as its winner is."""
    used = {record.config for record in [*stored.records, *stored.confirmations.values()]}
    return [
        Unused(record, len(runs_in(stored.path / record.config)), [*_own_files(stored, record)])
        for record in stored_records(stored.path)
        if record.config not in used and not (stored.path / record.config).is_symlink()
    ]


def delete(folder: Folder, configurations: list[Unused]) -> None:
    """A folder that holds someone's own files stays, with those files."""
    inputs = _inputs([one.record for one in configurations])
    for one in configurations:
        for file in one.files:
            _remove(file)
        with suppress(OSError):
            (folder.path / one.record.config).rmdir()
    for digest in inputs - _inputs(stored_records(folder.path)):
        _remove(folder.path / "inputs" / digest)


def _own_files(stored: Stored, record: Record) -> Iterator[Path]:
    """config.json comes last, so that an interrupted deletion can be finished."""
    manifest = Manifest.read(stored.path, record.config, stored.index)
    manifest.finish(
        {run: info for run in manifest.begun if (info := manifest.readable(record, run))}
    )
    for run in manifest.finished:
        files = {Path(run_path(stored.path, record.config, run, end)) for end in ("csv", "npz")}
        yield from filter(Path.exists, files.difference(manifest.foreign_files(run)))
    yield from (stored.path / record.config).glob(PRUNED)
    yield stored.path / record.config / CONFIG


def _inputs(records: list[Record]) -> set[str]:
    return set(DIGEST.findall(json.dumps([record.as_json() for record in records])))


def _remove(path: Path) -> None:
    with reporting_disk_errors(path):
        path.unlink(missing_ok=True)
