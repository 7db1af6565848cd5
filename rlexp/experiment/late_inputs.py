"""Files that the user's code first reads in the middle of a run, too late for the folder's name.

Each is noted in the configuration's folder before any run that depends on it is stored.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from rlexp.core.errors import warn
from rlexp.experiment import checkpoints
from rlexp.experiment.planning import Job
from rlexp.registry.config import Config
from rlexp.registry.plugins import Plugins
from rlexp.registry.reads import file_digest, unwatched
from rlexp.results.folder import Folder, reporting_disk_errors

NOTES, OUTDATED = "read", "outdated"


@contextmanager
def watching(plugins: Plugins, found: Callable[[str, str], None]) -> Iterator[None]:
    """Run the user's code, and report the path and digest of each file that is not in `plugins`."""
    if not plugins.folder:
        yield
        return
    known = plugins.digests

    def listen(path: str, digest: str) -> None:
        if known.get(path) != digest:
            with unwatched():
                found(path, digest)

    with plugins.active():
        reads = plugins.loaded.reads
        for path, digest in [*reads.digests.items()]:  # the code may remember these
            listen(path, digest)
        before, reads.listener = reads.listener, listen
        reads.expected |= plugins.files
        try:
            yield
        finally:
            reads.listener = before


def note(folder: Folder, job: Job, path: str, digest: str) -> None:
    with suppress(ValueError):  # Windows has no relative path to another drive
        path = Path(os.path.relpath(path, job.live[0].config.plugins.folder)).as_posix()
    content = json.dumps({"path": path, "sha256": digest}).encode()
    name = f"{hashlib.sha256(content).hexdigest()[:16]}.json"
    for config in {lane.config.name for lane in job.live}:
        if not (place := folder.path / config / NOTES / name).exists():
            folder.write(place, content)


def changed(folder: Path, config: Config) -> str | None:
    """A file that is no longer what this configuration's stored runs read."""
    for path in (folder / config.name / NOTES).glob("*.json") if config.plugins.folder else ():
        try:
            noted = json.loads(path.read_bytes())
            if file_digest(Path(config.plugins.folder, noted["path"])) != noted["sha256"]:
                return str(noted["path"])
        except (OSError, ValueError, KeyError, TypeError):
            return str(path)
    return None


def set_aside_outdated(folder: Folder, configs: Iterable[Config]) -> None:
    """Their runs are kept, where no command reads them."""
    causes = {config.name: file for config in configs if (file := changed(folder.path, config))}
    if not causes:
        return
    shelves = (folder.path / OUTDATED / str(number) for number in count(1))
    shelf = next(shelf for shelf in shelves if not shelf.exists())
    checkpoints.discard(folder, causes.keys())
    with reporting_disk_errors(shelf):
        shelf.mkdir(parents=True)
        for name in causes:
            (folder.path / name).rename(shelf / name)
    warn(f"{min(causes.values())} has changed, so the runs that read it were moved to {shelf}.")
