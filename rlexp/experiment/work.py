"""What a worker does with a job, here or on another machine."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import monotonic

from threadpoolctl import threadpool_limits

from rlexp.engine.footprint import run_bytes
from rlexp.engine.runs import BatchOfRuns, Run
from rlexp.engine.start import start_batch
from rlexp.experiment import checkpoints
from rlexp.experiment.planning import Job
from rlexp.experiment.pruning import Pruner
from rlexp.results.folder import Folder
from rlexp.results.run_files import RunFiles, RunInfo, encode

SAVE_SECONDS = 10.0  # the least time between two saves of a batch
SAVE_SHARE = 0.02  # the most of a worker's time that saving may take
GRACE_SECONDS = 1.0  # for the other runs of a configuration that has diverged, to end by themselves
LARGE_BYTES = 20e6  # of a batch whose memory is worth a pass of the garbage collector
Report = Callable[[float, int], None]  # a batch's `progress`, and the steps of its longest run
Finished = list[tuple[str, int, RunInfo]]


def files_of(batch: BatchOfRuns, runs: list[Run]) -> Iterator[RunFiles]:
    """Empties the list as it goes, so that one run's rows are in memory at a time."""
    while runs:
        run = runs.pop()
        if lane := batch.lanes[run.lane]:
            yield encode(lane.config.name, lane.run, run, lane.config.budget.unit == "steps")


def blocks_of(job: Job, batch: BatchOfRuns) -> Iterator[list[Run]]:
    """One diverged run leaves its configuration without a score. Its other runs are often the
    slowest of all, so a job that seeks only the best abandons them.
    """
    lost: dict[str, float] = {}  # when each configuration first diverged
    pruners = [Pruner(pruning, batch) for pruning in job.prunings]
    for runs in batch.blocks():
        for pruner in pruners:
            pruner.prune(runs)
        for run in runs:
            if job.abandons_diverged and run.diverged and (lane := batch.lanes[run.lane]):
                lost.setdefault(lane.config.name, monotonic())
        for name in [name for name, since in lost.items() if monotonic() - since >= GRACE_SECONDS]:
            batch.abandoned |= {
                at for at, lane in enumerate(batch.lanes) if lane and lane.config.name == name
            }
            del lost[name]
        yield runs


def work_here(job: Job, folder: Folder, report: Report) -> Finished:
    """Write each run as soon as it ends, and save the rest now and then."""
    finished: Finished = []
    path, next_save = job.checkpoint or checkpoints.new_path(folder), monotonic() + SAVE_SECONDS
    with threadpool_limits(
        1
    ):  # workers would fight over the cores, and sums would round differently
        batch = checkpoints.resume(job, path)
        for runs in blocks_of(job, batch):
            for files in files_of(batch, runs):
                folder.write_run(files)
                finished.append((files.config, files.run, files.info))
            report(batch.progress, int(batch.steps.max()))
            if (began := monotonic()) > next_save and (saved := batch.save()):
                checkpoints.save(folder, path, saved)
                del saved  # or its arrays would outlive the batch's own
                next_save = began + max(SAVE_SECONDS, (monotonic() - began) / SAVE_SHARE)
    del batch  # which closes its file of rows
    _release(job)
    checkpoints.remove(path)
    return finished


def work_elsewhere(job: Job, cancelled: Callable[[], bool]) -> list[RunFiles]:
    """For a worker that shares no disk with us."""
    files: list[RunFiles] = []
    with threadpool_limits(1):
        batch = start_batch(job.lanes)
        for runs in blocks_of(job, batch):
            files += files_of(batch, runs)
            if cancelled():
                raise CancelledError
    del batch
    _release(job)
    return files


def _release(job: Job) -> None:
    """A plugin's objects may refer to each other. Python collects those by number, not by size."""
    if len(job.lanes) * run_bytes(job.live[0].config) > LARGE_BYTES:
        gc.collect()
