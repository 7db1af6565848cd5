"""Short ways to define, run and inspect a Gymnasium environment."""

import gymnasium
from gymnasium import spaces

from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch
from rlexp.registry import build
from rlexp.spec.load import load_spec


class Toy(gymnasium.Env):
    """Episodes of `length` steps, in which `show` is observed and `pay` is the reward."""

    length = 1

    def __init__(self):
        self.observation_space, self.action_space = self.spaces()

    def spaces(self):
        return spaces.Discrete(1), spaces.Discrete(1)

    def show(self):
        return 0

    def pay(self, action):
        return 0.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.show(), {}

    def step(self, action):
        self.time += 1
        reward = self.pay(action)
        return self.show(), reward, self.time == self.length, False, {}


def registered(entry_point, **keys):
    id = f"{entry_point.__module__}/{entry_point.__name__}-v0"
    gymnasium.registry.pop(id, None)
    gymnasium.register(id, entry_point, **keys)
    return id


def spec(env, agent=(), **keys):
    agent = {"name": "q_learning", "alpha": 1} | dict(agent)
    budget = {} if "steps" in keys else {"episodes": 5}
    return {"env": env, "agent": agent, "runs": 1} | budget | keys


def configure(env, agent=(), **keys):
    return load_spec(spec(env, agent, **keys)).entries[0].config


def task(env):
    return build.problem(configure(env, features="constant", steps=1)).env


def play(config, runs):
    """These runs as a worker would make them, in one batch, in the order given."""
    batch = start_batch([Lane(config, run) for run in runs])
    finished = {batch.lanes[run.lane].run: run for block in batch.blocks() for run in block}
    return [finished[run] for run in runs]


def returns(config, runs):
    return [tuple(run.columns["return"]) for run in play(config, runs)]
