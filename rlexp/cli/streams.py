"""Standard output and error that act alike on every system, and never stop an experiment."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

from rlexp.core.errors import RunError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

READER_LEFT = (errno.EPIPE, errno.EINVAL)  # as `head` does; Windows reports it as the second


class Outlet(io.BufferedIOBase):
    """Drops what it is given once a write has failed, so that result files are still written."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.error: OSError | None = None

    def write(self, data: "ReadableBuffer") -> int:
        try:
            self.stream.buffer.write(data)
            self.stream.buffer.flush()
        except OSError as error:
            self.error = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return memoryview(data).nbytes

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self.stream.isatty()

    def fileno(self) -> int:
        return self.stream.fileno()

    @property
    def name(self) -> str:
        return str(self.stream.name)


def protect_streams() -> None:
    """Files and pipes get UTF-8, where Windows would choose a code page without Greek."""
    for name in ("stdout", "stderr"):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            text = io.TextIOWrapper(Outlet(stream), encoding, "replace", line_buffering=True)
            setattr(sys, name, text)


def check_output() -> None:
    """Raises `RunError` if output was lost that someone wanted, as on a full disk."""
    outlet = getattr(sys.stdout, "buffer", None)
    if isinstance(outlet, Outlet):
        sys.stdout.flush()
        if outlet.error and outlet.error.errno not in READER_LEFT:
            raise RunError(f"cannot write to standard output: {outlet.error.strerror}")
