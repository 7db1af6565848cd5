"""Reading a run's CSV after git, pandas or a spreadsheet has saved it again."""

import csv
import io
import zlib
from pathlib import Path

import numpy as np

from rlexp.core.arrays import Array
from rlexp.results.records import Record
from rlexp.results.run_files import DAMAGE, RunInfo, format_csv, read_file
from rlexp.results.scores import scores

RUNAWAY_NORM = 1000  # tells a run that stopped by diverging from a file that was cut short


def read_csv(folder: Path, config: str, run: int) -> bytes:
    """With rlexp's own line ends. Empty if it is missing."""
    try:
        content = read_file(folder, config, run, "csv")
    except OSError:
        return b""
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content


def as_written(content: bytes, record: Record, info: RunInfo) -> bytes | None:
    """The CSV that the run wrote, or None if any of its numbers has changed.

    Quotes, the spelling of numbers and added columns make no difference.
    """
    if zlib.crc32(content) == info.crc32:
        return content
    try:
        content = format_csv(_columns(content, record))
    except (*DAMAGE, IndexError, csv.Error):
        return None
    return content if zlib.crc32(content) == info.crc32 else None


def info_from_csv(content: bytes, record: Record) -> RunInfo | None:
    """For a run that has nothing but its CSV. None unless that reaches the end of the run."""
    number, unit = record.budget
    try:
        columns = _columns(content, record)
        if "end" in columns:
            ends = columns["end"].tolist()
            diverged, truncated = ends[-1] == "diverged", ends.count("truncated")
            counts = {
                "steps": int(columns["steps"].sum()),
                "episodes": ends.count("terminated") + truncated,
            }
        else:
            reached = int(columns[record.columns[0].name][-1])
            norm = columns.get("weight_norm", [0])[-1]
            diverged = not norm < (RUNAWAY_NORM if reached < number else np.inf)
            counts, truncated = {"steps": 0, "episodes": 0, unit: reached}, 0
        if not diverged and counts[unit] < number:
            return None
        crc32, found = zlib.crc32(format_csv(columns)), scores(columns, unit == "steps")
    except (*DAMAGE, IndexError, csv.Error):
        return None
    return RunInfo(crc32, diverged, counts["steps"], counts["episodes"], truncated, 0.0, found)


def _columns(content: bytes, record: Record) -> dict[str, Array]:
    """The columns that rlexp wrote, in its order."""
    text = io.StringIO(content.decode("utf-8-sig", "replace"), newline="")
    header, *rows = filter(any, csv.reader(text))
    places = {column.name: header.index(column.name) for column in record.columns}
    return {
        name: np.array([row[place] or "nan" for row in rows], str if name == "end" else float)
        for name, place in places.items()
    }
