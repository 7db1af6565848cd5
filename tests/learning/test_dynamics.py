"""The tasks against Gymnasium, or against their definitions."""

import gymnasium
import numpy as np
import pytest
from learning_kit import ACTIONS, STATES, random_task
from scipy import stats

from rlexp.registry import build
from rlexp.registry.plugins import NO_PLUGINS

NO_DRAWS = np.zeros((0, 1))


def task(name, **settings):
    return build.environment({"name": name} | settings, NO_PLUGINS)


def uniforms(*shape):
    return np.random.default_rng(0).random(shape)


@pytest.mark.parametrize(
    ("name", "twin", "policy"),
    [
        ("mountain_car", "MountainCar-v0", lambda state: 2 * (state[1] >= 0)),
        ("cart_pole", "CartPole-v1", lambda state: state[2] > 0),
        ("acrobot", "Acrobot-v1", lambda state: 2 * (state[3] > 0)),
    ],
)
def test_steps_match_gymnasium(name, twin, policy):
    ours, theirs = task(name), gymnasium.make(twin).unwrapped
    rng, episodes = np.random.default_rng(0), 0
    while episodes < 4:
        theirs.reset(seed=episodes)
        episodes, ended = episodes + 1, False
        for _ in range(1000):
            state = np.array(theirs.state, float)
            action = int(policy(state) if rng.random() < 0.8 else rng.integers(len(ours.actions)))
            following, reward, terminal = ours.step(state[:, None], np.array([action]), NO_DRAWS)
            _, their_reward, ended, _, _ = theirs.step(action)
            assert (np.asarray(reward).item(), terminal.item()) == (their_reward, ended)
            expected = np.array(theirs.state, float)
            if name == "mountain_car":  # Gymnasium's track goes on past the goal
                expected[0] = min(expected[0], 0.5)
            np.testing.assert_allclose(following[:, 0], expected, rtol=0, atol=1e-11)
            if ended:
                break
        assert ended


@pytest.mark.parametrize(
    ("name", "twin", "state"),
    [
        ("mountain_car", "MountainCar-v0", [-1.19, -0.06]),
        ("mountain_car", "MountainCar-v0", [-0.8, 0.0699]),
        ("cart_pole", "CartPole-v1", [2.39, 1, 0, 0]),
        ("acrobot", "Acrobot-v1", [3, -3, 12, -28]),
        ("acrobot", "Acrobot-v1", [-1.5, 1, 12.5, 28]),
    ],
)
def test_walls_and_speed_limits_match_gymnasium(name, twin, state):
    theirs, state = gymnasium.make(twin).unwrapped, np.array(state, float)
    theirs.reset(seed=0)
    theirs.state = state.copy()
    following, _, terminal = task(name).step(state[:, None], np.array([1]), NO_DRAWS)
    assert terminal.item() == theirs.step(1)[2]
    np.testing.assert_allclose(following[:, 0], theirs.state, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("mountain_car", [-0.6, 0], [-0.4, 0]),
        ("cart_pole", [-0.05] * 4, [0.05] * 4),
        ("acrobot", [-0.1] * 4, [0.1] * 4),
    ],
)
def test_starts_span_their_range(name, low, high):
    env = task(name)
    ends = env.start(np.tile([0.0, 0.5, 1.0], (env.start_draws, 1)))
    np.testing.assert_allclose(ends.T, np.linspace(low, high, 3), atol=1e-15)


def test_cliff_walking_matches_gymnasium():
    ours, table = task("cliff_walking"), gymnasium.make("CliffWalking-v1").unwrapped.P
    assert ours.start(uniforms(1, 5)).tolist() == [[36] * 5]
    for state, action in np.ndindex(37, 4):
        ((_, following, reward, ended),) = table[state][action]
        result = ours.step(np.array([[state]]), np.array([action]), NO_DRAWS)
        assert (result[1].item(), result[2].item()) == (reward, ended)
        assert ended or result[0].item() == following


def distance_to_segment(point, first, last):
    line = np.subtract(last, first)
    along = np.clip((point - first) @ line / (line @ line), 0, 1)
    return np.linalg.norm(point - first - along * line)


def test_puddle_world_pays_and_ends_by_its_definition():
    state, action = uniforms(2, 2000), np.arange(2000) % 4
    following, reward, terminal = task("puddle_world").step(state, action, np.zeros((2, 2000)))
    moves = 0.05 * np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
    np.testing.assert_allclose(following.T, (state.T + moves[action]).clip(0, 1))
    puddles = [((0.1, 0.75), (0.45, 0.75)), ((0.45, 0.4), (0.45, 0.8))]
    depth = [
        sum(max(0.1 - distance_to_segment(p, *ends), 0) for ends in puddles) for p in following.T
    ]
    np.testing.assert_allclose(reward, -1 - 400 * np.array(depth))
    assert terminal.any()
    assert (terminal == (following >= 0.95).all(0)).all()


def test_puddle_worlds_noise_is_gaussian():
    middle, right = np.full((2, 20_000), 0.5), np.ones(20_000, int)
    noise = task("puddle_world").step(middle, right, uniforms(2, 20_000))[0] - [[0.55], [0.5]]
    assert (stats.kstest(noise / 0.01, "norm", axis=1).pvalue > 1e-3).all()
    assert stats.pearsonr(*noise).pvalue > 1e-3


def test_puddle_world_starts_evenly_outside_the_goal():
    starts = task("puddle_world").start(uniforms(2, 100_000))
    *outside, goal = np.histogram2d(*starts, bins=20, range=[(0, 1)] * 2)[0].ravel()
    assert (goal, sum(outside)) == (0, 100_000)
    assert stats.chisquare(outside).pvalue > 1e-3


def test_a_finite_task_samples_with_the_chances_of_its_table():
    spec, draws = random_task(0, ending=0.1), 20_000
    env, u = task(**spec), (np.arange(draws)[None] + 0.5) / draws
    assert np.bincount(env.start(u)[0]) / draws == pytest.approx(spec["start"], abs=1 / draws)
    for state, action, following, chance, reward in spec["transitions"]:
        result = env.step(np.full((1, draws), state), np.full(draws, action), u)
        drawn = result[1] == reward
        assert drawn.mean() == pytest.approx(chance, abs=1 / draws)
        assert (result[2][drawn] == (following == "end")).all()
        assert following == "end" or (result[0][0, drawn] == following).all()


@pytest.mark.parametrize("u", [0.0, np.nextafter(1, 0)])
def test_extreme_numbers_draw_from_the_right_rows(u):
    spec = random_task(0, ending=0.1)
    pairs = np.array(list(np.ndindex(STATES, ACTIONS))).T
    _, rewards, _ = task(**spec).step(pairs[:1], pairs[1], np.full((1, pairs.shape[1]), u))
    sources = {row[4]: row[:2] for row in spec["transitions"]}
    assert [sources[reward] for reward in rewards] == pairs.T.tolist()
