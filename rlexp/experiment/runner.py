"""Running whatever of a spec has no result yet."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlexp.analysis.summary import summary_rows
from rlexp.core.errors import InputError, RunError, warn
from rlexp.engine.runs import Lane
from rlexp.experiment import checkpoints, late_inputs
from rlexp.experiment.backends import Backend, LocalBackend, RemoteBackend
from rlexp.experiment.cluster import remote_executor
from rlexp.experiment.cores import usable_cores
from rlexp.experiment.dispatch import Dispatch, Progress
from rlexp.experiment.planning import plan
from rlexp.experiment.pruning import Pruning
from rlexp.results.folder import INDEX, SUMMARY, FileHeld, Folder
from rlexp.results.manifest import Manifest
from rlexp.results.records import Record
from rlexp.results.run_files import RunInfo
from rlexp.results.stored import Stored
from rlexp.results.tables import csv_bytes
from rlexp.results.writer import Writer
from rlexp.spec.entries import Entry, Spec

MOST_WORKERS = 10_000


class SomeFailed(RunError):
    """Some configurations raised. The others are in `stored`."""

    def __init__(self, failures: dict[str, str], stored: Stored) -> None:
        lines = [f"{config} failed: {message}" for config, message in list(failures.items())[:10]]
        super().__init__("\n".join([*lines, "All else is saved; the same command retries these."]))
        self.stored = stored


def finished_runs(folder: Path, entry: Entry) -> dict[int, RunInfo]:
    if late_inputs.changed(folder, entry.config):
        return {}
    manifest = Manifest.read(folder, entry.config.name, {})
    return manifest.reusable(Record.of(entry), range(entry.runs))


class Session:
    """One command's hold on a folder and on its workers."""

    def __init__(
        self, folder: Folder, workers: int, executor: Executor | None, progress: Progress | None
    ) -> None:
        self.folder, self.workers, self.executor = folder, workers, executor
        self.progress = progress
        self.writer = Writer(folder)
        self.run_infos = self.writer.run_infos
        self.computed = 0
        self.abandons_diverged = False  # leave a configuration unfinished once a run has diverged
        self.latest: Stored | None = None  # what summary.csv is to describe
        self.has_summary = True

    def run(
        self,
        spec: Spec,
        confirmations: Sequence[tuple[str, Entry]] = (),
        prunings: Sequence[Pruning] = (),
    ) -> Stored:
        entries = [*spec.entries, *(entry for _, entry in confirmations)]
        unseen = {e.config.name: e.config for e in entries if e.config.name not in self.run_infos}
        late_inputs.set_aside_outdated(self.folder, unseen.values())
        self.latest, missing = None, self.writer.begin(entries)
        prunings = [pruning.tightened(self.run_infos) for pruning in prunings]
        lost = {name for p in prunings for name in p.trials if p.is_noted(self.folder, name)}
        wanted = {
            (entry.config.name, run): Lane(entry.config, run)
            for entry in entries
            if entry.config.name not in lost
            and not (self.abandons_diverged and self._has_diverged(entry))
            for run in missing.get(entry.config.name, ())
        }
        # The index comes before the runs, so that an unfinished command can be read.
        index, path = self.writer.index(spec, confirmations), self.folder.path / INDEX
        if wanted or not self.folder.holds(path, index):
            self._withdraw_summary()
            self.folder.write(path, index)
        failures = self._compute(wanted, prunings) if wanted else {}
        if not path.exists():
            raise RunError(
                f"{self.folder.path} was moved or emptied during the run. The runs that finished "
                "since are in it; give the same command again to complete it."
            )
        self.latest = self.writer.stored(index)
        if failures:
            raise SomeFailed(failures, self.latest)
        return self.latest

    def write_summary(self) -> None:
        if self.latest:
            try:
                self.folder.publish(
                    self.folder.path / SUMMARY, csv_bytes(*summary_rows(self.latest))
                )
            except FileHeld as error:
                warn(f"{SUMMARY} is out of date: {error}")

    def _has_diverged(self, entry: Entry) -> bool:
        finished = self.run_infos.get(entry.config.name, {})
        return any(info.diverged for run, info in finished.items() if run < entry.runs)

    def _withdraw_summary(self) -> None:
        """It should never describe another command than the index does."""
        if self.has_summary:
            self.has_summary = False
            with suppress(FileHeld):  # `write_summary` tries again
                self.folder.withdraw(self.folder.path / SUMMARY)

    def _compute(
        self, wanted: dict[checkpoints.Address, Lane], prunings: Sequence[Pruning]
    ) -> dict[str, str]:
        jobs = [] if self.executor else checkpoints.begun(self.folder, wanted)
        jobs += plan(wanted.values(), self.workers, bool(self.executor), bool(prunings))
        jobs = [
            replace(job, abandons_diverged=self.abandons_diverged, prunings=prunings)
            for job in jobs
        ]
        dispatch = Dispatch(jobs, self.progress)
        if self.executor:
            dispatch.run(RemoteBackend(self.folder, dispatch.report, self.executor, self.workers))
        elif self.workers > 1:
            dispatch.run(LocalBackend(self.folder, dispatch.report, min(self.workers, len(jobs))))
        else:
            dispatch.run(Backend(self.folder, dispatch.report))
        self.writer.finish(dispatch.run_infos)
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
        folder = Folder(out.absolute())  # the user's code runs in the spec's folder
        stack.enter_context(folder.locked())
        running = Session(folder, workers or usable_cores(), executor, progress)
        stack.callback(running.write_summary)
        yield running
