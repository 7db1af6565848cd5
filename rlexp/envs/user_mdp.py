"""The user's own finite task."""

import io
import zipfile
from typing import Literal

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Attachment, param, register
from rlexp.envs.finite import END, FiniteTask

Row = tuple[int, int, int | Literal["end"], float, float]


@register("mdp")
class UserMDP(FiniteTask):
    """A finite task of your own, written in the spec or read from an .npz file.

    States and actions count from 0, and every state needs rows for every action. The file holds
    the arrays `transitions` and `start`, with -1 for the next state `end`.
    """

    transitions: list[Row] | None = param(
        None, "Rows of state, action, next state or `end`, probability, reward", min_length=1
    )
    start_: list[float] | None = param(None, "Each start state's probability", min_length=1)
    file: Attachment | None = param(None, "An .npz file, in place of the other two")

    def setup(self) -> None:
        if self.file and not (self.transitions or self.start_):
            try:
                self.define(*_read(self.file))
            except InputError as error:
                raise InputError(f"{error.key or self.file.path}: {error}", "file") from None
        elif self.transitions and self.start_ and not self.file:
            self.define([_numbered(row) for row in self.transitions], self.start_)
        else:
            raise InputError("mdp needs both `transitions` and `start`, or else `file`")


def _numbered(row: Row) -> tuple[float, ...]:
    state, action, next_state, probability, reward = row
    if next_state == "end":
        return state, action, END, probability, reward
    # A negative state must be reported as out of range, not taken for the end.
    return state, action, next_state if next_state >= 0 else END - 1, probability, reward


def _read(file: Attachment) -> tuple[Floats, Floats]:
    try:
        packed = zipfile.ZipFile(io.BytesIO(file.content))
        if sum(member.file_size for member in packed.infolist()) > limits.FILE_BYTES:
            raise InputError(f"it unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
        arrays = np.load(io.BytesIO(file.content))
        rows, start = (np.asarray(arrays[name], float) for name in ("transitions", "start"))
    except Exception as error:  # zipfile, zlib and NumPy each raise their own on a damaged file
        wanted = "an .npz file with the numeric arrays `transitions` and `start`"
        raise InputError(f"cannot be read as {wanted} ({describe(error)})") from None
    if rows.shape[1:] != (5,) or start.ndim != 1 or not 0 < len(rows) <= limits.TRANSITIONS:
        raise InputError(
            f"needs `transitions` of 5 columns and 1 to {limits.TRANSITIONS:,} rows, and a flat "
            f"`start`; their shapes are {rows.shape} and {start.shape}"
        )
    return rows, start
