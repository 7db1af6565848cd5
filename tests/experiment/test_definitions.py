"""Environments, agents and features that a script or notebook defines, on every kind of worker."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from types import ModuleType

import pytest

import rlexp
from rlexp.core import parts
from rlexp.spec.load import load_spec

CELL = """
import functools, gymnasium, numpy as np, rlexp

PRICES = {"tea", "coffee", "milk"}

@functools.cache
def price():
    return float(len(PRICES))

class Stall(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 1, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    @functools.cached_property
    def paid(self):
        return price()

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.random(1), {}

    def step(self, action):
        return self.np_random.random(1), self.paid, True, False, {}

gymnasium.register("Stall-v0", f"{__name__}:Stall")

class Same(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward

@rlexp.register("coin")
class Coin(rlexp.Environment):
    space, actions = rlexp.Space.box({"x": (0, 1)}), ("heads", "tails")

    def start(self, u):
        return u.copy()

    def step(self, state, action, u):
        return state.copy(), price(), np.ones(len(action), bool)

@rlexp.register("line")
class Line(rlexp.Features):
    def setup(self):
        self.size = 2

    def encode(self, points):
        return np.stack([points[0], np.ones_like(points[0])], 1)

@rlexp.register("mine")
class Mine(rlexp.Control):
    gain: rlexp.Floats = rlexp.param(1.0, "On the step size")

    def update(self, step):
        value, gradient = self.values.at(step.x, step.action)
        gradient.add_to(self.values.w, self.gain * step.alpha * (step.target - value))

SPEC = {
    "env": [{"name": "Stall-v0", "wrappers": [f"{__name__}:Same"]}, "coin"],
    "features": "line",
    "agent": {"name": "mine", "alpha": 0.1},
    "runs": 2,
    "episodes": 3,
}
"""


def run_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/run_*")}


@pytest.fixture
def notebook(monkeypatch):
    """A module with no file, in which the cell has run."""
    module, known = ModuleType("a_notebook"), len(parts.REGISTERED)
    monkeypatch.setitem(sys.modules, "a_notebook", module)
    exec(CELL, vars(module))
    yield module
    del parts.REGISTERED[known:]


pytestmark = pytest.mark.filterwarnings("ignore:.*Overriding environment")


def test_runs_are_reused_until_the_code_or_a_variable_that_it_uses_changes(notebook, tmp_path):
    def run():
        results = rlexp.run(notebook.SPEC, out=tmp_path, workers=1)
        return {*results.summary.config}, {*results.curves["return"]}

    first, earned = run()
    assert earned == {3} and rlexp.load(tmp_path).values([[0.5]], 1).any()
    exec(CELL + "unrelated = 1", vars(notebook))
    assert run() == (first, {3})
    notebook.PRICES.add("juice")
    second, earned = run()
    assert earned == {4} and not first & second
    exec(CELL.replace("self.gain *", "-self.gain *"), vars(notebook))
    with pytest.raises(rlexp.InputError, match="came from a script or notebook"):
        rlexp.load(tmp_path).values([[0.5]], 1)
    assert not run()[0] & (first | second)


def test_a_script_gives_the_same_folders_and_bytes_on_spawned_workers(notebook, tmp_path):
    """Also with another hash seed, which orders its set in another way."""
    script = f"""{CELL}
import multiprocessing, sys
multiprocessing.set_start_method("spawn")
rlexp.run(SPEC, out="out", workers=int(sys.argv[1]))
"""
    for name, workers in (("here", "1"), ("there", "2")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "script.py").write_text(script)
        command = [sys.executable, "script.py", workers]
        done = subprocess.run(command, cwd=tmp_path / name, capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert run_files(tmp_path / "here/out") == run_files(tmp_path / "there/out") != {}


def test_what_cannot_be_pickled_runs_on_forked_workers_and_is_named_on_others(
    notebook, tmp_path, monkeypatch
):
    notebook.Coin.lock = threading.Lock()
    spec = notebook.SPEC | {"env": "coin"}
    if sys.platform == "linux":
        with monkeypatch.context() as patch:  # an earlier test may have fixed the start method
            patch.setattr(multiprocessing, "get_start_method", lambda allow_none: None)
            assert rlexp.run(spec, out=tmp_path, workers=2).summary["mean"].item() == 3
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as spawned,
        pytest.raises(rlexp.RunError, match=r"coin cannot be sent to a worker .*lock"),
    ):
        rlexp.run(spec, out=tmp_path, scheduler=spawned)


def test_a_built_in_name_is_refused_once(notebook):
    rlexp.register("sarsa")(type("Rival", (notebook.Mine,), {}))
    with pytest.raises(rlexp.InputError, match="'sarsa' is built in"):
        load_spec(notebook.SPEC)
    assert len(load_spec(notebook.SPEC).entries) == 2
