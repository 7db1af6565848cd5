"""What differs on Windows, on macOS and in containers, as far as any system can show it."""

import errno
import io
import multiprocessing
import os
import platform
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from rlexp.cli import streams
from rlexp.experiment import cores
from rlexp.experiment.backends import LocalBackend
from rlexp.results.folder import Folder

SPEC = "{env: random_walk, agent: {name: td, alpha: 0.1}, episodes: 2, runs: 2, cases: CASES}"


@pytest.fixture
def spec(tmp_path):
    cases = "[{label: λ ≥ 1}, {label: other, seed: 1}]"
    (tmp_path / "s.yaml").write_text(SPEC.replace("CASES", cases), "utf-8")


def test_redirected_output_is_utf_8_whatever_the_code_page(spec, cli):
    done = cli("run", "s.yaml", "--workers", 1, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "λ ≥ 1" in done.stdout


@pytest.mark.skipif(not Path("/dev/full").is_char_device(), reason="needs a device that is full")
def test_output_to_a_full_disk_is_an_error_once_the_results_are_saved(spec, tmp_path):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "rlexp", "run", "s.yaml", "--workers", "1"]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.endswith("cannot write to standard output: No space left on device\n")
    assert (tmp_path / "results/s/summary.csv").exists()


def test_a_pipe_that_windows_has_closed_is_no_error(tmp_path, monkeypatch):
    class Closed(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    with io.TextIOWrapper(Closed(tmp_path / "pipe", "w")) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", None)
        streams.protect_streams()
        print("unheard")
        streams.check_output()
        assert sys.stdout.buffer.error.errno == errno.EINVAL


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 96),
        ({"cpu.max": "max 100000\n"}, 96),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "20000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 96),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_a_containers_quota_limits_the_workers(tmp_path, monkeypatch, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(96), raising=False)
    assert cores.usable_cores() == expected


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    for system, expected in (("win32", [61, 61, 8]), ("linux", [128, 100, 8])):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", system)
            workers = [cores.pool_size(wanted) for wanted in (128, 100, 8)]
        assert workers == expected


def test_spawned_workers_get_one_thread_and_leave_our_environment_alone(tmp_path, monkeypatch):
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    monkeypatch.setattr(multiprocessing, "get_start_method", lambda allow_none=False: "spawn")
    with closing(LocalBackend(Folder(tmp_path), lambda: None, 1)) as backend:
        backend.submit(None, 0).exception()  # starts the worker
        assert backend.pool.submit(os.getenv, "VECLIB_MAXIMUM_THREADS").result() == "1"
    assert "VECLIB_MAXIMUM_THREADS" not in os.environ


ODD_SIZES = """
cases:
  - {env: mountain_car, features: {name: fourier, order: 4}, agent: {name: sarsa, lambda: 0.5}}
  - {env: random_walk, features: {name: polynomial, order: 8}, agent: {name: tdc}}
  - {env: random_walk, features: {name: mlp, layers: [9, 9]}, agent: {name: td}}
agent: {alpha: 0.001}
steps: 100
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="an x86 kernel")
def test_lanes_agree_where_a_dot_product_depends_on_its_address(tmp_path, cli):
    (tmp_path / "s.yaml").write_text(ODD_SIZES)
    cli("check", "s.yaml", env=os.environ | {"OPENBLAS_CORETYPE": "Prescott"})
