"""Saved progress of unfinished batches: plain arrays, so nothing is ever unpickled."""

import io
import json
import uuid
import zipfile
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

import numpy as np

from rlexp import __version__
from rlexp.core.arrays import Array
from rlexp.engine.runs import BatchOfRuns, Lane, Saved
from rlexp.engine.start import start_batch
from rlexp.experiment.planning import Job
from rlexp.results.folder import Folder
from rlexp.results.run_files import run_path

Address = tuple[str, int]  # a configuration's name and a run's number
DAMAGE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


def _directory(folder: Folder) -> Path:
    """The arrays mirror the code's own attributes, so only the same version may read them."""
    return folder.private / "progress" / __version__


def new_path(folder: Folder) -> Path:
    return _directory(folder) / f"{uuid.uuid4().hex}.npz"


def save(folder: Folder, path: Path, saved: Saved) -> None:
    lanes, state = saved
    addresses = [lane and (lane.config.name, lane.run) for lane in lanes]
    packed, arrays = io.BytesIO(), dict[str, Any](state, addresses=json.dumps(addresses))
    np.savez(packed, **arrays)
    folder.write(path, packed.getbuffer())


def remove(path: Path) -> None:
    for file in (path, _rows(path)):
        file.unlink(missing_ok=True)


def _rows(path: Path) -> Path:
    """Where a batch keeps the rows that outgrow its memory."""
    return path.with_suffix(".rows")


def resume(job: Job, path: Path) -> BatchOfRuns:
    """The batch as it was saved or, if that cannot be read, from its beginning."""
    if job.checkpoint:
        try:
            with np.load(job.checkpoint) as saved:
                state: dict[str, Array] = dict(saved)
            return start_batch(job.lanes, state, _rows(path))
        except DAMAGE:
            pass
    return start_batch(job.live, spill=_rows(path))


def begun(folder: Folder, wanted: dict[Address, Lane]) -> list[Job]:
    """Jobs that carry on from saved progress. Their lanes are taken out of `wanted`."""
    jobs = []
    for rows in _directory(folder).glob("*.rows"):
        if not rows.with_suffix(".npz").exists():  # its batch was stopped before it was saved
            rows.unlink()
    for path, addresses in _saved(folder):
        lanes = [address and wanted.pop(tuple(address), None) for address in addresses]
        if any(lanes):
            jobs.append(Job(lanes, path))
        elif all(
            Path(run_path(folder.path, one[0], one[1], "csv")).exists() for one in addresses if one
        ):
            remove(path)  # its runs were finished in some other way
    return jobs


def discard(folder: Folder, names: Set[str]) -> None:
    """Remove the progress of every batch that has a run of one of these configurations."""
    for path, addresses in _saved(folder):
        if any(address and address[0] in names for address in addresses):
            remove(path)


def _saved(folder: Folder) -> Iterator[tuple[Path, list[Any]]]:
    for path in sorted(_directory(folder).glob("*.npz")):
        try:
            with np.load(path) as saved:
                addresses = json.loads(saved["addresses"].item())
        except DAMAGE:
            remove(path)
        else:
            yield path, addresses
