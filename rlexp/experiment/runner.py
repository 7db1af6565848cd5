"""Running whatever of a spec has no result yet."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rlexp.analysis.summary import summary_rows
from rlexp.core.errors import InputError, RunError
from rlexp.engine.batch import Lane
from rlexp.experiment import checkpoints
from rlexp.experiment.backends import Backend, LocalBackend, RemoteBackend
from rlexp.experiment.cluster import remote_executor
from rlexp.experiment.dispatch import Dispatch, Progress
from rlexp.experiment.planning import plan, usable_cores
from rlexp.results.folder import INDEX, Folder
from rlexp.results.run_files import RunInfo, read_run
from rlexp.results.stored import Stored
from rlexp.results.tables import csv_bytes
from rlexp.spec.entries import Entry, Spec

MOST_WORKERS = 10_000


class SomeFailed(RunError):
    """Some configurations raised. The others are in `stored`."""

    def __init__(self, failures: dict[str, str], stored: Stored) -> None:
        lines = [f"{config} failed: {message}" for config, message in list(failures.items())[:10]]
        super().__init__("\n".join([*lines, "All else is saved; the same command retries these."]))
        self.stored = stored


def finished_runs(folder: Path, entry: Entry) -> dict[int, RunInfo]:
    name = entry.config.name
    runs = range(entry.runs) if (folder / name).is_dir() else ()
    return {run: read[0] for run in runs if (read := read_run(folder, name, run))}


@dataclass
class Session:
    """One command's hold on a folder and on its workers."""

    folder: Folder
    workers: int
    executor: Executor | None
    progress: Progress | None
    run_infos: dict[str, dict[int, RunInfo]] = field(default_factory=dict)
    computed: int = 0

    def run(self, spec: Spec, confirmations: Sequence[tuple[str, Entry]] = ()) -> Stored:
        wanted: dict[checkpoints.Address, Lane] = {}
        for entry in [*spec.entries, *(entry for _, entry in confirmations)]:
            name = entry.config.name
            if any(run not in self.run_infos.setdefault(name, {}) for run in range(entry.runs)):
                self.run_infos[name] |= finished_runs(self.folder.path, entry)
            missing = (run for run in range(entry.runs) if run not in self.run_infos[name])
            wanted |= {(name, run): Lane(entry.config, run) for run in missing}
        summary = self.folder.path / "summary.csv"
        self.folder.remove(summary)  # it must never describe another command than the index does
        self.folder.write_index(spec, confirmations)
        failures = self._compute(wanted) if wanted else {}
        if not (self.folder.path / INDEX).exists():
            raise RunError(
                f"{self.folder.path} was moved or emptied during the run. The runs that finished "
                "since are in it; give the same command again to complete it."
            )
        stored = Stored.open(self.folder.path)
        for record in stored.records:
            if known := self.run_infos.get(record.config):
                runs = range(record.runs)
                stored.known[record.config] = {run: known[run] for run in runs if run in known}
        self.folder.write(summary, csv_bytes(*summary_rows(stored)))
        if failures:
            raise SomeFailed(failures, stored)
        return stored

    def _compute(self, wanted: dict[checkpoints.Address, Lane]) -> dict[str, str]:
        jobs = [] if self.executor else checkpoints.begun(self.folder, wanted)
        jobs += plan(wanted.values(), self.workers, remote=bool(self.executor))
        dispatch = Dispatch(jobs, self.progress)
        if self.executor:
            dispatch.run(RemoteBackend(self.folder, dispatch.report, self.executor, self.workers))
        elif self.workers > 1:
            dispatch.run(LocalBackend(self.folder, dispatch.report, min(self.workers, len(jobs))))
        else:
            dispatch.run(Backend(self.folder, dispatch.report))
        for (name, run), info in dispatch.run_infos.items():
            self.run_infos[name][run] = info
        for name in dispatch.failures:  # some of its runs may have ended before the error
            del self.run_infos[name]
        self.computed += len(dispatch.run_infos)
        return dispatch.failures


@contextmanager
def session(
    out: Path, workers: int | None = None, scheduler: Any = None, progress: Progress | None = None
) -> Iterator[Session]:
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MOST_WORKERS):
        raise InputError(f"workers must be a whole number from 1 to {MOST_WORKERS:,}")
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            executor, workers = stack.enter_context(remote_executor(scheduler, workers))
        folder = Folder(out)
        stack.enter_context(folder.locked())
        yield Session(folder, workers or usable_cores(), executor, progress)
