"""Control: learning action values while acting on them."""

from typing import Literal

import numpy as np

from rlexp.agents.exploration import EpsilonGreedy, Exploration, Greedy, Softmax, highest
from rlexp.agents.families import (
    STEPS,
    AverageRewarded,
    GradientTDAgent,
    MonteCarloAgent,
    MultiStep,
    Traced,
)
from rlexp.agents.problem import Problem
from rlexp.agents.replay import Replaying
from rlexp.agents.rules import gradient_td, minibatch
from rlexp.agents.rules.base import Rule
from rlexp.agents.rules.differential import DifferentialNStep
from rlexp.agents.settings import Discounted, StepSized
from rlexp.agents.value_based import ValueBased
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.envs.base import Environment

OneWayTrace = Literal["accumulating", "replacing"]
ONE_WAY_TRACE = param("accumulating", "The kind of trace, when lambda is above 0")


class Exploring(StepSized, ValueBased):
    """Acts on its action values, ε-greedily or by softmax."""

    epsilon: Floats = param(0.1, "The probability of a random action", ge=0, le=1)
    epsilon_end: Floats | None = param(None, "Let epsilon decay to this", ge=0, le=1)
    temperature: Floats | None = param(None, "Explore by softmax, in place of epsilon", gt=0)
    temperature_end: Floats | None = param(None, "Let the temperature decay to this", gt=0)

    def prepare(self) -> None:
        super().prepare()
        self.policy = self.make_policy()
        self.action, self.committed = np.zeros(len(self.clock), np.intp), False

    def make_policy(self) -> Exploration:
        if self.temperature is not None:
            return Softmax(self.clock, self.decaying(self.temperature, self.temperature_end))
        if self.epsilon_end is None and not self.epsilon.any():
            return Greedy(self.clock)
        return EpsilonGreedy(self.clock, self.decaying(self.epsilon, self.epsilon_end))

    def act(self, observation: Array) -> Ints:
        if not self.committed:
            self.action = self.choose(self.values.of(self.x))
        return self.action

    def choose(self, q: Floats) -> Ints:
        return self.policy.choose(q)[0]

    def bootstrap(self, q: Floats) -> Floats:
        """Sarsa's: pick A′ now, before the update, and commit to taking it."""
        self.action, value = self.policy.choose(q)
        self.committed = True
        return value

    def act_in_evaluation(self, observation: Array) -> Ints:
        return self.policy.exploit(self.values(observation))

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        unused = {"epsilon": None} if settings["temperature"] else {}
        return super().defaults(settings, env) | unused

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if settings["temperature_end"] and not settings["temperature"]:
            raise InputError("needs a `temperature` to decay from", "temperature_end")
        if settings["temperature"] and settings["epsilon_end"] is not None:
            raise InputError("softmax has no epsilon; use `temperature_end`", "epsilon_end")
        ends = settings["epsilon"], settings["epsilon_end"]
        if settings["schedule"] != "linear" and None not in ends and 0 in ends:
            raise InputError("only a linear schedule can start or end at 0", "epsilon_end")


class Control(Discounted, Exploring):
    """Discounted control."""


class Maximizing(Exploring):
    def bootstrap(self, q: Floats) -> Floats:
        best: Floats = highest(q)
        return best


@register("sarsa")
class Sarsa(MultiStep, Control):
    """Semi-gradient Sarsa: bootstraps from the action that it takes next."""


@register("expected_sarsa")
class ExpectedSarsa(Replaying, MultiStep, Control):
    """Semi-gradient Expected Sarsa: bootstraps from the mean over its own next actions."""

    trace: OneWayTrace = ONE_WAY_TRACE

    def bootstrap(self, q: Floats) -> Floats:
        return self.policy.expectation(q)

    def minibatch_rule(self) -> minibatch.MinibatchTD:
        return minibatch.ExpectedSarsa(self.values, self.optimizer, self.targets(), self.policy)


@register("q_learning")
class QLearning(Replaying, Traced, Maximizing, Control):
    """Semi-gradient Q-learning: bootstraps from the best next action.

    With `lambda` it is Watkins's Q(lambda), whose trace is cut at each action that is not greedy.
    """

    trace: OneWayTrace = ONE_WAY_TRACE

    def choose(self, q: Floats) -> Ints:
        action, value = self.policy.choose(q)
        for z in self.eligibility_traces:
            z.clear((value < highest(q)).nonzero()[0])
        return action

    def minibatch_rule(self) -> minibatch.MinibatchTD:
        return minibatch.QLearning(self.values, self.optimizer, self.targets())


@register("mc_control")
class MonteCarloControl(MonteCarloAgent, Control):
    """On-policy Monte Carlo control: moves action values toward whole returns."""


@register("greedy_gq")
class GreedyGQ(GradientTDAgent, Maximizing, Control):
    """Greedy-GQ: Q-learning with a gradient correction that keeps linear values stable."""

    def make_rule(self) -> Rule:
        return gradient_td.GreedyGQ(self.values, self.optimizer, self.second_weights())


@register("differential_sarsa")
class DifferentialSarsa(AverageRewarded, Exploring):
    """Differential semi-gradient Sarsa, one-step or n-step, for tasks that never end."""

    n: int = STEPS

    def make_rule(self) -> Rule:
        if self.n > 1:
            return DifferentialNStep(self.values, self.optimizer, self.n, self.average)
        return super().make_rule()


@register("differential_q_learning")
class DifferentialQLearning(AverageRewarded, Maximizing):
    """Differential Q-learning (Wan et al. 2021): its average estimates the optimal gain."""
