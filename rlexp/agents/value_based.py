"""What control and prediction have in common: one value function, and a rule that updates it."""

from functools import cached_property
from typing import Any

import numpy as np

from rlexp.agents.base import WEIGHTS, Agent, Transition
from rlexp.agents.problem import Problem
from rlexp.agents.rules.base import Rule, Step
from rlexp.core.arrays import Array, Floats, Ints, overridden
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param


class ValueBased(Agent):
    """A subclass either picks a rule in `make_rule`, or defines `update` itself."""

    init: Floats = param(0.0, "The first estimate of every value")
    init_weights: list[float] | None = param(None, "The first weights, action by action")

    lanes_last = ("observation",)
    rho: Floats | None = None  # of the action that was taken last

    def __init__(self, *batch: Any, **settings: Any) -> None:
        super().__init__(*batch, **settings)
        self.rule = self.make_rule()
        self.idles = self.rule.idles

    def prepare(self) -> None:
        first = first_weights(self.problem, self.init, self.init_weights, self.clock.keys)
        self.values = self.approximator(WEIGHTS, first=first)
        self.optimizer = self.make_optimizer(self.values.w)
        self.observation = self.problem.env.space.placeholder(len(self.clock))

    def make_rule(self) -> Rule:
        return Rule(self.values, self.optimizer)

    def add_trace(self) -> None:
        """Give the agent an eligibility trace `z`."""
        self.z = self.trace_of(self.values)

    @cached_property
    def x(self) -> Array:
        """The features of the present observation."""
        return self.values.encode(self.observation)

    def learn(self, transition: Transition) -> None:
        x_next = self.values.encode(transition.next_observation)
        next_value = self.bootstrap(self.values.of(x_next))
        terminated, idle, alpha = transition.terminated, transition.idle, self.alpha_now()
        step = Step(
            transition.observation,
            self.x,
            transition.action,
            transition.reward,
            overridden(self.discount, terminated) if len(terminated) else self.discount,
            x_next,
            next_value,
            overridden(alpha, idle) if len(idle) else alpha,
            self.rho,
            idle,
            transition.truncated,
        )
        self.update(step)
        self.observation, self.x = transition.next_observation, x_next

    def bootstrap(self, q: Floats) -> Floats:
        """The value [L] of the next state, from its outputs [A, L]."""
        raise NotImplementedError

    def update(self, step: Step) -> None:
        self.rule.update(step)

    def restart(self, lanes: Ints) -> None:
        self.rule.restart(lanes)

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        return self.rule.finish_episodes(ended)

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        return super().arrays(lanes) | self.rule.solved(lanes)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        weights = settings["init_weights"]
        if weights is not None and settings["init"]:
            raise InputError("give either `init` or `init_weights`, not both", "init_weights")
        check_first_weights(weights, problem)


def check_first_weights(weights: list[float] | None, problem: Problem) -> None:
    if weights is not None and len(weights) != problem.weight_count:
        needed = f"these features need {problem.weight_count}"
        raise InputError(f"has {len(weights)} weights, but {needed}", "init_weights")


def first_weights(problem: Problem, init: Floats, given: list[float] | None, keys: Array) -> Floats:
    """The weights [L, D] that runs with these first estimates and keys start from."""
    features = problem.features
    weights = given or (None if init.any() else features.first_weights)
    if weights:  # the features' own are those of one action, and every action starts from them
        return np.tile(np.array(weights, float), (len(init), problem.weight_count // len(weights)))
    return features.approximator.first_weights(features, problem.outputs, init, keys)
