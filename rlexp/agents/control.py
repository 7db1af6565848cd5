"""Control: learning action values while acting on them."""

from typing import Literal

from rlexp.agents.base import Agent, Outcome
from rlexp.agents.exploration import EpsilonGreedy, Exploration, Softmax, highest
from rlexp.agents.families import (
    STEPS,
    AverageRewarded,
    Bootstrapping,
    GradientTDAgent,
    MonteCarloAgent,
)
from rlexp.agents.problem import Problem
from rlexp.agents.rules import gradient_td
from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.differential import DifferentialNStep
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.envs.base import Environment

OneWayTrace = Literal["accumulating", "replacing"]
ONE_WAY_TRACE = param("accumulating", "The kind of trace, when lambda is above 0")


class Control(Agent):
    """Bootstraps from the next action's value, unless `bootstrap` is given another meaning.

    Order is part of the algorithm. An agent that bootstraps from A′ must pick it before the
    update. One that defines `bootstrap` picks it afterwards, from the updated weights.
    """

    epsilon: Floats = param(0.1, "The chance of a random action", ge=0, le=1)
    epsilon_end: Floats | None = param(None, "Let epsilon decay to this", ge=0, le=1)
    temperature: Floats | None = param(None, "Explore by softmax, in place of epsilon", gt=0)
    temperature_end: Floats | None = param(None, "Let the temperature decay to this", gt=0)

    def make_policy(self) -> Exploration:
        if self.temperature is not None:
            return Softmax(self.clock, self.decaying(self.temperature, self.temperature_end))
        epsilon = self.decaying(self.epsilon, self.epsilon_end)
        return EpsilonGreedy(self.clock, self.values.outputs, epsilon)

    def prepare(self) -> None:
        self.policy = self.make_policy()
        self.samples_next = type(self).bootstrap is Control.bootstrap

    def step(self, outcome: Outcome) -> None:
        x_next = self.values.encode(outcome.observation)
        q_next = self.values.of(x_next)
        if self.samples_next:
            next_action, next_value = self.policy.choose(q_next)
            self.learn(outcome, x_next, next_value)
            self.action = next_action
        else:
            self.learn(outcome, x_next, self.bootstrap(q_next))
            self.act(self.values.of(x_next))

    def bootstrap(self, q: Floats) -> Floats:
        """The value [L] of the next state, from its action values [A, L]."""
        raise NotImplementedError

    def act(self, q: Floats) -> None:
        self.action, _ = self.policy.choose(q)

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


class Maximizing(Control):
    def bootstrap(self, q: Floats) -> Floats:
        best: Floats = highest(q)
        return best


@register("sarsa")
class Sarsa(Bootstrapping, Control):
    """Semi-gradient Sarsa: bootstraps from the action that it takes next."""


@register("expected_sarsa")
class ExpectedSarsa(Bootstrapping, Control):
    """Semi-gradient Expected Sarsa: bootstraps from the mean over its own next actions."""

    trace: OneWayTrace = ONE_WAY_TRACE

    def bootstrap(self, q: Floats) -> Floats:
        return self.policy.expectation(q)


@register("q_learning")
class QLearning(Bootstrapping, Maximizing):
    """Semi-gradient Q-learning: bootstraps from the best next action.

    With `lambda` it is Watkins's Q(lambda), whose trace is cut at each action that is not greedy.
    """

    n = 1
    trace: OneWayTrace = ONE_WAY_TRACE

    def act(self, q: Floats) -> None:
        self.action, value = self.policy.choose(q)
        if self.rule.has_trace:
            self.rule.z.clear((value < highest(q)).nonzero()[0])


@register("mc_control")
class MonteCarloControl(MonteCarloAgent, Control):
    """On-policy Monte Carlo control: moves action values toward whole returns."""


@register("greedy_gq")
class GreedyGQ(GradientTDAgent, Maximizing):
    """Greedy-GQ: Q-learning with a gradient correction that keeps linear values stable."""

    def make_rule(self) -> Rule:
        return gradient_td.GreedyGQ(self.values, self.second_step_size)


@register("differential_sarsa")
class DifferentialSarsa(AverageRewarded, Control):
    """Differential semi-gradient Sarsa, one-step or n-step, for tasks that never end."""

    n: int = STEPS

    def make_rule(self) -> Rule:
        if self.n > 1:
            return DifferentialNStep(self.values, self.n, self.observation, self.average())
        return super().make_rule()


@register("differential_q_learning")
class DifferentialQLearning(AverageRewarded, Maximizing):
    """Differential Q-learning (Wan et al. 2021): its average estimates the optimal gain."""


class Frozen(Control):
    """Acts on the weights that it is given, and learns nothing."""

    def update(self, step: Step) -> None:
        pass
