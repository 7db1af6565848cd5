"""Handing jobs to a backend, and keeping one configuration's failure from the others."""

import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing
from importlib import import_module
from typing import Any

from rlexp.core.errors import RunError, describe
from rlexp.experiment.backends import Backend
from rlexp.experiment.planning import Job
from rlexp.results.folder import DiskError
from rlexp.results.run_files import RunInfo

Progress = Callable[[float, int], None]  # runs done, counting parts of runs, and runs in all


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
                    if len(running) == 1:  # a core is free, and the summary will need this
                        import_module("scipy.special")
                    for future in wait(running, 0.1, FIRST_COMPLETED).done:
                        slot, job = running.pop(future)
                        self._collect(future, job)
                        backend.progress[slot] = 0.0
                        free.append(slot)
                    self.report()
        except (BrokenExecutor, CancelledError):
            advice = "Finished runs are kept; give the same command again to carry on."
            raise RunError(f"{backend.loss} {advice}") from None

    def report(self) -> None:
        if self.progress:
            self.progress(self.done + sum(self.backend.progress), self.total)

    def _collect(self, future: Future[Any], job: Job) -> None:
        try:
            finished = self.backend.collect(future)
        except (BrokenExecutor, CancelledError, DiskError):
            raise
        except (Exception, SystemExit) as error:  # a plugin may call sys.exit
            if len(apart := job.by_configuration()) > 1:  # find out whose fault it was
                self.waiting += apart
                return
            self.failures[job.live[0].config.name] = describe(error) + _place(error, job)
        else:
            self.run_infos |= {(config, run): info for config, run, info in finished}
        self.done += len(job.live)


def _place(error: BaseException, job: Job) -> str:
    """The last line of a plugin that the error passed through, here or in a worker."""
    lines = "".join(traceback.format_exception(error)).splitlines()
    paths = [plugin.path for plugin in job.live[0].config.plugins]
    inside = [line.strip() for line in lines if any(f'"{path}"' in line for path in paths)]
    return f" ({inside[-1]})" if inside else ""
