"""The rows of every lane, in bounded memory."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Floats, Ints
from rlexp.core.errors import RunError
from rlexp.core.lanes import PerLane

MEMORY_BYTES = 2**25


class Rows(PerLane):
    """The latest rows are in a table [L, rows, width]. When that is full, they move to a file.

    The file only grows, so saved progress stays valid beside it.
    """

    def __init__(self, lanes: int, width: int) -> None:
        self.table = np.zeros((lanes, 0, width))
        self.count = np.zeros(lanes, np.intp)  # of all of each lane's rows
        self.spilled = np.zeros(lanes, np.intp)
        self.pages = np.zeros((lanes, 0, 2), np.intp)  # where in the file, and how many rows
        self.path: Path | None = None
        self.file: BinaryIO | None = None

    def write(self, lanes: Ints, numbers: Ints, values: Floats) -> None:
        """Rows `values` [n, width], which carry on from each lane's earlier ones."""
        if int(numbers.max(initial=0)) >= limits.ROWS + 1:
            raise RunError(
                f"a run's CSV may have at most {limits.ROWS:,} rows, and one has more episodes; "
                "give it fewer steps"
            )
        needed = int((numbers - self.spilled[lanes]).max(initial=0)) + 1
        if needed > self.table.shape[1] and self.table.nbytes > MEMORY_BYTES:
            self._spill()
            needed = int((numbers - self.spilled[lanes]).max()) + 1
        if needed > (have := self.table.shape[1]):
            more = max(needed - have, have // 2 + 64)
            self.table = np.pad(self.table, ((0, 0), (0, more), (0, 0)))
        self.table[lanes, numbers - self.spilled[lanes]] = values
        np.maximum.at(self.count, lanes, numbers + 1)

    def reader(self, lane: int) -> Callable[[], Floats]:
        """Gives the lane's rows so far, even after it has retired."""
        latest = self.table[lane, : self.count[lane] - self.spilled[lane]].copy()
        pages = self.pages[lane].tolist()

        def read() -> Floats:
            earlier = []
            for offset, rows in pages:
                self._opened().seek(offset)
                page = self._opened().read(rows * latest.shape[1] * latest.itemsize)
                earlier.append(np.frombuffer(page).reshape(rows, latest.shape[1]))
            return np.concatenate([*earlier, latest])

        return read

    def _spill(self) -> None:
        file, page = self._opened(), []
        for lane, rows in enumerate((self.count - self.spilled).tolist()):
            page.append((file.seek(0, 2), rows))
            file.write(self.table[lane, :rows].data)
        file.flush()
        self.pages = np.concatenate([self.pages, np.array(page)[:, None]], 1)
        self.spilled[:] = self.count

    def _opened(self) -> BinaryIO:
        if self.file is None:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self.file = self.path.open("a+b") if self.path else tempfile.TemporaryFile()  # noqa: SIM115
        return self.file

    def __del__(self) -> None:
        if self.file:
            self.file.close()
