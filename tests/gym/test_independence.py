"""However an environment draws its random numbers or keeps its state, runs are their own."""

# ruff: noqa: NPY002 - the legacy generator is what is being tested

import os
import random
import sys

import numpy as np
import pytest
from gym_kit import Toy, configure, play, registered, returns, spec, task
from gymnasium import spaces

import rlexp
from rlexp.core.clock import Clock
from rlexp.core.randomness import run_keys
from rlexp.experiment.checking import check_spec
from rlexp.spec.load import load_spec

MODULE_GENERATOR = np.random.default_rng(1)
POSITION = {"at": 0}


class NumpysGlobal(Toy):
    def pay(self, action):
        return np.random.normal()


class PythonsGlobal(Toy):
    def pay(self, action):
        return random.gauss(0, 1)


class OwnSpace(Toy):
    def spaces(self):
        return spaces.Dict(x=spaces.Box(0, 1)), spaces.Discrete(1)

    def show(self):
        return {"x": [0.5]}

    def pay(self, action):
        return self.observation_space.sample()["x"][0]


class ClassSpace(Toy):
    dice = spaces.Discrete(10**6)

    def pay(self, action):
        return self.dice.sample()


class ModuleGenerator(Toy):
    def pay(self, action):
        return MODULE_GENERATOR.random()


class FixedSeed(Toy):
    def __init__(self):
        super().__init__()
        self.generator = random.Random(42)

    def pay(self, action):
        return self.generator.random()


class FreshGenerator(Toy):
    def pay(self, action):
        return np.random.default_rng().random()


class IgnoresItsSeed(Toy):
    def reset(self, *, seed=None, options=None):
        return super().reset()

    def pay(self, action):
        return self.np_random.random()


class OldStyle(Toy):
    def reset(self, *, seed=None, options=None):
        self.old = self.old if seed is None else np.random.RandomState(seed)
        return super().reset()

    def pay(self, action):
        return self.old.rand()


class Testbed(Toy):
    """Its one arm is drawn as it is made."""

    __test__ = False

    def __init__(self):
        super().__init__()
        self.arm = np.random.normal()

    def pay(self, action):
        return self.arm


ANY_WAY = [NumpysGlobal, PythonsGlobal, ClassSpace, ModuleGenerator, FreshGenerator]
AT_FULL_SPEED = [OwnSpace, FixedSeed, IgnoresItsSeed, OldStyle, Testbed]


@pytest.mark.parametrize("env", ANY_WAY + AT_FULL_SPEED)
def test_runs_differ_from_each_other_and_not_by_their_batch(env):
    config = configure(registered(env))
    together = returns(config, [0, 1, 2])
    assert len(set(together)) == 3
    assert returns(config, [2, 0]) + returns(config, [1]) == [together[i] for i in (2, 0, 1)]


@pytest.mark.parametrize("env", AT_FULL_SPEED)
def test_well_behaved_environments_share_a_batch(env):
    simulator = task(registered(env)).simulator(Clock(run_keys(0, np.arange(3))), None)
    reward, *_ = simulator.step(np.zeros(3, int), np.zeros(0, int))
    simulator.close()
    assert len(set(reward)) == 3


class Rarely(Toy):
    """It first draws long after any trial, and sooner in some runs than in others."""

    def reset(self, *, seed=None, options=None):
        first = super().reset(seed=seed)
        if seed is not None:
            self.length, self.age = int(self.np_random.integers(2, 9)), 0
        return first

    def pay(self, action):
        self.age += 1
        return np.random.random() if self.age > 400 else 0.0


def test_a_global_generator_that_is_used_rarely():
    config, runs = configure(registered(Rarely), episodes=80), range(6)
    together = returns(config, runs)
    drawn = [rewards[-1] for rewards in together if rewards[-1]]
    assert 2 <= len(set(drawn)) == len(drawn) < 6  # some runs were over before the first draw
    assert together == [returns(config, [run])[0] for run in runs]


class OnePosition(Toy):
    def reset(self, *, seed=None, options=None):
        POSITION["at"] = 0
        return 0, {}

    def step(self, action):
        POSITION["at"] += 1
        return 0, -1.0, POSITION["at"] >= 7, False, {}


class Tiring(Toy):
    """Pays less after the 500th step that any instance has taken."""

    taken = 0

    def pay(self, action):
        Tiring.taken += 1
        return float(Tiring.taken <= 500)


def test_instances_that_share_a_position(run):
    results = run(registered(OnePosition), runs=3, evaluate=1)
    assert {*results.curves["return"]} == {-7}
    assert results.arrays(run=2)["greedy_return"].tolist() == [-7]
    assert any("one at a time" in note for note in results.notes)


def test_state_that_outlives_an_instance_begins_afresh_in_each_run():
    config = configure(registered(Tiring), episodes=520)
    assert [sum(rewards) for rewards in returns(config, [0, 1])] == [500, 500]
    assert Tiring.taken == 0


def test_the_callers_generators_and_stdout_are_left_as_they_were(run):
    stdout, id = sys.stdout, registered(NumpysGlobal)
    random.seed(3), np.random.seed(3)
    run(id, runs=2)
    assert np.random.random() == np.random.RandomState(3).random() and sys.stdout is stdout
    assert (
        np.random.default_rng().random() != np.random.default_rng(random.getrandbits(128)).random()
    )


def test_each_run_has_its_own_random_map_and_is_evaluated_on_it():
    config = configure(registered(Testbed), evaluate=1)
    for run in play(config, [0, 1]):
        assert run.arrays["greedy_return"][0] == run.columns["return"][0]

    lake = {"name": "FrozenLake-v1", "kwargs": {"map_name": None, "is_slippery": False}}
    config = configure(lake, episodes=20)
    lengths = [[tuple(run.columns["steps"]) for run in play(config, [0, 1])] for _ in range(2)]
    assert lengths[0] == lengths[1]
    with pytest.raises(rlexp.InputError, match="each instance draws its own"):
        configure(lake, {"name": "td"})


class Unseedable(Toy):
    def pay(self, action):
        return int.from_bytes(os.urandom(4))


def test_what_cannot_be_made_repeatable_is_said_to_be_so(run):
    id = registered(Unseedable)
    assert any("is not repeatable" in note for note in run(id, runs=2).notes)
    with pytest.raises(rlexp.InputError, match=r"self\.np_random") as refusal:
        check_spec(load_spec(spec(id)))
    assert "lane" not in str(refusal.value)


def test_check_passes_an_environment_that_runs_alone():
    check_spec(load_spec(spec(registered(NumpysGlobal))))


UNSEEDED = """
import numpy as np, rlexp

SLOPES = np.random.default_rng().random(3)

@rlexp.register("projection")
class Projection(rlexp.Features):
    def setup(self):
        self.size, self.slopes = 3, {slopes}

    def encode(self, points):
        return np.cos(points[0][:, None] * self.slopes)
"""


@pytest.mark.parametrize("slopes", ["SLOPES", "np.random.random(3)"])
def test_check_finds_unseeded_features(tmp_path, slopes):
    (tmp_path / "unseeded.py").write_text(UNSEEDED.format(slopes=slopes))
    keys = {"features": "projection", "plugins": [str(tmp_path / "unseeded.py")]}
    with pytest.raises(rlexp.InputError, match=r"features projection differ.*seed"):
        check_spec(load_spec(spec("mountain_car", {"alpha": 0.01}, **keys)))


class Chatty(Toy):
    def __init__(self):
        super().__init__()
        print("made")

    def pay(self, action):
        print("stepped")
        return 0.0

    def close(self):
        print("closed")


def test_prints_go_to_stderr(capsys):
    play(configure(registered(Chatty)), [0, 1])
    printed = capsys.readouterr()
    assert not printed.out and {"made", "stepped", "closed"} <= {*printed.err.split()}
