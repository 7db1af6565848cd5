"""The same bytes from one worker, spawned workers, any executor, and a real Dask cluster."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import rlexp
from rlexp.experiment.dispatch import Dispatch

EXAMPLES = Path(__file__).parents[2] / "docs" / "plugins"
CORRIDOR = """
import gymnasium

class Corridor(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(4)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.at = int(self.np_random.integers(2))
        return self.at, {}

    def step(self, action):
        self.at = max(self.at + 2 * action - 1, 0)
        return self.at, -1.0, self.at == 3, False, {}

gymnasium.register("Corridor-v0", Corridor)
"""
SPEC = """
plugins: [slow_target.py, haar.py, windy_line.py]
agent: {name: slow_target, alpha: [0.02, 0.05]}
runs: 20
cases:
  - {env: windy_line, features: haar, steps: 6000}
  - {env: "corridor:Corridor-v0", episodes: 5}
"""


def run_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/run_*")}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with a spec, its plugins, and the results of one worker."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    (folder / "corridor.py").write_text(CORRIDOR)
    (folder / "spec.yaml").write_text(SPEC)
    rlexp.run(folder / "spec.yaml", out=folder / "one", workers=1)
    assert len(run_files(folder / "one")) == 2 * 80
    return folder


def test_spawned_workers_from_a_script_without_a_main_guard(project, tmp_path):
    script = f"""
import multiprocessing, rlexp
multiprocessing.set_start_method("spawn")
rlexp.run({str(project / "spec.yaml")!r}, out="out", workers=2)
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert run_files(tmp_path / "out") == run_files(project / "one")


def test_any_executor(project, tmp_path):
    with ThreadPoolExecutor(3) as executor:
        rlexp.run(project / "spec.yaml", out=tmp_path, scheduler=executor, workers=3)
    assert run_files(tmp_path) == run_files(project / "one")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    scratch = str(tmp_path_factory.mktemp("dask"))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": scratch}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, silence_logs=50, **options
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_dask_with_a_worker_killed_midway(project, tmp_path, cli, client):
    cluster, killed = client.cluster, []
    cli("run", project / "spec.yaml", "--out", "calm", "--scheduler", cluster.scheduler_address)

    def kill_a_busy_worker():
        for _ in range(20_000):
            for nanny in cluster.workers.values():
                if cluster.scheduler.workers[nanny.worker_address].processing:
                    time.sleep(0.02)
                    killed.append(psutil.Process(nanny.pid))
                    killed[0].kill()
                    return
            time.sleep(0.002)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    rlexp.run(project / "spec.yaml", out=tmp_path / "stormy", scheduler=client)
    killer.join()
    assert len(killed) == 1
    assert (
        run_files(tmp_path / "calm") == run_files(tmp_path / "stormy") == run_files(project / "one")
    )


def test_dask_runs_a_task_that_a_notebook_defined(client, tmp_path):
    exec(CORRIDOR.replace("Corridor-v0", "Hallway-v0"), {"__name__": "a_notebook"})
    spec = {"env": "Hallway-v0", "agent": {"name": "sarsa", "alpha": 0.1}, "episodes": 3, "runs": 2}
    rlexp.run(spec, out=tmp_path / "dask", scheduler=client)
    rlexp.run(spec, out=tmp_path / "here", workers=1)
    assert run_files(tmp_path / "dask") == run_files(tmp_path / "here") != {}


def test_ctrl_c_stops_a_batch_on_dask(client, tmp_path, monkeypatch):
    def busy():
        return any(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    def interrupt(dispatch):
        if busy():
            raise KeyboardInterrupt

    monkeypatch.setattr(Dispatch, "report", interrupt)
    spec = {"env": "mountain_car", "agent": {"name": "sarsa", "alpha": 0.01}, "episodes": 500_000}
    with pytest.raises(KeyboardInterrupt):
        rlexp.run(spec | {"runs": 1}, out=tmp_path, scheduler=client)
    deadline = time.monotonic() + 30
    while busy():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_unreachable_scheduler(cli, tmp_path):
    pytest.importorskip("distributed")
    with socket.socket() as ours:  # bound, so that it is no one else's, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        refused = cli("run", "mc_sarsa", "--scheduler", address, code=2)
    assert f"no Dask scheduler answers at {address}" in refused.stderr
    assert not (tmp_path / "results").exists()
