"""What a worker does with a job, here or on another machine."""

from collections.abc import Callable, Iterator
from time import monotonic

from threadpoolctl import threadpool_limits

from rlexp.engine.batch import Batch
from rlexp.engine.evaluation import evaluate
from rlexp.engine.recorder import Run
from rlexp.experiment import checkpoints
from rlexp.experiment.planning import Job
from rlexp.registry import build
from rlexp.results.folder import Folder
from rlexp.results.run_files import RunFiles, RunInfo, encode

SAVE_SECONDS = 60.0
EVALUATE_SECONDS = 20.0  # finished runs wait this long for others to be evaluated with
Finished = list[tuple[str, int, RunInfo]]


def finished_files(batch: Batch) -> Iterator[Iterator[RunFiles] | None]:
    """After each block, the files of the runs that it finished; None while some are held back."""
    held: list[Run] = []
    since = monotonic()
    in_steps = batch.config.budget.unit == "steps"
    for runs in batch.blocks():
        held += runs
        if batch.config.evaluate and held:
            if monotonic() - since < EVALUATE_SECONDS and not batch.loop.recorder.all_done:
                yield None
                continue
            evaluate([lane for run in held if (lane := batch.lanes[run.lane])], held)
            since = monotonic()
        ready, held = held, []
        yield (
            encode(lane.config.name, lane.run, run, in_steps)
            for run in ready
            if (lane := batch.lanes[run.lane])
        )


def work_here(job: Job, folder: Folder, report: Callable[[float], None]) -> Finished:
    """Write each run as soon as it ends, and save the rest about once a minute."""
    finished: Finished = []
    path, saved_at = job.checkpoint or checkpoints.new_path(folder), monotonic()
    with threadpool_limits(1):  # workers would fight over the cores, and sums would round apart
        batch = checkpoints.resume(job)
        can_save = build.problem(batch.config).env.resumable
        for ready in finished_files(batch):
            for files in ready or ():
                folder.write_run(files)
                finished.append((files.config, files.run, files.info))
            report(batch.progress)
            due = monotonic() - saved_at > SAVE_SECONDS
            if due and can_save and ready and not batch.loop.recorder.all_done:
                checkpoints.save(folder, path, batch)
                saved_at = monotonic()
    path.unlink(missing_ok=True)
    return finished


def work_elsewhere(job: Job) -> list[RunFiles]:
    """For a worker that shares no disk with us."""
    with threadpool_limits(1):
        return [files for ready in finished_files(Batch(job.lanes)) for files in ready or ()]
