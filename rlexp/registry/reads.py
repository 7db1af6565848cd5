"""Which files the user's code reads, as Python's audit events report them."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from rlexp.core.errors import RunError
from rlexp.core.libraries import in_library, is_library

EVENTS = {"open", "os.listdir", "os.scandir"}
WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/")
NOT_INPUTS = ("linecache", "rlexp.results", "rlexp.experiment")  # tracebacks, and our own files

_watching: list["Reads"] = []
_thread = threading.local()


def file_digest(path: str | Path) -> str | None:
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


class Reads:
    """The digest of each file that was read, by its path. What the code writes is no input."""

    def __init__(self, folder: str, expected: Mapping[str, str]) -> None:
        self.folder, self.expected = folder, dict(expected)
        self.digests: dict[str, str] = {}
        self.listener: Callable[[str, str], None] = lambda path, digest: None
        self._written: set[str] = set()
        self._stamps: dict[str, tuple[int, int]] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        _add_hook()
        _watching.append(self)
        try:
            yield
        finally:
            _watching.pop()

    def add(self, path: str, digest: str) -> None:
        self.digests[path] = digest
        self.listener(path, digest)

    def add_file(self, name: str) -> None:
        """Does nothing unless `name` is a file of the user's."""
        if not os.path.isfile(name):
            return
        path, status = Path(os.path.abspath(name)).as_posix(), os.stat(name)
        stamp = status.st_mtime_ns, status.st_size
        if path in self._written or self._stamps.get(path) == stamp:
            return
        is_cache = "/__pycache__/" in path or "/.rlexp/" in path
        if is_cache or path.startswith(SYSTEM) or in_library(os.path.abspath(name)):
            return
        with unwatched():
            if digest := file_digest(path):
                if self.expected.get(path, digest) != digest:
                    raise RunError(f"{path} has changed since the spec was read")
                self._stamps[path] = stamp
                self.add(path, digest)

    def _opened(self, name: str, flags: int) -> None:
        if flags & WRITING:
            self._written.add(Path(os.path.abspath(name)).as_posix())
        elif _for_user_code(sys._getframe(2)):
            with suppress(ValueError):  # only bytecode has a source
                name = source_from_cache(name)
            self.add_file(name)

    def _listed(self, name: str) -> None:
        """A new file in a folder of levels matters before anyone has opened it."""
        inside = Path(self.folder) in Path(os.path.abspath(name)).parents
        caller = sys._getframe(2)
        if inside and "importlib" not in caller.f_code.co_filename and _for_user_code(caller):
            with unwatched():
                for file in sorted(Path(name).glob("*")):
                    self.add_file(str(file))


@contextmanager
def unwatched() -> Iterator[None]:
    before, _thread.unwatched = getattr(_thread, "unwatched", False), True
    try:
        yield
    finally:
        _thread.unwatched = before


@cache
def _add_hook() -> None:
    sys.addaudithook(_hook)  # for good: Python cannot remove one


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in EVENTS and _watching and not getattr(_thread, "unwatched", False):
        if not isinstance(arguments[0], str | bytes | os.PathLike):  # a file descriptor
            return
        with unwatched():  # telling a library from the user's files reads some too
            if event == "open":
                _watching[-1]._opened(os.fsdecode(arguments[0]), arguments[2])
            else:
                _watching[-1]._listed(os.fsdecode(arguments[0]))


def _for_user_code(frame: FrameType | None) -> bool:
    """False for what a library reads while it is imported, and for rlexp's own files."""
    with unwatched():
        while frame:
            module = frame.f_globals.get("__name__") or ""
            if not is_library(module):
                return True
            if module.startswith(NOT_INPUTS) or frame.f_code.co_name == "<module>":
                return False
            if module.startswith("rlexp."):
                return True
            frame = frame.f_back
    return True
