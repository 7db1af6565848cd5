"""Experience replay: the keys that switch it on, and when minibatches are drawn."""

from functools import cached_property
from typing import Literal

import numpy as np

from rlexp.agents.base import Transition
from rlexp.agents.buffer import ReplayBuffer
from rlexp.agents.problem import Problem
from rlexp.agents.rules.base import Rule
from rlexp.agents.rules.minibatch import MinibatchTD, Targets
from rlexp.agents.value_based import ValueBased
from rlexp.approximators.optimizers import Optimizer
from rlexp.core import limits
from rlexp.core.arrays import Array, overridden
from rlexp.core.errors import InputError
from rlexp.core.lanes import view_lanes
from rlexp.core.parts import Settings, param
from rlexp.envs.base import Environment

GROUP_BYTES = 4e6  # of the lanes that are updated together, so that they stay in the cache
ONLINE = {"buffer": 1, "batch_size": 1, "warmup": 0, "update_every": 1, "updates": 1}
SWITCHES = (*ONLINE, "target_every", "double")


class Replaying(ValueBased):
    """With any of these keys, the agent learns from minibatches out of a buffer.

    Its lanes then never idle, so all of them fill their buffers, and are due, in the same ticks.
    """

    buffer: int | None = param(
        None, "Learn from a replay buffer of this many transitions", ge=1, le=limits.BUDGET
    )
    batch_size: int | None = param(
        None, "Transitions in a minibatch; default: 32 with a buffer", ge=1, le=2**16
    )
    warmup: int | None = param(None, "Steps before the first update; default: 0", ge=0)
    update_every: int | None = param(None, "Steps between updates; default: 1", ge=1)
    updates: int | None = param(None, "Minibatches in each update; default: 1", ge=1, le=10**6)
    target_every: int | None = param(
        None, "Bootstrap from a copy of the weights, renewed after this many steps", ge=1
    )
    double: bool = param(
        False, "The learned weights choose the next action, and the copy values it", "0.2.0"
    )
    loss: Literal["squared", "huber"] = param(
        "squared", "The Huber loss clips the TD error at 1", "0.2.0"
    )

    def make_rule(self) -> Rule:
        if not (self.buffer and self.batch_size):
            return super().make_rule()
        self.replay = ReplayBuffer(self.values, self.clock, self.buffer, self.batch_size)
        return self.minibatch_rule()

    def minibatch_rule(self) -> MinibatchTD:
        raise NotImplementedError

    def targets(self) -> Targets:
        copy = self.values.w.copy() if self.target_every else None
        return Targets(copy, self.double, self.loss == "huber")

    def act(self, observation: Array) -> Array:
        if self.buffer and observation is not self.observation:  # some lanes have been reset
            self.observe(observation)
        return super().act(observation)

    def observe(self, observation: Array) -> None:
        self.observation, self.x = observation, self.values.encode(observation)
        self.inputs = self.values.inputs(observation, self.x)

    @cached_property
    def inputs(self) -> Array:
        """What the buffer keeps of the present observation."""
        return self.values.inputs(self.observation, self.x)

    def learn(self, transition: Transition) -> None:
        if not self.buffer:
            return super().learn(transition)
        assert self.warmup is not None and self.update_every and self.updates
        inputs, discount = self.inputs, overridden(self.discount, transition.terminated)
        self.observe(transition.next_observation)
        self.replay.add(transition, inputs, self.inputs, discount, self.rho)
        steps = self.replay.added
        if steps > self.warmup and steps % self.update_every == 0:
            alpha = self.alpha_now()
            for _ in range(self.updates):
                places = self.replay.sample()
                for lanes, rule in self.groups:
                    rule.learn(self.replay.minibatch(places[lanes]), alpha[lanes])
        if self.target_every and steps % self.target_every == 0:
            for _, rule in self.groups:
                rule.renew_targets()
        return None

    @cached_property
    def groups(self) -> list[tuple[slice, MinibatchTD]]:
        """The rule, for a few lanes at a time."""
        assert isinstance(self.rule, MinibatchTD) and self.batch_size
        w, signals = self.values.w, 2 * self.batch_size * self.problem.features.signals
        count = -int(len(w) * w.itemsize * (6 * w.shape[1] + signals) // -GROUP_BYTES)
        width = -(len(w) // -count)
        slices = (slice(first, first + width) for first in range(0, len(w), width))
        return [(lanes, view_lanes(self.rule, lanes)) for lanes in slices]

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        filled = super().defaults(settings, env)
        if settings["loss"] == "squared" and not any(settings[key] for key in SWITCHES):
            return filled | {"warmup": None}
        usual = None, 1, cls.parameters()["batch_size"].default
        if settings["batch_size"] not in usual and not settings["buffer"]:
            raise InputError("a minibatch is drawn from a `buffer`; give its size", "batch_size")
        filled |= {key: settings[key] or online for key, online in ONLINE.items()}
        # Every draw from a buffer of one is the same, and so is their mean.
        return filled | {"batch_size": 1 if filled["buffer"] == 1 else settings["batch_size"] or 32}

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        for key, off in {"n": 1, "lambda": 0, "expected": False}.items():
            if settings["buffer"] and settings.get(key, off) != off:
                raise InputError(
                    "replay, target weights and the Huber loss need sampled one-step updates", key
                )

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        super().check_optimizer(settings, optimizer)
        if settings["buffer"] and optimizer.needs_td_error:
            raise InputError(f"{optimizer.name} bounds the step of one TD error, not a minibatch's")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        own = super().memory(settings, problem)
        if not (capacity := settings["buffer"]):
            return own
        if problem.budget.unit == "steps":
            capacity = min(capacity, problem.budget.number + (problem.time_limit or 0))
        row = 2 * (problem.env.space.dimensions + 3) + problem.outputs
        share = np.dtype(problem.features.precision).itemsize / 8
        # The buffer is copied when it grows and when lanes retire.
        return float(own + share * (2 * capacity * row + problem.weight_count))

    @classmethod
    def nanoseconds(cls, settings: Settings, problem: Problem) -> float:
        one = super().nanoseconds(settings, problem)
        if not settings["buffer"]:
            return one
        updates = settings["updates"] / settings["update_every"]
        # A network's samples share one pass over its weights. Linear ones are each encoded anew.
        samples = settings["batch_size"] / (1 if problem.features.linear else 50)
        return float(one * (0.3 + updates * (0.5 + samples)))

    @classmethod
    def tick_nanoseconds(cls, settings: Settings) -> float:
        one = super().tick_nanoseconds(settings)
        if not settings["buffer"]:
            return one
        return float(one * (3 + 4 * settings["updates"] / settings["update_every"]))
