"""A transition table counts only as far as the environment's own steps and starts bear it out."""

import gymnasium
import numpy as np
import pytest
from gym_kit import configure, registered, returns, spec, task
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv

import rlexp


class RichGoal(FrozenLakeEnv):
    """Random actions reach this goal about once in 17,000 steps."""

    def __init__(self):
        super().__init__(map_name="8x8")

    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, 10 * reward, *rest


class Elsewhere(FrozenLakeEnv):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = int(self.np_random.integers(3))
        return self.s, {}


class Line(gymnasium.Env):
    """From 2, a fair walk to 0, or to 4 for a reward of 1. `form` is how `P` is written."""

    def __init__(self, form="nested", right=0.5):
        self.observation_space, self.action_space = spaces.Discrete(5), spaces.Discrete(1)
        self.right = right
        moves = [
            [(0.5, to, float(to == 4), to in (0, 4)) for to in (max(s - 1, 0), min(s + 1, 4))]
            for s in range(5)
        ]
        inner = [[], *moves[1:4], []]
        self.P = {
            "nested": {s: {0: row} for s, row in enumerate(moves)},
            "empty ends": {s: {0: row} for s, row in enumerate(inner)},
            "no ends": {s: {0: moves[s]} for s in (1, 2, 3)},
            "pairs": {(s, 0): row for s, row in enumerate(moves)},
            "lists": [[row] for row in moves],
            "threes": {s: {0: [move[:3] for move in row]} for s, row in enumerate(inner)},
            "nonsense": {s: {0: [0.5, 0.5]} for s in range(5)},
        }[form]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = (options or {}).get("start", 2)
        return self.at, {}

    def step(self, action):
        self.at += 1 if self.np_random.random() < self.right else -1
        return self.at, float(self.at == 4), self.at in (0, 4), False, {}


class Ring(Line):
    """It never ends: one step in two pays 1."""

    def __init__(self):
        super().__init__()
        self.P = {s: {0: [(1.0, 2 + (s == 2), float(s == 2), False)]} for s in range(5)}

    def step(self, action):
        ((_, self.at, reward, _),) = self.P[self.at][0]
        return self.at, reward, False, False, {}


def line(**kwargs):
    return {"name": registered(Line), "kwargs": kwargs}


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ({"name": registered(RichGoal)}, "ended the episode with reward 10"),
        ({"name": registered(Elsewhere)}, "starts do not follow"),
        (line(right=0.6), "probability 0.5"),
        (line(form="nonsense"), "is not used"),
        ({"name": "Taxi-v4", "kwargs": {"fickle_passenger": True}}, "does not list"),
        (line() | {"wrappers": [{"name": "ClipReward", "kwargs": {"max_reward": 0.5}}]}, "0.5"),
    ],
)
def test_a_table_that_is_contradicted_is_never_used_and_control_still_runs(env, reason):
    assert len(returns(configure(env, episodes=2), [0])[0]) == 2
    with pytest.raises(rlexp.InputError, match=reason):
        configure(env, {"name": "td"})


def test_nor_is_it_solved_or_sampled_from():
    with pytest.raises(rlexp.InputError, match="does not list"):
        configure({"name": registered(RichGoal), "from_table": True})
    with pytest.raises(rlexp.InputError, match="does not list"):
        rlexp.solve(spec(registered(RichGoal)))


@pytest.mark.parametrize("form", ["nested", "empty ends", "no ends", "pairs", "lists", "threes"])
def test_tables_as_people_write_them(form, monkeypatch):
    monkeypatch.setattr("rlexp.envs.gymnasium.table_check.FEWEST_STEPS", 200)
    mdp = task(line(form=form)).mdp
    onward = np.zeros((5, 6))
    np.add.at(onward, (mdp.state, mdp.next_state), mdp.probability)
    rewards = np.bincount(mdp.state, mdp.probability * mdp.reward)
    values = np.linalg.solve(np.eye(5) - onward[:, :5], rewards)
    assert values == pytest.approx([0, 1 / 4, 1 / 2, 3 / 4, 0])


def test_terminal_states_are_not_scored(tmp_path):
    """The best line is exact where steps begin, and says 1 at the right end, which is worth 0."""
    keys = {"env": line(), "features": "linear", "agent": {"name": "lstd", "gamma": 1}}
    keys |= {"episodes": 1000, "record_every": 1000, "runs": 1}
    assert rlexp.run(keys, out=tmp_path, workers=1).curves.rms.iloc[-1] < 0.05


def test_the_start_follows_reset_options():
    assert task(line() | {"reset_options": {"start": 3}}).mdp.start.tolist() == [0, 0, 0, 1, 0]


def test_a_table_without_an_end_is_continuing_unless_it_has_a_time_limit():
    assert not task(registered(Ring)).episodic
    assert returns(configure(registered(Ring, max_episode_steps=6), episodes=2), [0]) == [(3, 3)]
