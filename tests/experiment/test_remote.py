"""Workers that have none of our files, another system, or other versions."""

import importlib
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import gymnasium
import pytest

import rlexp
from rlexp.core.parts import Attachment
from rlexp.experiment import remote

TASK = """
import pathlib, gymnasium, numpy as np
from rules.tax import RATE

class Shop(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(1)

    def __init__(self, path):
        tip = np.loadtxt(pathlib.Path(__file__).parents[1] / "tip.txt")
        self.price = float(RATE * np.loadtxt(path) + tip)

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, self.price, True, False, {}

gymnasium.register("Shop-v0", Shop)
"""
SPEC = """
env: {name: "shop:Shop-v0", kwargs: {path: data/price.csv}}
agent: {name: sarsa, alpha: 0.5}
runs: 2
episodes: 1
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the spec, and lets a function change each parcel on its way."""
    files = {"shop.py": TASK, "spec.yaml": SPEC, "rules/tax.py": "RATE = 2", "data/price.csv": "7"}
    for name, text in (files | {"../tip.txt": "0.5"}).items():
        (path := (tmp_path / "home/project" / name).resolve()).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(text)

    def run(change):
        spec = tmp_path / "home/project/spec.yaml"
        packed = remote.Parcel.of
        monkeypatch.setattr(remote.Parcel, "of", lambda job: change(packed(job)))
        with ThreadPoolExecutor(1) as worker:
            return rlexp.run(spec, out=tmp_path / "out", scheduler=worker, workers=1)

    return run


def test_modules_and_files_travel_to_a_worker_without_our_disk(run, tmp_path):
    def without_the_disk(parcel):
        shutil.rmtree(tmp_path / "home")
        return parcel

    assert [*run(without_the_disk).curves["return"]] == [14.5, 14.5]


def test_a_windows_clients_paths_work_on_any_worker(run, tmp_path):
    def windows(path):
        return path.replace((tmp_path / "home").resolve().as_posix(), "Q:/Users/Zoë")

    def moved(modules):
        return {name: Attachment(windows(s.path), s.content) for name, s in dict(modules).items()}

    def from_windows(parcel):
        job = pickle.loads(parcel.job)
        config = job.live[0].config
        config.env["kwargs"]["path"] = "data\\price.csv"
        vars(config)["plugins"] = replace(
            config.plugins,
            folder=windows(config.plugins.folder),
            listed=tuple(moved(config.plugins.listed).items()),
            helpers=moved(config.plugins.helpers),
            files={windows(path): digest for path, digest in config.plugins.files.items()},
        )
        files = {windows(path): content for path, content in parcel.files.items()}
        return replace(parcel, job=pickle.dumps(job), files=files)

    assert [*run(from_windows).curves["return"]] == [14.5, 14.5]


@pytest.mark.parametrize(("module", "name"), [(remote, "rlexp"), (gymnasium, "gymnasium")])
def test_a_worker_with_another_version_is_refused(run, tmp_path, monkeypatch, module, name):
    def older(parcel):
        monkeypatch.setattr(module, "__version__", "0.0.9")
        return parcel

    with pytest.raises(rlexp.RunError, match=rf"a worker on .* has {name} 0\.0\.9 \(here "):
        run(older)
    assert not [*tmp_path.glob("out/*/run_*")]


def test_a_worker_whose_rlexp_cannot_read_the_job_is_refused(run, monkeypatch):
    monkeypatch.setattr(pickle, "loads", lambda call: importlib.import_module("rlexp.not_yet"))
    with pytest.raises(rlexp.RunError, match="a worker lacks this version of rlexp"):
        run(lambda parcel: parcel)
