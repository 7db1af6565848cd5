"""The tasks that policy gradients are taught on, and tiles that wrap around an angle."""

import gymnasium
import numpy as np
import pytest
from learning_kit import ACTIONS, STATES, matrix, random_numbers, random_task
from test_policy_gradients import start_value

import rlexp
from rlexp.envs.acrobot import Acrobot
from rlexp.envs.mountain_car import MountainCar
from rlexp.envs.pendulum import Pendulum
from rlexp.features.tiles import Tiles
from rlexp.solutions.reference_levels import reference_levels

NO_DRAWS = np.zeros((0, 0))
REINFORCE = {"name": "reinforce", "alpha": 0.001}


def test_the_pendulum_follows_its_equations():
    rng, (m, length, g, dt) = np.random.default_rng(0), (1 / 3, 3 / 2, 9.8, 0.05)
    states, actions = (
        rng.uniform(-1, 1, (2, 2000)) * [[np.pi], [2 * np.pi]],
        rng.integers(3, size=2000),
    )
    after, rewards, ends = Pendulum().step(states, actions, NO_DRAWS)
    resets = 0
    for (angle, spin), action, found, reward in zip(
        states.T, actions, after.T, rewards, strict=True
    ):
        spin += dt * 0.75 * (action - 1 + m * length * g * np.sin(angle)) / (m * length**2)
        angle = np.angle(np.exp(1j * (angle + dt * spin)))
        if abs(spin) > 2 * np.pi:
            angle, spin, resets = -np.pi, 0, resets + 1
        assert (*found, reward) == pytest.approx((angle, spin, -abs(angle)))
    assert resets and not ends.any()
    first = Pendulum().step(Pendulum().start(np.zeros((1, 2))), np.array([0, 2]), NO_DRAWS)[1]
    assert first == pytest.approx([0.0025 - np.pi] * 2)


def test_a_continuous_force_interpolates_the_three_actions():
    states = np.array([[-0.5], [0.01]]).repeat(3, 1)
    three = MountainCar().step(states, np.arange(3), NO_DRAWS)[0]
    forced = MountainCar(continuous=True).step(states, np.array([[-1, 0.5, 1]]), NO_DRAWS)[0]
    np.testing.assert_allclose(forced.T, [three[:, 0], three[:, 1:].mean(1), three[:, 2]])


def shared(tiles, a, b):
    """How many tiles two angles have in common."""
    x = tiles.of(np.array([[a, b], *np.zeros((tiles.space.dimensions - 1, 2))]))
    return len(np.intersect1d(*x.T))


def test_tiles_wrap_only_where_asked_or_where_a_new_task_says():
    near, space = np.pi - 0.01, Pendulum.space
    assert shared(Tiles(space), -near, near) == shared(Tiles(space), -0.01, 0.01) == 7
    assert shared(Tiles(space, hash_size=10**6), -near, near) == 7
    assert Tiles(space).size == 8 * 8 * 9
    assert shared(Tiles(space, wrap=[]), -near, near) == 0
    assert shared(Tiles(space, bounds=[(-1, 1), (-7, 7)]), -0.99, 0.99) == 0
    assert shared(Tiles(Acrobot.space), -near, near) == 0
    wrapped = Tiles(Acrobot.space, wrap=[0], bounds=Acrobot.space.bounds.tolist())
    assert shared(wrapped, -near, near) == 7
    assert shared(wrapped, 1, 1 - 4 * np.pi) == 8
    assert wrapped.outside(np.full((4, 1), 99.0))[:, 0].tolist() == [False, True, True, True]


def test_the_corridors_best_policy(tmp_path):
    spec = {"env": "short_corridor", "agent": REINFORCE, "episodes": 1, "runs": 1}
    (answer,) = rlexp.solve(spec)
    assert answer["best_policy_start_value"] == pytest.approx(-6 - 4 * 2**0.5, abs=1e-9)
    np.testing.assert_allclose(answer["best_policy"], [[2**0.5 - 1, 2 - 2**0.5]] * 3, atol=1e-6)
    assert rlexp.solve(spec | {"features": "tabular"})[0][
        "best_policy_start_value"
    ] == pytest.approx(-3)

    cases = [{}, {"metric": "steps"}, {"max_episode_steps": 20}]
    stored = rlexp.run(spec | {"cases": cases[::2]}, out=tmp_path / "a", workers=1).stored
    whole, truncated = ([*reference_levels(stored, r).values()] for r in stored.records)
    assert whole == pytest.approx([-11.656854]) and not truncated
    stored = rlexp.run(spec | cases[1], out=tmp_path / "b", workers=1).stored
    assert [*reference_levels(stored, stored.records[0]).values()] == pytest.approx([11.656854])


@pytest.mark.parametrize("gamma", [0.8, None])
def test_no_policy_on_the_features_beats_the_best(gamma):
    task, X = random_task(3, ending=0.2 if gamma else 0), random_numbers(1, STATES, 2)
    agent = (
        REINFORCE | {"gamma": gamma} if gamma else {"name": "differential_actor_critic", "alpha": 1}
    )
    (answer,) = rlexp.solve({"env": task, "features": matrix(X), "agent": agent})
    best = answer["best_policy_start_value" if gamma else "best_policy_gain"]

    def J(h):
        return start_value(task, h, gamma) if gamma else 1e-7 * start_value(task, h, 1 - 1e-7)

    assert J(np.log(np.transpose(answer["best_policy"]))) == pytest.approx(best, abs=1e-5)
    tried = max(J(theta @ X.T) for theta in 30 * random_numbers(0, 500, ACTIONS, 2))
    assert tried - 1e-5 <= best <= answer["optimal_start_value" if gamma else "optimal_gain"] + 1e-9


def test_gymnasium_users_get_the_continuous_car_with_a_box():
    car = gymnasium.make("rlexp.gym:rlexp/MountainCar-v0", continuous=True).unwrapped
    assert car.action_space == gymnasium.spaces.Box(-1, 1, dtype=np.float64)
    speeds = []
    for force in (0.0, 0.5, 7.0):
        car.reset(seed=0)
        speeds.append(car.step(np.array([force], np.float32))[0][1])
    assert np.diff(speeds) == pytest.approx([0.0005, 0.0005])
