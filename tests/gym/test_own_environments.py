"""A user's Gymnasium environment beside the spec: as a package, edited, and misbehaving."""

import importlib
import sys
from functools import partial

import gymnasium
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

import rlexp

TASK = """
import gymnasium, numpy as np

class Task(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 1, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.steps = 0
        return np.zeros(1), {{}}

    def step(self, action):
        self.steps += 1
        return np.array([{seen}]), {reward}, self.steps == 3, False, {{}}

gymnasium.register("Own-v0", Task)
"""
pytestmark = pytest.mark.filterwarnings("ignore:.*Overriding environment")


@pytest.fixture
def run(tmp_path):
    def run(file="own_task.py", seen="0.5", reward=1, runs=1):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(TASK.format(seen=seen, reward=reward))
        module = file.removesuffix(".py").removesuffix("/__init__")
        (tmp_path / "spec.yaml").write_text(
            f"env: {module}:Own-v0\nagent: {{name: sarsa, alpha: 0.01}}\nruns: {runs}\nepisodes: 1"
        )
        return [
            *rlexp.run(tmp_path / "spec.yaml", out=tmp_path / "out", workers=1).curves["return"]
        ]

    return run


def test_a_package_beside_the_spec(run):
    assert run("own_package/__init__.py") == [3]


def test_an_edit_that_is_undone_runs_the_first_text_again(run):
    assert [run(reward=1), run(reward=2), run(reward=1, runs=2)] == [[3], [6], [3, 3]]


def test_versions_of_a_task_are_not_ranked_together(run, tmp_path):
    run(reward=1, runs=2), run(reward=2, runs=2)
    results = rlexp.load(tmp_path / "out", all=True)
    assert len(results.summary) == 2 and rlexp.compare(results).empty


def returns(env, out):
    spec = {"env": env, "agent": {"name": "sarsa", "alpha": 0.01}, "runs": 1, "episodes": 1}
    return [*rlexp.run(spec, out=out, workers=1).curves["return"]]


def test_a_task_that_a_notebook_defines_again_is_run_again(tmp_path):
    for reward in (1, 2):
        exec(TASK.format(seen=0.5, reward=reward), {"__name__": "a_notebook"})
        assert returns("Own-v0", tmp_path) == [3 * reward]


@pytest.mark.parametrize("bound", [False, True])
def test_registered_arguments_are_part_of_a_runs_identity(tmp_path, bound):
    for row, earned in (("SG", 1), ("SH", 0)):
        kwargs = {"desc": [row], "is_slippery": False}
        maker = partial(FrozenLakeEnv, **kwargs) if bound else FrozenLakeEnv
        gymnasium.register("Pond-v0", maker, kwargs={} if bound else kwargs)
        assert returns("Pond-v0", tmp_path) == [earned]


def test_functions_and_sets_among_the_arguments_do_not_prevent_reuse(cli, tmp_path):
    task = TASK.format(seen=0.5, reward=1).replace("Task)\n", "lambda **_: Task(), kwargs=ODD)\n")
    (tmp_path / "odd.py").write_text("ODD = {'f': lambda: 0, 's': set('abcdef')}" + task)
    (tmp_path / "s.yaml").write_text(
        "{env: 'odd:Own-v0', agent: {name: sarsa, alpha: 1/8}, steps: 3}"
    )
    cli("run", "s.yaml")
    assert "30 reused" in cli("run", "s.yaml").stderr


def test_old_code_in_memory_never_runs_under_an_edited_files_name(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for reward, module_is_read, earned in ((1, True, 3), (2, False, 3), (2, True, 6)):
        (tmp_path / "edited_task.py").write_text(TASK.format(seen=0.5, reward=reward))
        if module_is_read:
            sys.modules.pop("edited_task", None)
            with monkeypatch.context() as patch:
                patch.setattr(sys, "dont_write_bytecode", True)
                importlib.import_module("edited_task")
        assert returns("Own-v0", tmp_path / "out") == [earned]


def test_an_observation_that_is_nan_fails_the_run(run):
    with pytest.raises(rlexp.RunError, match="observation"):
        run(seen="np.nan if self.steps == 2 else 0.5")
