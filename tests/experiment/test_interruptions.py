"""Whatever stops a run, nothing finished is lost and the end result is the same."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

import rlexp
from rlexp.experiment import checkpoints, work
from rlexp.results import folder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
KILLED = 1 if sys.platform == "win32" else -9  # the exit code after `Popen.kill`
SPEC = {
    "env": "mountain_car",
    "agent": {"name": ["sarsa", "q_learning"], "alpha": ["0.2/8", "0.5/8"], "epsilon": 0.05},
    "runs": 6,
    "episodes": 30,
}
EAGER = (
    "import rlexp.experiment.work as w; w.SAVE_SECONDS = 0.02; from rlexp.cli import main; main()"
)

# Python drops an exception that is raised in a finalizer, as some libraries do in their imports.
SIGNALLED_IN_A_FINALIZER = """
import signal
from rlexp.cli import main
from rlexp.experiment.dispatch import Dispatch

class Signalled:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

once = [Signalled()]
Dispatch.report = lambda self: once.clear()
main()
"""


def outputs(path):
    files = [*path.glob("*/run_*"), path / "summary.csv"]
    return {file.relative_to(path): file.read_bytes() for file in files}


@contextmanager
def launch(tmp_path, spec, *options, script=EAGER):
    (tmp_path / "spec.yaml").write_text(json.dumps(spec))
    command = [sys.executable, "-c", script, "run", "spec.yaml", "--out", "out", *options]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise AssertionError("it never happened")


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_killed_at_twenty_random_moments(tmp_path):
    """Half of them fall early in a command, and half while it is writing runs."""
    spec = SPEC | {"episodes": [*range(3, 30)], "max_episode_steps": 300}
    moments, out, killed = random.Random(0), tmp_path / "out", 0

    def latest(pattern):
        return max((file.stat().st_mtime_ns for file in out.glob(pattern)), default=0)

    for pattern, delay in [("experiment.json", 0.05), ("*/run_*.csv", 0.003)] * 10:
        before = latest(pattern)
        with launch(tmp_path, spec, "--workers", str(moments.randint(1, 3))) as process:
            wait_until(lambda p=pattern, t=before: latest(p) > t or process.poll() is not None)
            time.sleep(moments.uniform(0, delay))
            process.kill()
            killed += process.wait() == KILLED
    assert killed >= 10 and latest("*/run_*.csv")
    rlexp.run(spec, out=tmp_path / "out")
    rlexp.run(spec, out=tmp_path / "undisturbed")
    assert outputs(tmp_path / "out") == outputs(tmp_path / "undisturbed")


def workers_of(process):
    """Spawned ones have other company, such as multiprocessing's tracker."""
    children = psutil.Process(process.pid).children(recursive=True)
    return [c for c in children if sys.platform == "linux" or "spawn_main" in str(c.cmdline())]


@pytest.mark.parametrize(
    ("victim", "sent", "code", "message"),
    [
        pytest.param("parent", signal.SIGINT, 130, "Finished runs are kept", marks=posix),
        pytest.param("parent", signal.SIGTERM, 130, "Finished runs are kept", marks=posix),
        ("parent", None, KILLED, ""),
        ("worker", None, 1, "a worker died"),
    ],
)
def test_a_signal_keeps_finished_runs_and_leaves_no_worker(tmp_path, victim, sent, code, message):
    spec = SPEC | {"agent": {"name": "sarsa", "alpha": 0.05}, "episodes": [1, 100_000]}
    with launch(tmp_path, spec, "--workers", "2") as process:
        wait_until(lambda: len([*tmp_path.glob("out/*/run_*.csv")]) == 6)
        workers = workers_of(process)
        target = workers[0] if victim == "worker" else process
        target.send_signal(sent) if sent else target.kill()
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, len(workers)) == (code, 2)
    assert message in errors and "Traceback" not in errors
    wait_until(lambda: all(map(gone, workers)))
    with pytest.warns(UserWarning, match="6 of 12 runs"):
        assert [*rlexp.load(tmp_path / "out").summary.runs] == [6, 0]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_signal_that_is_swallowed_still_stops_the_run(tmp_path, workers):
    spec = SPEC | {"episodes": 100_000}
    with launch(tmp_path, spec, "--workers", workers, script=SIGNALLED_IN_A_FINALIZER) as process:
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "Finished runs are kept" in errors and "Traceback" not in errors


@pytest.mark.parametrize("damaged", [False, True])
def test_a_batch_carries_on_from_its_saved_progress(tmp_path, monkeypatch, damaged):
    spec = SPEC | {"agent": {"name": "sarsa", "alpha": [0.03, 0.06], "lambda": 0.5}, "episodes": 8}
    save, resume, first_ticks = checkpoints.save, checkpoints.resume, []

    def save_and_stop(folder, path, saved):
        if saved[1]["clock.tick"] > 500:
            save(folder, path, saved)
            raise KeyboardInterrupt

    def watched(job, path):
        batch = resume(job, path)
        first_ticks.append(batch.loop.clock.tick)
        return batch

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(work, "SAVE_SECONDS", 0)
        patch.setattr(checkpoints, "save", save_and_stop)
        rlexp.run(spec, out=tmp_path / "out", workers=1)
    (saved,) = tmp_path.glob("out/.rlexp/progress/*/*.npz")
    if damaged:
        saved.write_bytes(saved.read_bytes()[:-50])
    monkeypatch.setattr(checkpoints, "resume", watched)
    rlexp.run(spec, out=tmp_path / "out", workers=1)
    assert (first_ticks[0] > 500) != damaged and not saved.exists()
    rlexp.run(spec, out=tmp_path / "undisturbed", workers=1)
    assert outputs(tmp_path / "out") == outputs(tmp_path / "undisturbed")


def test_a_full_disk(tmp_path, monkeypatch):
    spec, write = SPEC | {"episodes": 1, "max_episode_steps": 20}, folder._write_and_move

    def fills_up(content, partial, path):
        if len([*tmp_path.glob("*/run_*.csv")]) == 5:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(content, partial, path)

    with monkeypatch.context() as patch, pytest.raises(rlexp.RunError, match="No space left"):
        patch.setattr(folder, "_write_and_move", fills_up)
        rlexp.run(spec, out=tmp_path, workers=1)
    with pytest.warns(UserWarning, match="5 of 24 runs"):
        rlexp.load(tmp_path)
    assert rlexp.run(spec, out=tmp_path, workers=1).summary.runs.sum() == 24


def test_a_folder_that_cannot_be_made(cli, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot write" in cli("run", "mc_sarsa", "--out", "file/out", code=1).stderr
    assert "is a file" in cli("run", "mc_sarsa", "--out", "file", code=2).stderr


@posix
def test_ctrl_c_reaches_the_whole_group_while_spawned_workers_start(tmp_path):
    (tmp_path / "spec.yaml").write_text(json.dumps(SPEC | {"episodes": 100_000}))
    script = f"import multiprocessing as m; m.set_start_method('spawn'); {EAGER}"
    with subprocess.Popen(
        [sys.executable, "-c", script, "run", "spec.yaml", "--workers", "2"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        parent = psutil.Process(process.pid)
        wait_until(lambda: len(parent.children()) == 3)  # with multiprocessing's own tracker
        children = parent.children()
        time.sleep(0.1)  # into their imports
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "Traceback" not in errors
    wait_until(lambda: all(map(gone, children)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot move a folder with open files")
def test_a_folder_that_is_moved_during_the_run(tmp_path, monkeypatch):
    spec, resume = (
        SPEC | {"episodes": 1, "agent": {"name": "sarsa", "alpha": 0.1}},
        checkpoints.resume,
    )

    def move_and_resume(job, path):
        (tmp_path / "out").rename(tmp_path / "moved")
        return resume(job, path)

    with monkeypatch.context() as patch, pytest.raises(rlexp.RunError, match="was moved"):
        patch.setattr(checkpoints, "resume", move_and_resume)
        rlexp.run(spec, out=tmp_path / "out", workers=1)
    assert [*rlexp.run(spec, out=tmp_path / "out", workers=1).summary.runs] == [6]
