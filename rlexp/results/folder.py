"""Writing an experiment's folder: one writer at a time, whole files only, and only our own."""

import json
import os
import platform
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import get_ident
from typing import Any

from rlexp import __version__
from rlexp.core.errors import InputError, RunError
from rlexp.results.records import Record
from rlexp.results.run_files import RunFiles, run_path
from rlexp.spec.entries import Entry, Spec

FORMAT = 1
INDEX = "experiment.json"
INDEX_KEYS = {
    "name": str,
    "description": str,
    "source": str,
    "configurations": list,
    "confirmations": dict,
}
OUTPUTS = ("summary.csv", "comparisons.csv", "report.html", "plots", "tables", "inputs")
LIBRARIES = ("numpy", "scipy", "gymnasium")


def default_folder(name: str) -> Path:
    """A name is the user's text, so it may not lead out of `results`."""
    return Path("results", re.sub(r"[^\w.+-]+", "_", name)[:60].strip("._") or "experiment")


def read_index(folder: Path) -> dict[str, Any]:
    try:
        index = json.loads((folder / INDEX).read_bytes())
        stored_format, writer = int(index["format"]), index["versions"]["rlexp"]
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


class Unreadable(InputError):
    pass


@contextmanager
def reporting_disk_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiskError(
            f"cannot write {path}: {error.strerror or error}. Finished runs are kept; mend this "
            "and give the same command again."
        ) from error


class DiskError(RunError):
    pass


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def private(self) -> Path:
        """The lock, unfinished files and saved progress."""
        return self.path / ".rlexp"

    def check_is_ours(self) -> None:
        try:
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{self.path} is a file; give --out a folder")
            if (self.path / INDEX).exists():
                read_index(self.path)
            elif not self.private.is_dir():
                for name in OUTPUTS:
                    if (self.path / name).exists():
                        raise InputError(f"{self.path / name} is not rlexp's; choose another --out")
        except Unreadable:
            if not self.private.is_dir():  # otherwise it is ours, and is about to be written anew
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
                    f"another rlexp is running in {self.path}; wait for it, or choose another --out"
                ) from None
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

    def remove(self, path: Path) -> None:
        with reporting_disk_errors(path):
            path.unlink(missing_ok=True)

    def write_run(self, files: RunFiles) -> None:
        self.write(run_path(self.path, files.config, files.run, "npz"), files.npz)
        self.write(run_path(self.path, files.config, files.run, "csv"), files.csv)

    def write_index(self, spec: Spec, confirmations: Sequence[tuple[str, Entry]] = ()) -> None:
        """Describe the command before its runs, so that an unfinished one can be read."""
        for entry in [*spec.entries, *(entry for _, entry in confirmations)]:
            self._write_json(
                self.path / entry.config.name / "config.json", Record.of(entry).as_json()
            )
            for attachment in entry.config.attachments:
                if not (copy := self.path / "inputs" / attachment.digest).exists():
                    self.write(copy, attachment.content)
        versions = {"rlexp": __version__, "python": platform.python_version()}
        index = {
            "format": FORMAT,
            "name": spec.name,
            "description": spec.description,
            "source": spec.source,
            "versions": versions | {library: version(library) for library in LIBRARIES},
            "configurations": [Record.of(entry).as_json() for entry in spec.entries],
            "confirmations": self._confirmed_before(spec)
            | {name: Record.of(entry).as_json() for name, entry in confirmations},
        }
        self._write_json(self.path / INDEX, index)

    def _confirmed_before(self, spec: Spec) -> dict[str, Any]:
        """A repeat on fresh seeds holds for as long as its configuration stays in the spec."""
        try:
            earlier = read_index(self.path)["confirmations"]
        except Unreadable:
            return {}
        return {
            name: earlier[name] | {"metric": entry.metric, "maximize": entry.maximize}
            for entry in spec.entries
            if (name := entry.config.name) in earlier
        }

    def _write_json(self, path: Path, value: Any) -> None:
        self.write(path, f"{_json(value)}\n".encode())


def _json(value: Any, indent: str = "\n") -> str:
    """One key a line. `json`'s own `indent` would give each number of a table a line, slowly."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        items = (f"{json.dumps(str(key))}: {_json(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(items) + indent + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + inner + f",{inner}".join(_json(item, inner) for item in value) + indent + "]"
    return json.dumps(value)


def _write_and_move(content: bytes | memoryview, partial: str, path: Path | str) -> None:
    with open(partial, "wb") as file:
        file.write(content)
    os.replace(partial, path)
