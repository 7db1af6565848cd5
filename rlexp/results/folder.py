"""Writing an experiment's folder: one writer at a time, whole files only, and only our own."""

import errno
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import get_ident
from typing import Any

from rlexp import __version__
from rlexp.core.errors import InputError, RunError, warn
from rlexp.results.run_files import RunFiles, run_path

FORMAT = 2
INDEX, CONFIG, SUMMARY, KEPT = "experiment.json", "config.json", "summary.csv", "kept"
PRUNED = "pruned.json"
INDEX_KEYS = {
    "name": str,
    "description": str,
    "source": str,
    "versions": dict,
    "configurations": list,
    "confirmations": dict,
}
REPORTS = ("report*.html", "comparisons*.csv", "aggregate*.csv", "improvement*.csv", "tables/*.*")
OUTPUTS = (SUMMARY, "comparisons.csv", "report.html", "plots", "tables", "inputs")
WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(?=\.|$)", re.IGNORECASE)
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
RETRY_SECONDS = (0.01, 0.05, 0.2, 0.75, 2.0)


class Unreadable(InputError):
    pass


class DiskError(RunError):
    pass


class FileHeld(DiskError):
    """On Windows, a file that another program has open cannot be replaced, moved or removed."""


def default_folder(name: str) -> Path:
    """A name is the user's text, so it may not lead out of `results`, nor name a device."""
    safe = re.sub(r"[^\w.+-]+", "_", name)[:60].strip("._") or "experiment"
    return Path("results", WINDOWS_DEVICE.sub(r"\1_", safe))


def read_index(folder: Path) -> dict[str, Any]:
    try:
        index = json.loads((folder / INDEX).read_bytes())
        stored_format, writer = int(index["format"]), index["versions"]["rlexp"]
    except FileNotFoundError:
        raise Unreadable(f"{folder} has no {INDEX}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Unreadable(f"{folder / INDEX} is damaged, or is not rlexp's ({error})") from None
    if stored_format > FORMAT:
        raise InputError(
            f"{folder} has results format {stored_format}, from rlexp {writer}; "
            f"this is rlexp {__version__}, which reads formats up to {FORMAT}. Upgrade rlexp."
        )
    if amiss := [key for key, kind in INDEX_KEYS.items() if not isinstance(index.get(key), kind)]:
        raise Unreadable(f"{folder / INDEX} is damaged: see its `{amiss[0]}`")
    return dict(index)


@contextmanager
def reporting_disk_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        held = isinstance(error, PermissionError) and os.path.isfile(path)
        remedy = "close any program that has it open" if held else "mend this"
        raise (FileHeld if held else DiskError)(
            f"cannot write {path}: {error.strerror or error}. Finished runs are kept; {remedy} "
            "and give the same command again."
        ) from error


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def private(self) -> Path:
        """The lock, unfinished files, saved progress and the checksums of published files."""
        return self.path / ".rlexp"

    def check_is_ours(self) -> None:
        try:
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{self.path} is a file; give --out a folder")
            ours = self.private.is_dir() or any(self.path.glob("*/run_0000.csv"))
            if (self.path / INDEX).exists():
                read_index(self.path)
            elif not ours:
                for name in OUTPUTS:
                    if (self.path / name).exists():
                        raise InputError(f"{self.path / name} is not rlexp's; choose another --out")
        except Unreadable:
            if not ours:  # otherwise it is about to be written anew
                raise
        except (OSError, ValueError) as error:
            raise InputError(str(error)) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.check_is_ours()
        lock = FileLock(self.private / "lock", timeout=1)
        with reporting_disk_errors(self.path):
            self.private.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"another rlexp is running in {self.path}; wait for it, or choose another "
                    f"--out. If none is, delete {lock.lock_file}"
                ) from None
            except (OSError, NotImplementedError) as error:
                if isinstance(error, OSError) and error.errno not in NO_LOCKS:
                    raise
                warn(f"This disk has no locks, so run only one rlexp at a time in {self.path}.")
        try:
            shutil.rmtree(self.private / "partial", ignore_errors=True)
            yield
        finally:
            lock.release()

    def write(self, path: Path | str, content: bytes | memoryview) -> None:
        """The file is either whole or absent, whenever the process is killed."""
        partial = f"{self.path}/.rlexp/partial/{os.getpid()}-{get_ident()}"
        with reporting_disk_errors(path):
            try:
                _write_and_move(content, partial, path)
            except FileNotFoundError:
                for file in (partial, path):
                    Path(file).parent.mkdir(parents=True, exist_ok=True)
                _write_and_move(content, partial, path)

    def holds(self, path: Path, content: bytes) -> bool:
        try:
            return path.read_bytes() == content
        except OSError:
            return False

    def write_run(self, files: RunFiles) -> None:
        self.write(run_path(self.path, files.config, files.run, "npz"), files.npz)
        self.write(run_path(self.path, files.config, files.run, "csv"), files.csv)

    def publish(self, path: Path, content: bytes) -> None:
        """Write a file that people may edit, such as a table. Their version is kept."""
        self.withdraw(path, unless=content)
        self.write(self._checksum_file(path), _checksum(content))
        self.write(path, content)

    def withdraw(self, path: Path, unless: bytes | None = None) -> None:
        """Remove a published file or, if it is not as it was published, move it to `kept`."""
        if not path.is_file():
            return
        with reporting_disk_errors(path):
            found, noted = _checksum(path.read_bytes()), self._checksum_file(path)
            if unless is not None and found == _checksum(unless):
                return
            if noted.exists() and noted.read_bytes() == found:
                _patiently(os.remove, path)
            elif noted.exists() or path.parent == self.path:
                warn(f"{path} may hold your edits, so it was moved to {self.keep(path)}.")
            else:  # release 0.1.0 noted no checksums, so there may be many of these
                kept = self.keep(path).parent
                warn(f"Files in {path.parent} may hold your edits, so they were moved to {kept}.")

    def keep(self, path: Path) -> Path:
        """Move a file to the same place under `kept`, where nothing is ever replaced."""
        first = self.path / KEPT / path.relative_to(self.path)
        names = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
        with reporting_disk_errors(path):
            kept = next(name for name in names if not os.path.lexists(name))
            kept.parent.mkdir(parents=True, exist_ok=True)
            _patiently(os.rename, path, kept)
        return kept

    def out_of_date(self, patterns: Iterable[str] = REPORTS) -> list[str]:
        """The files that were written before the results last changed."""
        if not (index := self.path / INDEX).exists():
            return []
        changed = index.stat().st_mtime_ns
        files = (file for pattern in patterns for file in sorted(self.path.glob(pattern)))
        older = (file for file in files if file.lstat().st_mtime_ns < changed)
        return [file.name for file in older]

    def _checksum_file(self, path: Path) -> Path:
        return self.private / "published" / f"{path.relative_to(self.path)}.sha256"


def _checksum(content: bytes) -> bytes:
    """The same after git has converted the line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest().encode()


def _write_and_move(content: bytes | memoryview, partial: str, path: Path | str) -> None:
    with open(partial, "wb") as file:
        file.write(content)
    _patiently(os.replace, partial, path)


def _patiently(change: Callable[..., None], *paths: Path | str) -> None:
    """On Windows, virus scanners and indexers hold a new file for a moment."""
    for seconds in RETRY_SECONDS:
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(seconds)
    return change(*paths)
