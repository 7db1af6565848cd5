"""Small cases, worked by hand, that implementations of these methods often get wrong."""

import subprocess
import sys

import numpy as np
import pytest
from learning_kit import configure, label, learn, mdp, play

import rlexp
from rlexp.agents.exploration import EpsilonGreedy
from rlexp.agents.schedules import Schedule
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.randomness import run_keys
from rlexp.core.spaces import Space
from rlexp.features.tiles import Tiles

CAR = {"env": "mountain_car", "runs": 2, "episodes": 2, "max_episode_steps": 300}
LEARNERS = [
    *({"name": name} for name in ("sarsa", "expected_sarsa", "q_learning", "mc_control", "mc")),
    {"name": "greedy_gq"},
    {"name": "td", "n": 3},
    {"name": "sarsa", "n": 3},
    {"name": "etd", "lambda": 0.9},
    {"name": "q_learning", "lambda": 0.9},
    *({"name": "td", "lambda": 0.9, "trace": t} for t in ("replacing", "true_online")),
]


def one_step_task(reward):
    return mdp([[0, 0, "end", 1, reward]], [1])


@pytest.mark.parametrize("agent", LEARNERS, ids=label)
@pytest.mark.parametrize(
    ("following", "cap", "target"),
    [(1, 1, 6), ("end", 5, 1), ("end", 1, 1)],
    ids=["truncated", "terminated", "both"],
)
def test_only_a_terminal_state_is_worth_nothing(agent, following, cap, target):
    env = mdp([[0, 0, following, 1, 1], [1, 0, "end", 1, 0]], [1, 0])
    agent = agent | {"alpha": 1, "gamma": 0.5, "init": 10}
    weights = learn(env=env, agent=agent, episodes=1, max_episode_steps=cap)
    assert weights[0] == pytest.approx([target, 10])


@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_ties_are_fair_and_the_expectation_agrees(epsilon):
    lanes = 20_000
    clock = Clock(run_keys(0, np.arange(lanes)))
    level = Schedule(np.full(lanes, epsilon), None, "linear", Count(1, "steps"), clock)
    policy, q = EpsilonGreedy(clock, level), np.tile([[1.0], [0.0], [1.0]], lanes)
    action, value = policy.choose(q)
    chances = epsilon / 3 + (1 - epsilon) * np.array([0.5, 0, 0.5])
    four_errors = 4 * np.sqrt(chances * (1 - chances) / lanes)
    assert (abs(np.bincount(action) / lanes - chances) <= four_errors).all()
    assert (value == q[action, 0]).all()
    np.testing.assert_allclose(policy.expectation(q), chances @ q)


def test_one_over_tilings_reaches_the_target_at_once():
    agent = {"name": "td", "alpha": "1/8"}
    weights = learn(env=one_step_task(5), features="tiles", agent=agent, episodes=1)
    assert sorted(weights[weights != 0]) == [5 / 8] * 8


def test_first_and_every_visit_returns():
    env = mdp([[0, 0, 0, 0.5, 1], [0, 0, "end", 0.5, 1]], [1])
    for visit, after_two_steps in {"first": 0.5 * 2, "every": 0.5 * (0.5 * 2) + 0.5 * 1}.items():
        agent = {"name": "mc", "alpha": 0.5, "visit": visit, "init": 4}
        runs = play(configure(env=env, agent=agent, episodes=1), 30)
        left_of_init = 4 * 0.5 ** (1 if visit == "first" else 2)
        learned = {run.arrays["weights"].item() for run in runs if run.steps == 2}
        assert learned == {left_of_init + after_two_steps}


@pytest.mark.parametrize("features", ["tabular", {"name": "aggregation", "groups": 400}], ids=label)
@pytest.mark.parametrize("agent", LEARNERS[6:], ids=label)
def test_nothing_leaks_past_a_truncation(agent, features):
    """Each episode is one cut step from state 0 or 1, and only the second pays."""
    env = mdp([[0, 0, 2, 1, 0], [1, 0, 2, 1, 1], [2, 0, "end", 1, 0]], [0.5, 0.5, 0])
    spec = {"env": env, "features": features, "episodes": 2, "max_episode_steps": 1}
    weights = learn(30, **spec, agent=agent | {"alpha": 0.5})
    assert np.count_nonzero(weights.any(0)) == 1
    assert set(weights.sum(1).round(9)) == {0, 0.5, 0.75}


def test_a_diverging_step_size_is_ranked_last_and_disturbs_nothing(tmp_path):
    both, alone = (
        rlexp.run(CAR | {"agent": {"name": "sarsa", "alpha": alpha}}, out=tmp_path / out, workers=1)
        for out, alpha in {"both": [1000, "0.1/8"], "alone": "0.1/8"}.items()
    )
    sound = alone.summary.config[0]
    assert both.best() == sound
    assert both.summary.set_index("agent.alpha").diverged.to_dict() == {1000: 2, 0.0125: 0}
    for file in ("run_0000.csv", "run_0001.csv"):
        assert (both.path / sound / file).read_bytes() == (alone.path / sound / file).read_bytes()
    assert any("2 of 2 runs diverged" in note for note in both.notes)


def test_no_mean_skips_the_runs_that_diverged(tmp_path):
    """A run stays in the state where it starts, and alpha is too large for one of them."""
    spec = {
        "env": mdp([[0, 0, 0, 1, 1], [1, 0, 1, 1, 1]], [0.5, 0.5]),
        "features": {"name": "matrix", "rows": [[1], [10]]},
        "agent": {"name": "td", "alpha": 0.5, "gamma": 0.5},
    }
    (row,) = rlexp.run(spec | {"steps": 50, "runs": 20}, out=tmp_path, workers=1).summary.iloc
    assert 0 < row["diverged"] < 20
    assert np.isnan(row["mean"]) and np.isnan(row["final"])


def test_advice_names_the_step_size_over_tilings(tmp_path):
    results = rlexp.run(CAR | {"agent": {"name": "sarsa", "alpha": 0.5}}, out=tmp_path, workers=1)
    assert any("0.5/8" in note for note in results.notes)


def test_a_policy_that_never_arrives_stops_at_the_cap(tmp_path):
    agent = {"name": "sarsa", "alpha": 0.01, "epsilon": 1}
    results = rlexp.run(CAR | {"agent": agent, "max_episode_steps": 40}, out=tmp_path, workers=1)
    assert results.curves[["steps", "end"]].to_numpy().tolist() == [[40, "truncated"]] * 4
    assert any("truncated" in note and "40" in note for note in results.notes)


@pytest.mark.parametrize("bounds", [None, [(0, 1), (-3, 4)]])
def test_points_on_and_outside_the_bounds_get_the_edge_tiles(bounds):
    features = Tiles(Space.box({"x": (0, 1), "y": (-3, 4)}), tilings=4, tiles=3, bounds=bounds)
    points = np.array(np.meshgrid([-np.inf, -9, 0, 1, 1.5, 1e300], [-4, -3, 4, 9])).reshape(2, -1)
    indices = features.of(points)
    assert (indices == features.of(points.clip([[0], [-3]], [[1], [4]]))).all()
    assert ((indices >= 0) & (indices < features.size)).all()
    assert sum(len(set(tiling)) for tiling in indices) == len(set(indices.ravel())) == 4 * 4


def test_hashed_tiles_are_the_same_in_every_process():
    script = (
        "from rlexp.core.spaces import Space; from rlexp.features.tiles import Tiles\n"
        "tiles = Tiles(Space.discrete({'x': 9, 'y': 9}), hash_size=4096)\n"
        "print(tiles.of_every_state.tolist())"
    )
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    tiles = Tiles(Space.discrete({"x": 9, "y": 9}), hash_size=4096)
    assert other.stdout.strip() == str(tiles.of_every_state.tolist())


def test_a_repeated_index_is_updated_twice():
    features, agent = {"name": "tiles", "tilings": 2, "hash_size": 1}, {"name": "td", "alpha": 0.1}
    assert learn(env=one_step_task(5), features=features, agent=agent, episodes=1).item() == 1


def test_two_seeds_have_no_run_in_common():
    spec = {"env": "puddle_world", "agent": {"name": "sarsa", "alpha": 0.1}, "steps": 10}
    assert len({run.tobytes() for seed in (0, 1) for run in learn(4, **spec, seed=seed)}) == 8


@pytest.mark.parametrize("name", ["mc", "mc_control"])
def test_diverging_between_episodes_repeats_no_row(name):
    agent = {"name": name, "alpha": 1e4, "gamma": 0.9, "visit": "every"}
    spec = {"env": "two_loops", "steps": 1000, "max_episode_steps": 100, "record_every": 10}
    (run,) = play(configure(**spec, agent=agent))
    assert run.diverged
    assert run.columns["step"][-3:].tolist() == [80, 90, 100]
