"""A job for a worker that may have another disk, another system and other versions."""

import os
import pickle
import platform
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.metadata import packages_distributions, version
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any, Self

from rlexp import __version__
from rlexp.core import limits
from rlexp.core.libraries import in_library
from rlexp.core.parts import Attachment
from rlexp.experiment import late_inputs
from rlexp.experiment.failures import WrongVersions, reported
from rlexp.experiment.planning import Job
from rlexp.experiment.work import work_elsewhere
from rlexp.registry.plugins import Plugins
from rlexp.registry.reads import file_digest
from rlexp.results.run_files import RunFiles

LIBRARIES = ("numpy", "scipy", "gymnasium")


@dataclass(frozen=True)
class Parcel:
    """The job stays pickled until the worker's versions are known to be right."""

    versions: dict[str, str]
    job: bytes
    files: dict[str, bytes]  # the data that the user's code reads, by its path on our disk

    @classmethod
    def of(cls, job: Job) -> Self:
        config = job.live[0].config
        paths = [Path(path) for path in config.plugins.files]
        sent = [p for p in paths if p.is_file() and p.stat().st_size <= limits.FILE_BYTES]
        libraries = (*LIBRARIES, *_task_libraries(config.env.get("id", "")))
        files = {path.as_posix(): path.read_bytes() for path in sent}
        return cls(_versions(libraries), pickle.dumps(job), files)


@dataclass(frozen=True)
class Call:
    """Unpickling it does the job, so that the task that a worker is given is just `pickle.loads`.

    A Dask worker quits if it cannot import a task's function, and we would wait for ever.
    """

    parcel: Parcel

    def __reduce__(self) -> tuple[Any, ...]:
        return work_on, (self.parcel,)


def work_on(parcel: Parcel) -> tuple[list[RunFiles], dict[str, str]]:
    """The runs, and the digests of any more files that they read on the worker's disk."""
    ours = _versions(tuple(parcel.versions))
    if unlike := [name for name in ours if ours[name] != parcel.versions[name]]:
        found = (f"{name} {ours[name]} (here {parcel.versions[name]})" for name in unlike)
        raise WrongVersions(f"a worker on {platform.node()} has {', '.join(found)}")
    job: Job = pickle.loads(parcel.job)
    late: dict[str, str] = {}
    with _unpacked(job.live[0].config.plugins, parcel.files) as plugins:
        for lane in job.live:  # our own copies, which keep the names that they came with
            vars(lane.config)["plugins"] = plugins
        with reported(), late_inputs.watching(plugins, late.__setitem__):
            return work_elsewhere(job, _cancelled()), late


def _versions(names: tuple[str, ...]) -> dict[str, str]:
    versions = {"rlexp": __version__, "python": "{}.{}".format(*sys.version_info)}
    for name in names:
        if name in LIBRARIES:
            versions[name] = import_module(name).__version__
        elif name not in versions:
            try:
                versions[name] = version(name)
            except ImportError:
                versions[name] = "missing"
    return versions


@cache
def _task_libraries(id: str) -> list[str]:
    """The installed distributions that a Gymnasium id's module and entry point belong to."""
    if not id:
        return []
    module, _, name = id.rpartition(":")
    maker = getattr(import_module("gymnasium").registry.get(name), "entry_point", "")
    homes = module, maker.partition(":")[0] if isinstance(maker, str) else maker.__module__
    tops = {home.partition(".")[0] for home in homes} - {"rlexp", *LIBRARIES}
    installed = [t for t in tops if in_library(getattr(sys.modules.get(t), "__file__", "") or "")]
    return [name for top in installed for name in packages_distributions().get(top, ())]


@contextmanager
def _unpacked(plugins: Plugins, files: Mapping[str, bytes]) -> Iterator[Plugins]:
    """In place if this disk has the same files; otherwise a scratch folder mirrors their paths."""
    same = (file_digest(path) == digest for path, digest in plugins.digests.items())
    if not plugins.folder or (os.path.isdir(plugins.folder) and all(same)):
        yield plugins
        return
    with TemporaryDirectory(prefix="rlexp-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()

        def mirrored(path: str) -> str:
            return root.joinpath(*PureWindowsPath(path).parts[1:]).as_posix()

        def moved(source: Attachment) -> Attachment:
            return Attachment(mirrored(source.path), source.content)

        folder = Path(mirrored(plugins.folder))
        folder.mkdir(parents=True, exist_ok=True)
        digests = {mirrored(path): digest for path, digest in plugins.files.items()}
        code = {source.path: source.content for source in plugins.modules.values()}
        for path, content in {**files, **code}.items():
            places = [Path(mirrored(path))]
            if PureWindowsPath(path).drive and path in files:  # as a spec on Windows may spell it
                places.append(folder / os.path.relpath(places[0], folder).replace("/", "\\"))
                digests[places[1].as_posix()] = plugins.files[path]
            for place in places:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(content)
        yield replace(
            plugins,
            folder=folder.as_posix(),
            listed=tuple((name, moved(source)) for name, source in plugins.listed),
            search=(),
            helpers={name: moved(source) for name, source in plugins.helpers.items()},
            files={**plugins.files, **digests},
        )


def _cancelled() -> Callable[[], bool]:
    """Dask cannot stop a running task, but its worker knows when no one waits for it."""
    try:
        worker = sys.modules["distributed"].get_worker()
        task = worker.state.tasks[worker.get_current_task()]
    except (KeyError, ValueError):  # another kind of executor
        return lambda: False
    return lambda: bool(task.state == "cancelled")
