"""One run's two files: the CSV, and an .npz with its weights and its run info."""

import io
import json
import platform
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlexp import __version__
from rlexp.core.arrays import Array
from rlexp.engine.clipping import CLIPPED
from rlexp.engine.runs import FINDINGS, Run
from rlexp.results.scores import Scores, scores

Versions = Mapping[str, str]
LIBRARIES = ("numpy", "scipy", "gymnasium")
GREEDY = "greedy_"  # starts the name of each array of evaluation scores
COMPRESS_BYTES = 2**17  # smaller files are not worth the time
# What zipfile and zlib raise on damaged bytes; a flipped flag can even ask for a password.
DAMAGE = (OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError)
ZIP_DAMAGE = (*DAMAGE, zipfile.BadZipFile, zlib.error)


class RunInfo(NamedTuple):
    """What a summary needs of a run, and the checksums by which its files are known."""

    crc32: int
    diverged: bool
    steps: int
    episodes: int
    truncated: int
    growth: float
    scores: Scores
    # The .npz holds the fields above as JSON, under the name `receipt`.
    greedy: Mapping[str, Sequence[float]] = {}
    clipped: float = 0.0  # the share of observations outside the features' bounds
    findings: Mapping[str, Any] = {}  # of a batch agent, such as what its data lacks
    npz_crc32: int | None = None
    versions: Versions = {}  # noqa: RUF012
    edited: bool = False  # whether the CSV has been saved again, with its numbers unchanged


STORED_FIELDS = RunInfo._fields[: RunInfo._fields.index("greedy")]


class RunFiles(NamedTuple):
    config: str
    run: int
    info: RunInfo
    csv: bytes
    npz: bytes


@cache
def installed_versions() -> Versions:
    own = {"rlexp": __version__, "python": platform.python_version()}
    return own | {library: version(library) for library in LIBRARIES}


def run_path(folder: Path, config: str, run: int, suffix: str) -> str:
    """As text: building a `Path` takes as long as writing a small file."""
    return f"{folder}/{config}/run_{run:04d}.{suffix}"


def read_file(folder: Path, config: str, run: int, suffix: str) -> bytes:
    with open(run_path(folder, config, run, suffix), "rb", buffering=0) as file:
        return file.read()


def encode(config: str, number: int, run: Run, budget_in_steps: bool) -> RunFiles:
    csv = format_csv(run.columns)
    counts = run.steps, run.episodes, run.truncated, run.growth
    info = RunInfo(zlib.crc32(csv), run.diverged, *counts, scores(run.columns, budget_in_steps))
    stored = json.dumps(dict(zip(STORED_FIELDS, info, strict=False))).encode()
    packed, arrays = io.BytesIO(), dict[str, Any](run.arrays, receipt=stored)
    (np.savez_compressed if _compresses(run.arrays) else np.savez)(packed, **arrays)
    npz = packed.getvalue()
    info = info._replace(
        **_summed_up(run.arrays), npz_crc32=zlib.crc32(npz), versions=installed_versions()
    )
    return RunFiles(config, number, info, csv, npz)


def _compresses(arrays: dict[str, Array]) -> bool:
    """Whether they are large and mostly repeat one number, as untouched weights do."""
    if sum(array.nbytes for array in arrays.values()) < COMPRESS_BYTES:
        return False
    numbers = np.concatenate(
        [array.ravel() for array in arrays.values() if array.dtype.kind != "S"]
    )
    return bool(np.count_nonzero(numbers[1:] == numbers[:-1]) > len(numbers) / 2)


def _summed_up(arrays: Mapping[str, Array]) -> dict[str, Any]:
    """The fields of a `RunInfo` that are stored as arrays."""
    names = (name for name in arrays if name.startswith(GREEDY))
    greedy = {name.removeprefix(GREEDY): arrays[name].tolist() for name in names}
    findings = json.loads(arrays[FINDINGS].item()) if FINDINGS in arrays else {}
    return {"greedy": greedy, "clipped": float(arrays.get(CLIPPED, 0)), "findings": findings}


def format_csv(columns: dict[str, Array]) -> bytes:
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


def read_run_info(folder: Path, config: str, run: int) -> RunInfo | None:
    """The info that the run's .npz gives, or None if that is missing or damaged."""
    try:
        npz = read_file(folder, config, run, "npz")
        with np.lib.npyio.NpzFile(io.BytesIO(npz)) as arrays:
            if not arrays.zip or arrays.zip.testzip():
                return None
            # The JSON follows the .npy header, which would take longer to parse than all the rest.
            npy = arrays.zip.read("receipt.npy")
            stored = json.loads(npy[npy.index(b"\n", 10) :])
            return RunInfo(**stored, **_summed_up(arrays), npz_crc32=zlib.crc32(npz))
    except ZIP_DAMAGE:
        return None


def whole_npz(folder: Path, config: str, run: int, info: RunInfo) -> bytes | None:
    """None if it is missing, or is not the one that `info` describes."""
    try:
        npz = read_file(folder, config, run, "npz")
    except OSError:
        return None
    return npz if zlib.crc32(npz) == info.npz_crc32 else None


def unpack(npz: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(npz)) as arrays:
        return {name: arrays[name] for name in arrays.files if name != "receipt"}
