"""Handing jobs to a backend, and keeping one configuration's failure from the others."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing
from typing import Any

from rlexp.core.errors import RunError, describe
from rlexp.experiment.backends import Backend
from rlexp.experiment.failures import WrongVersions
from rlexp.experiment.planning import Job
from rlexp.results.folder import DiskError
from rlexp.results.run_files import RunInfo

# Runs done, counting parts of runs; runs in all; and the steps of the longest run so far.
Progress = Callable[[float, int, int], None]


class Dispatch:
    def __init__(self, jobs: Sequence[Job], progress: Progress | None) -> None:
        self.waiting, self.progress = deque(jobs), progress
        self.total, self.done = sum(len(job.live) for job in jobs), 0
        self.run_infos: dict[tuple[str, int], RunInfo] = {}
        self.failures: dict[str, str] = {}

    def run(self, backend: Backend) -> None:
        self.backend = backend
        running: dict[Future[Any], tuple[int, Job]] = {}
        free = list(range(backend.slots))
        try:
            with closing(backend):
                while self.waiting or running:
                    while self.waiting and free:
                        slot, job = free.pop(), self.waiting.popleft()
                        running[backend.submit(job, slot)] = slot, job
                    for future in wait(running, 0.1, FIRST_COMPLETED).done:
                        slot, job = running.pop(future)
                        self._collect(future, job)
                        backend.progress[slot] = 0.0
                        free.append(slot)
                    self.report()
        except (BrokenExecutor, CancelledError):
            advice = "Finished runs are kept; give the same command again to carry on."
            raise RunError(f"{backend.loss} {advice}") from None
        except WrongVersions as error:
            raise RunError(f"{error}. Install this machine's versions on every worker.") from None

    def report(self) -> None:
        if self.progress:
            self.progress(
                self.done + sum(self.backend.progress), self.total, max(self.backend.steps)
            )

    def _collect(self, future: Future[Any], job: Job) -> None:
        try:
            finished = self.backend.collect(future)
        except (BrokenExecutor, CancelledError, DiskError, WrongVersions):
            raise
        except Exception as error:
            if len(apart := job.by_configuration()) > 1:  # find out whose fault it was
                self.waiting += apart
                return
            self.failures[job.live[0].config.name] = describe(error)
        else:
            self.run_infos |= {(config, run): info for config, run, info in finished}
        self.done += len(job.live)
