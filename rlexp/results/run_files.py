"""One run's two files: the CSV, and an .npz with its weights and its run info."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlexp.core.arrays import Array
from rlexp.engine.recorder import Run
from rlexp.results.scores import Scores, scores


class RunInfo(NamedTuple):
    """What a summary needs of a run, and the checksum by which its CSV is known to be whole."""

    crc32: int
    diverged: bool
    steps: int
    episodes: int
    truncated: int
    growth: float
    scores: Scores


class RunFiles(NamedTuple):
    config: str
    run: int
    info: RunInfo
    csv: bytes
    npz: bytes


def run_path(folder: Path, config: str, run: int, suffix: str) -> str:
    """As text: building a `Path` takes as long as writing a small file."""
    return f"{folder}/{config}/run_{run:04d}.{suffix}"


def read_csv_bytes(folder: Path, config: str, run: int) -> bytes:
    with open(run_path(folder, config, run, "csv"), "rb") as file:
        return file.read()


def encode(config: str, number: int, run: Run, budget_in_steps: bool) -> RunFiles:
    csv = _csv(run.columns)
    counts = run.steps, run.episodes, run.truncated, run.growth
    info = RunInfo(zlib.crc32(csv), run.diverged, *counts, scores(run.columns, budget_in_steps))
    packed = io.BytesIO()
    arrays: dict[str, Any] = run.arrays | {"receipt": json.dumps(info._asdict()).encode()}
    np.savez(packed, **arrays)
    return RunFiles(config, number, info, csv, packed.getvalue())


def _csv(columns: dict[str, Array]) -> bytes:
    """One format call for the whole table: pandas would take ten times as long."""
    formats, filled = [], []
    for column in columns.values():
        if column.dtype.kind != "f":
            formats.append("%s")
        elif np.isnan(column).all():
            formats.append("")
            continue
        elif (abs(column) < 1e12).all() and (column == np.rint(column)).all():
            formats.append("%d")
        else:
            formats.append("%.12g")
        filled.append(column.tolist())
    rows = len(filled[0])
    cells: list[Any] = [None] * (rows * len(filled))
    for place, values in enumerate(filled):
        cells[place :: len(filled)] = values
    return (",".join(columns) + "\n" + ((",".join(formats) + "\n") * rows) % tuple(cells)).encode()


def read_run(folder: Path, config: str, run: int) -> tuple[RunInfo, bytes] | None:
    """The info and the CSV, or None unless both files are there and whole."""
    try:
        csv = read_csv_bytes(folder, config, run)
        with zipfile.ZipFile(run_path(folder, config, run, "npz")) as packed:
            stored = packed.read("receipt.npy")
        # The JSON follows the .npy header, which would take longer to parse than all the rest.
        info = RunInfo(**json.loads(stored[stored.index(b"\n", 10) :]))
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError):
        return None
    return (info, csv) if zlib.crc32(csv) == info.crc32 else None


def read_arrays(folder: Path, config: str, run: int) -> dict[str, Array]:
    with np.load(run_path(folder, config, run, "npz")) as arrays:
        return {name: arrays[name] for name in arrays.files if name != "receipt"}
