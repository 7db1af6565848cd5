"""Observations and actions of any space, and observations that leave their bounds."""

import numpy as np
import pytest
from gym_kit import Toy, configure, registered, returns, task
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import rlexp
from rlexp.core.clock import Clock
from rlexp.core.randomness import run_keys
from rlexp.envs.gymnasium.observations import space_for
from rlexp.envs.gymnasium.task import GymnasiumTask
from rlexp.registry import build

MEMBERS = st.sampled_from(
    [
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([[2, 3]], start=[[5, 0]]),
        spaces.MultiBinary(2),
        spaces.Box(-1, 2, (2, 2)),
        spaces.Box(0, np.inf, ()),
        spaces.Text(3),
    ]
)
SPACES = st.recursive(
    MEMBERS,
    lambda parts: (
        st.lists(parts, min_size=1, max_size=2).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("ba"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)


@given(SPACES)
@settings(max_examples=40)
def test_any_space_is_flattened_as_gymnasium_does_it_or_numbered(space):
    space.seed(0)
    seen, ours = [space.sample() for _ in range(5)], space_for(space)
    flat = np.array([spaces.flatten(space, one) for one in seen], float)
    converted = ours.convert(seen)
    if ours.grid:
        one_hots = [
            np.eye(n)[c.astype(int)]
            for n, c in zip(ours.grid, ours.coordinates(converted), strict=True)
        ]
        assert np.array_equal(np.hstack(one_hots), flat)
    else:
        assert np.array_equal(converted.T, flat) and ours.dimensions == flat.shape[1]
    given_together, shape = ours.observations(seen)
    assert shape == (5,) and np.array_equal(given_together, converted)
    assert np.array_equal(ours.observations(seen[0])[0], converted[:, :1])


class Signal(Toy):
    """Pays for pressing the switches as the lights show."""

    def spaces(self):
        lights = spaces.Dict(red=spaces.MultiBinary(1), green=spaces.Discrete(2, start=3))
        return lights, spaces.MultiDiscrete([2, 2], start=[0, 3])

    def show(self):
        self.lights = self.observation_space.sample()
        return self.lights

    def pay(self, action):
        assert action in self.action_space
        reward = np.array(
            [action[0] == self.lights["red"][0] and action[1] == self.lights["green"]]
        )
        action[:] = -1  # it is the environment's to change
        return reward * 1.0


@pytest.mark.parametrize("features", ["tabular", "linear", "mlp"])
def test_states_and_actions_are_as_the_environment_has_them(run, features):
    agent = {"alpha": 0.05, "epsilon": 1}
    results = run(registered(Signal), agent, features=features, episodes=500)
    lights = [{"red": [red], "green": green} for red in (0, 1) for green in (3, 4)]
    assert results.policy(lights).tolist() == [[0, 3], [0, 4], [1, 3], [1, 4]]
    assert results.policy(lights[1]).tolist() == [0, 4]
    assert results.values(lights).shape == (4, 4)


class Offset(Toy):
    def spaces(self):
        return spaces.Discrete(2, start=1), spaces.Discrete(4, start=2)

    def show(self):
        self.state = int(self.np_random.integers(1, 3))
        return self.state

    def step(self, action):
        reward = float(action == 3 * self.state - 1)
        return self.show(), np.array([reward]), np.array([True]), np.array([False]), {}


def test_discrete_spaces_that_start_elsewhere_and_flags_in_arrays(run):
    results = run(registered(Offset), {"epsilon": 1}, episodes=60, runs=2)
    assert results.policy([1, 2]).tolist() == [2, 5]
    with pytest.raises(rlexp.InputError, match="1 to 2"):
        results.values([0, 1])


def with_spaces(observations, actions):
    class Given(Toy):
        def spaces(self):
            return observations, actions

        def show(self):
            return self.observation_space.sample()

        def pay(self, action):
            assert np.asarray(action) in actions if actions.shape == () else action in actions
            return 0.0

    return registered(Given)


ONE = spaces.Discrete(1)


@pytest.mark.parametrize(
    ("actions", "bins", "names"),
    [
        (spaces.MultiBinary(2), None, "[0, 0] [0, 1] [1, 0] [1, 1]"),
        (spaces.Box(-2, 2), 3, "[-2.0] [0.0] [2.0]"),
        (
            spaces.Box(np.float32([0, 1]), np.float32([1, 3])),
            2,
            "[0.0, 1.0] [0.0, 3.0] [1.0, 1.0] [1.0, 3.0]",
        ),
        (spaces.Box(0, 1, (), int), 5, "0 1"),
        (spaces.Tuple([ONE, spaces.Box(0, 1)]), 2, "[0, [0.0]] [0, [1.0]]"),
        (spaces.Dict(a=spaces.Discrete(2)), None, "{'a': 0} {'a': 1}"),
    ],
)
def test_actions_are_listed(actions, bins, names):
    env = {"name": with_spaces(ONE, actions), "action_bins": bins}
    assert " ".join(task(env).actions) == names
    assert returns(configure(env, {"epsilon": 1}), [0]) == [(0,) * 5]


@pytest.mark.parametrize(
    ("observations", "actions", "bins", "remedy"),
    [
        (spaces.Dict(path=spaces.Sequence(ONE)), ONE, None, "Sequence under 'path'.*`wrappers`"),
        (ONE, spaces.Text(2), None, "ActionWrapper"),
        (ONE, spaces.MultiBinary(40), None, "more actions than the limit"),
        (ONE, spaces.Box(0, 1), None, "action_bins"),
        (ONE, spaces.Box(0, np.inf), 3, "no bounds to divide"),
        (ONE, ONE, 3, "discrete already"),
    ],
)
def test_a_space_that_cannot_work_is_refused_with_the_remedy(observations, actions, bins, remedy):
    with pytest.raises(rlexp.InputError, match=remedy):
        configure({"name": with_spaces(observations, actions), "action_bins": bins})


def test_linear_and_mlp_clip_nothing_and_take_unbounded_dimensions_as_they_are():
    points = np.array([[9.6], [-70.0], [0.0], [3.0]])
    linear, mlp = (
        build.problem(configure("CartPole-v1", features=name)).features
        for name in ("linear", "mlp")
    )
    assert linear.of(points).tolist() == [[9.6, -70, 0, 3, 1]]
    assert mlp.of(points)[0] == pytest.approx([2, -70, 0, 3])


class Thermometer(Toy):
    """Declares 0 to 1. After `calm` steps, every other reading is 30."""

    length = 10

    def __init__(self, calm=0):
        super().__init__()
        self.calm = calm

    def spaces(self):
        return spaces.Box(0, 1), ONE

    def show(self):
        return np.array([30.0 if self.calm <= 0 and self.time % 2 else 0.5])

    def pay(self, action):
        self.calm -= 1
        return 0.0


def clipping(results):
    return [note for note in results.notes if "clipped" in note]


def test_observations_outside_the_declared_bounds_are_refused_if_features_would_clip_them(run):
    with pytest.raises(rlexp.InputError, match=r"from 0\.5 to 30.*\[0, 1\].*`bounds`"):
        run(registered(Thermometer))
    assert not clipping(run(registered(Thermometer), {"alpha": 1e-4}, features="mlp"))
    assert not clipping(
        run(registered(Thermometer), features={"name": "tiles", "bounds": [[0, 30]]})
    )


def test_the_share_clipped_is_reported(run):
    narrow = {"name": "aggregation", "bounds": [[0, 10]]}
    assert "50%" in clipping(run(registered(Thermometer), features=narrow, runs=2))[0]
    late = {"name": registered(Thermometer), "kwargs": {"calm": 400}}
    assert "25%" in clipping(run(late, features="aggregation", episodes=80))[0]


def test_so_is_that_of_a_native_task_within_the_users_bounds(run):
    features = {"name": "aggregation", "bounds": [[0, 0.5], [-0.07, 0.07]]}
    assert (
        "100.0%"
        in clipping(run("mountain_car", features=features, steps=5, max_episode_steps=5))[0]
    )


def test_the_share_of_hashed_tiles_that_collide_is_reported():
    features = build.problem(
        configure("mountain_car", features={"name": "tiles", "hash_size": 1024})
    ).features
    plain = build.problem(configure("mountain_car", features="tiles")).features
    points = plain.spread(20_000)
    slots = dict(zip(plain.of(points).flat, features.of(points).flat, strict=True))
    sharing = np.bincount([*slots.values()])
    counted = sharing[sharing > 1].sum() / len(slots)
    (note,) = features.notes()
    assert "648 tiles" in note and float(note.split("%")[0].split()[-1]) == pytest.approx(
        100 * counted, abs=8
    )


class Throttle(Toy):
    def spaces(self):
        return ONE, spaces.Box(np.float32([-1, 0]), np.float32([1, 5]))

    def pay(self, action):
        assert action in self.action_space
        return action.sum()


def test_continuous_actions_pass_through_clipped():
    env = GymnasiumTask(id=registered(Throttle))
    assert env.action_space.bounds.tolist() == [[-1, 1], [0, 5]] and not env.actions
    simulator = env.simulator(Clock(run_keys(0, np.arange(2))), None)
    reward, *_ = simulator.step(np.array([[0.25, -9], [2, 9]]), np.zeros(0, int))
    simulator.close()
    assert reward.tolist() == [2.25, 4]
