"""Who does the jobs: this process, a pool of local ones, or an executor that the user brings."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from rlexp.core.errors import RunError
from rlexp.experiment import late_inputs
from rlexp.experiment.cores import THREAD_VARIABLES, pool_size
from rlexp.experiment.failures import JobFailed, WrongVersions, reported
from rlexp.experiment.planning import Job
from rlexp.experiment.work import Finished, Report, work_here
from rlexp.registry.reads import file_digest
from rlexp.results.folder import Folder

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
CAN_HOLD_SIGNALS = hasattr(signal, "pthread_sigmask")


class Backend:
    """Works in this process, one job at a time."""

    loss = "a worker died, perhaps for lack of memory, which fewer --workers would spare."

    def __init__(self, folder: Folder, on_progress: Callable[[], None]) -> None:
        self.folder, self.on_progress = folder, on_progress
        self.progress: Any = [0.0]  # of the job in each slot, in runs
        self.steps: Any = [0]  # of its longest run

    @property
    def slots(self) -> int:
        """How many jobs may be handed out at once."""
        return len(self.progress)

    def submit(self, job: Job, slot: int) -> Future[Any]:
        def report(progress: float, steps: int) -> None:
            self.progress[slot], self.steps[slot] = progress, steps
            self.on_progress()

        future: Future[Finished] = Future()
        try:
            future.set_result(_work_locally(job, self.folder, report))
        except RunError as error:
            future.set_exception(error)
        return future

    def collect(self, future: Future[Any]) -> Finished:
        finished: Finished = future.result()
        return finished

    def close(self) -> None:
        pass


class LocalBackend(Backend):
    """Workers hold one end of a pipe, and quit when ours closes: whether we close it on an
    interruption, or the system does because we were killed.
    """

    def __init__(self, folder: Folder, on_progress: Callable[[], None], size: int) -> None:
        super().__init__(folder, on_progress)
        # Forking saves each worker its imports, but is safe on Linux alone.
        default = "fork" if sys.platform == "linux" else "spawn"
        context = multiprocessing.get_context(multiprocessing.get_start_method(True) or default)
        self.progress, self.steps = (context.RawArray(kind, 2 * size) for kind in "dq")
        self.lifeline = context.Pipe(duplex=False)
        self.pool = ProcessPoolExecutor(
            pool_size(size), context, _start_worker, ((self.progress, self.steps), *self.lifeline)
        )

    def submit(self, job: Job, slot: int) -> Future[Any]:
        with _main_module_hidden(), _signals_held(), _one_thread_each():
            return self.pool.submit(_work, job, self.folder, slot)

    def close(self) -> None:
        for end in self.lifeline:
            end.close()
        self.pool.shutdown(cancel_futures=True)


class RemoteBackend(Backend):
    """Any standard executor. Runs come back as bytes, so no disk is shared."""

    loss = "the scheduler was lost, or workers died again and again."

    def __init__(
        self, folder: Folder, on_progress: Callable[[], None], executor: Executor, size: int
    ) -> None:
        super().__init__(folder, on_progress)
        self.executor = executor
        self.progress = [0.0] * max(4 * size, 256)  # enough for a cluster that is still growing
        self.jobs: dict[Future[Any], Job] = {}

    def submit(self, job: Job, slot: int) -> Future[Any]:
        from rlexp.experiment.remote import Call, Parcel

        future = self.executor.submit(pickle.loads, pickle.dumps(Call(Parcel.of(job))))
        self.jobs[future] = job
        return future

    def collect(self, future: Future[Any]) -> Finished:
        job = self.jobs.pop(future)
        try:
            runs, late = future.result()
        except ImportError as error:  # before the worker could so much as compare versions
            raise WrongVersions(f"a worker lacks this version of rlexp ({error})") from None
        for path, digest in late.items():
            if file_digest(path) != digest:
                raise JobFailed(f"a worker's {path} is not the same as this machine's")
            late_inputs.note(self.folder, job, path, digest)
        for files in runs:
            self.folder.write_run(files)
        return [(files.config, files.run, files.info) for files in runs]

    def close(self) -> None:
        for future in self.jobs:
            future.cancel()


_progress: Any = None


def _start_worker(progress: Any, listening: Connection, parents: Connection) -> None:
    global _progress
    _progress = progress
    parents.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if CAN_HOLD_SIGNALS:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def quit_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            listening.recv()
        os._exit(1)

    threading.Thread(target=quit_with_the_parent, daemon=True).start()


def _work(job: Job, folder: Folder, slot: int) -> Finished:
    def report(progress: float, steps: int) -> None:
        _progress[0][slot], _progress[1][slot] = progress, steps

    return _work_locally(job, folder, report)


def _work_locally(job: Job, folder: Folder, report: Report) -> Finished:
    note = partial(late_inputs.note, folder, job)
    with reported(), late_inputs.watching(job.live[0].config.plugins, note):
        return work_here(job, folder, report)


@contextmanager
def _signals_held() -> Iterator[None]:
    """A new worker inherits this, so Ctrl-C cannot reach it before it is ready to ignore it."""
    if not CAN_HOLD_SIGNALS:
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned worker would run the user's script again. Jobs need nothing from it."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """A spawned worker inherits these, and reads them when it imports NumPy."""
    added = [name for name in THREAD_VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
