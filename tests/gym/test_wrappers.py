"""Keywords, wrappers, time limits and reset options mean what they do to `gymnasium.make`."""

import gymnasium
import numpy as np
import pytest
from gym_kit import Toy, configure, play, registered, returns, task
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.wrappers import RepeatAction, TimeAwareObservation

import rlexp


class Endless(Toy):
    length = None

    def spaces(self):
        return spaces.Box(0, 1), spaces.Discrete(1)

    def show(self):
        return np.float32([0.5])

    def pay(self, action):
        return 1.0


class Scale(gymnasium.RewardWrapper):
    def __init__(self, env, by, negate=False):
        super().__init__(env)
        self.by = -by if negate else by

    def reward(self, reward):
        return reward * self.by


def episode(config):
    (run,) = play(config, [0])
    return run.columns["steps"][0], run.columns["return"][0]


def test_the_time_limit_lies_inside_the_wrappers():
    repeat = RepeatAction.wrapper_spec(num_repeats=4)
    id = registered(Endless, max_episode_steps=20, additional_wrappers=(repeat,))
    assert episode(configure(id)) == (5, 20)
    assert episode(configure(id, max_episode_steps=40)) == (10, 40)
    wrappers = [{"name": "RepeatAction", "kwargs": {"num_repeats": 5}}]
    env = {"name": registered(Endless, max_episode_steps=20), "wrappers": wrappers}
    assert episode(configure(env)) == (4, 20)


def test_a_wrapper_that_reads_the_time_limit():
    id = registered(
        Endless, max_episode_steps=6, additional_wrappers=(TimeAwareObservation.wrapper_spec(),)
    )
    assert episode(configure(id)) == (6, 6) and task(id).space.bounds[1].tolist() == [0, 6]


def test_wrappers_are_listed_innermost_first():
    scale = {"name": f"{__name__}:Scale", "kwargs": {"by": 5, "negate": "false"}}
    clip = {"name": "ClipReward", "kwargs": {"max_reward": 2}}
    id = registered(Endless, max_episode_steps=1)
    assert episode(configure({"name": id, "wrappers": [scale, clip]})) == (1, 2)
    assert episode(configure({"name": id, "wrappers": [clip, scale]})) == (1, 5)


@pytest.mark.parametrize(
    ("wrapper", "reason"),
    [
        ("NormaliseReward", "did you mean NormalizeReward"),
        ("ClipReward", "ClipReward cannot wrap"),
        ("nowhere:Shaping", "nowhere"),
        ({"name": "ClipReward", "max_reward": 1}, "kwargs: "),
    ],
)
def test_a_wrapper_that_cannot_work_is_refused(wrapper, reason):
    with pytest.raises(rlexp.InputError, match=reason):
        configure({"name": "FrozenLake-v1", "wrappers": [wrapper]})


class Optional(Toy):
    def reset(self, *, seed=None, options=None):
        self.prize = options.pop("prize")
        return super().reset(seed=seed)

    def pay(self, action):
        return self.prize


def test_every_reset_gets_its_own_copy_of_the_options():
    env = {"name": registered(Optional), "reset_options": {"prize": 3}}
    assert returns(configure(env), [0, 1]) == [(3,) * 5] * 2


class Pond(FrozenLakeEnv):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)


@pytest.mark.parametrize("id", ["FrozenLake-v1", registered(Pond)])
def test_a_flag_is_true_or_false_or_refused(id):
    def lake(value):
        return configure({"name": id, "kwargs": {"is_slippery": value}})

    assert lake("false").name == lake("No").name == lake(False).name != lake(True).name
    with pytest.raises(rlexp.InputError, match="is_slippery must be true or false, not 'fasle'"):
        lake("fasle")
    with pytest.raises(rlexp.InputError, match="is_slippery takes one value; to sweep it"):
        lake([True, False])


def test_a_native_twin_is_suggested_only_for_the_same_task_and_with_its_keys():
    (advice,) = task("MountainCar-v0").notes()
    for key in ("env: mountain_car", "max_episode_steps: 200", "metric: return", "gamma: 0.99"):
        assert key in advice
    assert not task({"name": "CliffWalking-v1", "kwargs": {"is_slippery": True}}).notes()
    assert not task({"name": "MountainCar-v0", "wrappers": ["NormalizeReward"]}).notes()


class Far(Toy):
    """Shows 1,000 or 1,002 at random, and pays for naming which."""

    def spaces(self):
        return spaces.Box(0, 2000), spaces.Discrete(2)

    def show(self):
        self.high = self.np_random.integers(2)
        return np.float32([1000 + 2 * self.high])

    def pay(self, action):
        return float(action == self.high)


def test_normalization_is_stored_with_a_run_and_held_in_its_evaluation(run):
    env = {"name": registered(Far), "wrappers": ["NormalizeObservation"]}
    keys = {"features": "linear", "steps": 300, "snapshots": [200], "evaluate": 20, "runs": 2}
    results = run(env, {"alpha": 0.1, "epsilon": 1}, **keys)
    arrays = results.arrays(run=1)
    assert arrays["observation_mean"] == pytest.approx(1001, abs=0.2)
    assert arrays["observation_mean"] != arrays["observation_mean_snapshots"][0]
    assert arrays["greedy_return"].tolist() == [1, 1]
    assert results.policy([[1000], [1002]], run=1, snapshot=200).tolist() == [0, 1]
    assert results.values([[1000], [1002]], run=1) == pytest.approx(np.eye(2), abs=0.1)

    env["wrappers"].append({"name": "FrameStackObservation", "kwargs": {"stack_size": 2}})
    with pytest.raises(rlexp.InputError, match="another wrapper follows it"):
        run(env, {"alpha": 0.1}, features="linear").policy([[1000], [1000]])


class Metered(Toy):
    length = 3

    def step(self, action):
        *outcome, info = super().step(action)
        info = {"cost": self.time, "fuel": np.array([self.time]), "name": "meter"}
        return *outcome, info | ({"is_success": True} if outcome[2] else {})


@pytest.mark.parametrize("agent", [{"name": "sarsa", "n": 2}, {"name": "dqn", "alpha": 0.01}])
def test_columns_from_info(run, agent):
    info = {"cost": {"aggregate": "sum", "maximize": False}, "fuel": "mean", "is_success": "last"}
    env = {"name": registered(Metered), "info": info | {"cots": "sum"}}
    results = run(env, agent, metric="cost", runs=2)
    assert results.curves[[*info]].drop_duplicates().to_numpy().tolist() == [[6, 2, 1]]
    assert not results.stored.records[0].maximize
    assert any("never had 'cots' (it had cost" in note for note in results.notes)


@pytest.mark.parametrize(
    ("info", "reason"),
    [
        ({"cost": "total"}, "sum, mean or last"),
        ({"name": "last"}, "not one number"),
        ({"a,b": "sum"}, "cannot name"),
    ],
)
def test_info_that_cannot_be_a_column_is_refused(info, reason):
    with pytest.raises(rlexp.InputError, match=reason):
        configure({"name": registered(Metered), "info": info})
