"""Gymnasium's environments in rlexp, and rlexp's tasks in Gymnasium."""

import warnings

import gymnasium
import numpy as np
import pytest
from gym_kit import task
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import rlexp
import rlexp.gym


class Strict(gymnasium.Env):
    """Three steps long. Its spaces start away from 0, and it refuses a step past its end."""

    observation_space = spaces.Discrete(4, start=10)
    action_space = spaces.Discrete(2, start=-1)

    def __init__(self, truncates=False, reward=1.0):
        self.truncates, self.reward = truncates, reward

    def reset(self, seed=None, options=None):
        assert seed is None or type(seed) is int
        self.at = 10
        return self.at, {}

    def step(self, action):
        assert type(action) is int and action in (-1, 0) and self.at < 13
        self.at += 1
        last = self.at == 13
        return self.at, self.reward, last and not self.truncates, last and self.truncates, {}


class Broken(Strict):
    def step(self, action):
        return 10, 0.0, False, {}  # as before Gymnasium


class Huge(Strict):
    observation_space = spaces.Box(np.float32([0, -3.4e38]), np.float32([1, 3.4e38]))

    def reset(self, seed=None, options=None):
        return np.zeros(2), {}

    def step(self, action):
        return np.zeros(2), 0.0, True, False, {}


for env in (Strict, Broken, Huge):
    gymnasium.register(f"test/{env.__name__}-v0", env)


@pytest.mark.parametrize("agent", ["q_learning", "mc_control"])
def test_no_false_step_plain_ints_and_spaces_that_start_anywhere(run, agent):
    results = run("test/Strict-v0", {"name": agent, "gamma": 1})
    assert [*results.curves.steps] == [3] * 5 and [*results.curves["return"]] == [3] * 5
    assert results.values([10, 11, 12, 13]).max(1).tolist() == [3, 2, 1, 0]


def test_an_environments_own_truncation_bootstraps(run):
    env = {"name": "test/Strict-v0", "kwargs": {"truncates": True}}
    results = run(env, {"init": 10, "gamma": 0.5, "epsilon": 1}, episodes=30)
    assert {*results.curves.end} == {"truncated"}
    assert results.values(2).tolist() == [6, 6]


def test_a_reward_that_is_not_a_number_is_the_tasks_fault(run):
    with pytest.raises(rlexp.RunError, match="Strict-v0 gave a reward that is not a finite"):
        run({"name": "test/Strict-v0", "kwargs": {"reward": float("nan")}})


def test_large_rewards_are_not_divergence(run):
    results = run({"name": "test/Strict-v0", "kwargs": {"reward": 1e15}})
    assert results.summary.diverged[0] == 0


def test_the_time_limit_is_the_tasks_own_unless_the_spec_sets_one(run):
    assert {*run("MountainCar-v0", {"alpha": 0.01}, episodes=1).curves.steps} == {200}
    results = run("MountainCar-v0", {"alpha": 0.01}, episodes=1, max_episode_steps=250)
    assert [*results.curves.steps, *results.curves.end] == [250, "truncated"]
    assert any("env: mountain_car" in note for note in results.notes)


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ("CartPole-v1", r"no bounds on dimensions 1, 3 .*`bounds`"),
        ("test/Huge-v0", r"no bounds on dimensions 1 "),
        ("Pendulum-v1", "continuous.*`action_bins`"),
        ("Mountain Bike", "Nor is it one of rlexp's own"),
        ("Taxi-v3", "Taxi-v4"),
        ("CliffWalking-v0", "CliffWalking-v1"),
        ("test/Broken-v0", "fails on its first step"),
        ("no_such_module:Maze-v0", "no_such_module"),
        ({"name": "FrozenLake-v1", "kwargs": {"slipery": True}}, "slipery"),
        ({"name": "Blackjack-v1", "from_table": True}, "no transition table"),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(run, tmp_path, env, reason):
    with pytest.raises(rlexp.InputError, match=reason):
        run(env)
    assert not (tmp_path / "out").exists()


def test_bounds_make_cart_pole_usable(run):
    features = {"name": "tiles", "tiles": 2, "bounds": [[-2.4, 2.4], [-3, 3], [-0.2, 0.2], [-3, 3]]}
    curves = run("CartPole-v1", {"alpha": 0.01}, features=features).curves
    assert len(curves) == 5 and (curves.steps == curves["return"]).all()


def test_blackjacks_tuple_is_a_grid_of_states(run):
    assert task("Blackjack-v1").space.convert([(14, 10, 1), (0, 0, 1)]).tolist() == [[329, 1]]
    assert {*run("Blackjack-v1", episodes=50).curves["return"]} == {-1, 0, 1}


def test_an_id_without_a_version_is_recorded_with_it(run):
    bare, versioned = (run(name, episodes=1).summary.config[0] for name in ("Taxi", "Taxi-v4"))
    assert bare == versioned and bare.startswith("taxi_v4")


def test_a_table_may_list_a_next_state_twice_and_its_flag_ends_the_episode():
    lake = task("FrozenLake-v1").mdp
    stays = (lake.state == 0) & (lake.action == 0) & (lake.next_state == 0)
    assert lake.probability[stays].sum() == pytest.approx(2 / 3)
    cliff = task("CliffWalking-v1").mdp
    assert cliff.next_state[(cliff.state == 35) & (cliff.action == 2)].tolist() == [48]


@pytest.mark.parametrize("from_table", [False, True])
def test_q_learning_finds_the_13_step_path(run, from_table):
    env = {"name": "CliffWalking-v1", "from_table": from_table}
    results = run(env, {"gamma": 1}, episodes=150, evaluate=1, runs=3)
    assert [results.arrays(run=run)["greedy_steps"][-1] for run in range(3)] == [13] * 3


def test_prediction_is_scored_against_the_table(run):
    env = {"name": "FrozenLake-v1", "from_table": True}
    curves = run(env, {"name": "td", "alpha": 0.1, "init": 1}, episodes=1500).curves
    assert curves.rmsve.iloc[0] > 0.9 and curves.rmsve.iloc[-1] < 0.1


@pytest.mark.parametrize("name", [name for name in gymnasium.registry if name.startswith("rlexp/")])
def test_our_tasks_pass_gymnasiums_checker(name):
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*infinity")  # cart-pole's speeds really are unbounded
        check_env(gymnasium.make(name).unwrapped)
