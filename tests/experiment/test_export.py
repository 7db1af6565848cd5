"""An exported policy acts as `results.policy` does, without the results or the environment."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from typer.testing import CliRunner

import rlexp
from rlexp.cli.commands import app
from rlexp.registry.catalogue import catalogue
from rlexp.results.stored import Stored

PARTS = catalogue()
SMALL = {"tiles": 3, "order": 2, "centers": 3, "groups": 3, "layers": [8], "trees": 3, "k": 3}
SMALL |= {"size": 4, "active": 2, "warmup": 5, "alpha": 0.02, "gamma": 0.9}
SARSA = {"name": "sarsa", "alpha": 0.02, "epsilon": 1}
PLUGINS = Path(__file__).parents[2] / "docs/plugins"
OWN_ENV = """
import gymnasium, numpy as np
from gymnasium import spaces

class Nested(gymnasium.Env):
    observation_space = spaces.Dict([
        ("place", spaces.Box(-1, 1, (2, 1))),
        ("door", spaces.Tuple([spaces.Discrete(3, start=5), spaces.MultiBinary(2)])),
    ])
    action_space = spaces.Dict(
        turn=spaces.MultiDiscrete([2, 2], start=[1, 4]), push=spaces.Box(-2, 2, (1,))
    )

    def reset(self, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), np.random.normal(), False, False, {}

gymnasium.register("Nested-v0", Nested, max_episode_steps=20)
"""
ELSEWHERE = """
import json, pathlib, rlexp
for name, (states, actions) in json.loads(pathlib.Path("cases.json").read_text()).items():
    assert rlexp.load_policy(name)(states).tolist() == actions, name
"""


def part(kind, name):
    return {"name": name} | {k: v for k, v in SMALL.items() if k in PARTS[kind][name].parameters()}


def learn(out, **spec):
    from_data = getattr(PARTS["agent"].get(spec["agent"]["name"]), "learns_from_data", False)
    budget = {"data": {"steps": 100}, "iterations": 2} if from_data else {"steps": 60}
    return rlexp.run({"runs": 2, "max_episode_steps": 20} | budget | spec, out=out, workers=1)


def some_states(results):
    space = PARTS["env"][results.stored.records[0].flat["env.name"]]().space
    if space.grid:
        return np.arange(space.states)
    return np.random.default_rng(0).uniform(*space.bounds.T, (50, space.dimensions))


def first_that_runs(out, candidates):
    for spec in candidates:
        try:
            return learn(out, **spec)
        except rlexp.InputError as error:
            refusal = error
    raise refusal


def every_kind():
    """For each registered agent and kind of features, specs of which at least one suits it."""
    sarsa, controls = (
        part("agent", "sarsa"),
        [n for n, a in PARTS["agent"].items() if not a.predicts],
    )
    for name in controls:
        agent = part("agent", name)
        tasks = ["puddle_world", "access_control", "pendulum"]
        yield name, [{"env": env, "agent": agent} for env in tasks]
        if PARTS["agent"][name].continuous_actions:
            yield f"{name} on a box", [{"env": "pendulum", "agent": agent}]
    for name in PARTS["features"]:
        features = part("features", name)
        features |= {"rows": np.eye(7).tolist()} if name == "matrix" else {}
        agents = [sarsa, *(part("agent", other) for other in controls)]
        tasks = ["puddle_world", "baird", "boyan_chain"]
        yield name, [{"env": e, "features": features, "agent": a} for a in agents for e in tasks]


def test_every_agent_and_kind_of_features_in_a_new_process(tmp_path, monkeypatch):
    def with_noise(*place):
        """Such short runs would mostly prefer one action everywhere."""
        arrays = stored_arrays(*place)
        for name in {"weights"} & arrays.keys():
            arrays[name] += np.random.default_rng(1).normal(0, 3, arrays[name].shape)
        return arrays

    cases, stored_arrays = {}, Stored.arrays
    monkeypatch.setattr(Stored, "arrays", with_noise)
    for name, candidates in every_kind():
        results = first_that_runs(tmp_path / "results", candidates)
        states = some_states(results)
        results.export(tmp_path / name, run=1)
        cases[name] = states.tolist(), results.policy(states, run=1).tolist()
    varied = [name for name, (_, actions) in cases.items() if len(np.unique(actions)) > 1]
    assert len(varied) > 0.75 * len(cases), cases.keys() - varied
    shutil.rmtree(tmp_path / "results")
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    subprocess.run([sys.executable, "-c", ELSEWHERE], cwd=tmp_path, check=True)


def test_nested_spaces_without_the_environments_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nested_env.py").write_text(OWN_ENV)
    env = {"name": "nested_env:Nested-v0", "action_bins": 3}
    results = learn("out", env=env, agent=SARSA, features="linear")
    made = gymnasium.make("Nested-v0").unwrapped
    made.observation_space.seed(0)
    states = [made.observation_space.sample() for _ in range(20)]
    expected = results.policy(states)
    results.export("policy.npz")
    (tmp_path / "nested_env.py").unlink()
    monkeypatch.delitem(gymnasium.registry, "Nested-v0")
    actions = [*map(rlexp.load_policy("policy.npz"), states)]
    assert all(action in made.action_space for action in actions)
    assert [*map(str, actions)] == [*map(str, expected)] and len({*map(str, actions)}) > 1


def test_the_policy_normalizes_raw_observations_as_its_run_did(tmp_path):
    env = {"name": "CartPole-v1", "wrappers": ["NormalizeObservation", "NormalizeReward"]}
    results = learn(tmp_path, env=env, agent=SARSA, features="linear")
    arrays, states = results.arrays(), np.random.default_rng(0).normal(0, 1, (200, 4))
    mean, deviation = arrays["observation_mean"], np.sqrt(arrays["observation_variance"] + 1e-8)
    policy = rlexp.load_policy(results.export(tmp_path / "policy.npz"))
    *steps, at_mean = results.values(mean + deviation * np.eye(5, 4))
    expected = ((states - mean) / deviation @ (steps - at_mean) + at_mean).argmax(1)
    assert [*policy(states)] == [*expected] and 0 < expected.mean() < 1
    assert policy(states[0].astype(np.float32)) in spaces.Discrete(2)


def test_a_plugins_policy_is_a_table_on_a_discrete_task_and_is_refused_on_others(tmp_path):
    spec = {"plugins": [PLUGINS / "double_q.py"], "agent": {"name": "double_q", "alpha": 0.05}}
    results = learn(tmp_path, env="FrozenLake-v1", **spec)
    policy = rlexp.load_policy(results.export(tmp_path / "policy.npz"))
    assert [*map(policy, range(16))] == [*results.policy(range(16))]
    with pytest.raises(rlexp.InputError, match="needs that of your agent double_q"):
        learn(tmp_path, env="mountain_car", **spec).export(tmp_path / "policy.npz")


@pytest.mark.filterwarnings("ignore:.*precision lowered")
def test_a_wrapper_that_converts_observations_must_be_asked_for(tmp_path):
    rescale = {"name": "RescaleObservation", "kwargs": {"min_obs": 0, "max_obs": 1}}
    results = learn(tmp_path, env={"name": "MountainCar-v0", "wrappers": [rescale]}, agent=SARSA)
    with pytest.raises(rlexp.InputError, match="cannot hold what RescaleObservation does"):
        results.export(tmp_path / "policy.npz")
    policy = rlexp.load_policy(results.export(tmp_path / "policy.npz", with_wrappers=True))
    states = np.random.default_rng(0).random((50, 2))
    assert [*policy(states)] == [*results.policy(states)]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"env": "random_walk", "agent": {"name": "td", "alpha": 0.1}}, "not a policy"),
        ({"env": "mountain_car", "agent": SARSA | {"alpha": 1e9}}, "diverged"),
    ],
)
def test_a_run_without_a_policy_is_refused(tmp_path, spec, reason):
    with pytest.raises(rlexp.InputError, match=reason):
        learn(tmp_path, **spec).export(tmp_path / "policy.npz")
    assert not (tmp_path / "policy.npz").exists()


def test_the_command_takes_the_best_or_what_is_asked_and_replaces_only_policies(tmp_path):
    spec = {"env": "cliff_walking", "agent": {"name": "sarsa", "alpha": [0.01, 0.5]}, "steps": 1000}
    results, out, states = learn(tmp_path, **spec), tmp_path / "new/policy", np.arange(48)

    def export(*options):
        words = ["export", str(tmp_path), "--out", str(out), *options]
        CliRunner().invoke(app, words, catch_exceptions=False)
        return [*rlexp.load_policy(out)(states)]

    assert export() == [*results.policy(states, results.best())]
    assert (
        export("--where", "alpha=0.01", "--run", "1") == [*results.policy(states, 0, 1)] != export()
    )
    out.write_text("mine")
    with pytest.raises(rlexp.InputError, match="exists and is not a policy"):
        export()
    with pytest.raises(rlexp.InputError, match="is not a policy that can be loaded"):
        rlexp.load_policy(out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("observation", [[np.nan, 0], "left", [1, 2, 3]])
def test_what_is_not_an_observation_gets_no_action(tmp_path, observation):
    file = learn(tmp_path, env="mountain_car", agent=SARSA).export(tmp_path / "policy.npz")
    with pytest.raises(rlexp.InputError, match="state"):
        rlexp.load_policy(file)(observation)
