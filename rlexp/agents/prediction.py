"""Prediction: learning the values of a fixed policy."""

from functools import cached_property
from typing import Literal

import numpy as np

from rlexp.agents.base import NOT_TAKEN, Agent, Outcome
from rlexp.agents.families import (
    LAMBDA,
    AverageRewarded,
    Bootstrapping,
    GradientTDAgent,
    MonteCarloAgent,
)
from rlexp.agents.problem import Problem
from rlexp.agents.rules import gradient_td, least_squares
from rlexp.agents.rules.base import Rule, Step, overridden
from rlexp.agents.rules.one_step import ExpectedEmphatic, OracleSGD
from rlexp.agents.rules.traces import Emphatic
from rlexp.approximators.expected import ExpectedValues
from rlexp.core import limits
from rlexp.core.arrays import NO_LANES, Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.core.randomness import sample
from rlexp.envs.base import Environment
from rlexp.exact.prediction import PredictionProblem
from rlexp.features.network import Network

Table = dict[Literal["table"], list[list[float]]]
EXPECTED = param(False, "Make the expected update over all states in place of each sampled one")
MOST_SOLVED = 1024  # features of a least-squares learner


class Prediction(Agent):
    """Follows the behaviour policy, and corrects for the difference by importance sampling."""

    policy: str | Table | None = param(
        None, "The target: uniform, a policy that the task names, or {table: [[...]]}"
    )
    behavior: str | Table | None = param(None, "The policy that is followed; default: `policy`")
    expected: bool = False

    @property
    def task(self) -> PredictionProblem:
        assert self.problem.prediction is not None
        return self.problem.prediction

    def prepare(self) -> None:
        self.chooses = len(self.problem.env.actions) > 1
        self.stream = self.random("behavior")
        if self.expected:
            self.values = ExpectedValues(self.values, self.task.evaluation.distribution)
        elif self.task.off_policy:
            self.rho = np.ones(len(self.clock))

    def step(self, outcome: Outcome) -> None:
        if self.expected:
            self.rule.update(self.expected_step(outcome))
            self.observation = outcome.observation
        else:
            x_next = self.values.encode(outcome.observation)
            self.learn(outcome, x_next, self.values.of(x_next)[0])
        if self.chooses:
            chances = self.task.behavior(outcome.observation)
            self.action = sample(chances, self.stream.draw()[0])
            if self.rho is not None:
                taken = self.action, self.values.lane
                self.rho = self.task.policy(outcome.observation)[taken] / chances[taken]

    def expected_step(self, outcome: Outcome) -> Step:
        """A step from every state at once, to the target policy's mean reward and features."""
        states, x, x_next = self.every_state
        reward, next_value = self.task.evaluation.rewards[:, None], self.values.of(x_next)[0]
        alpha = overridden(self.step_size.now(), outcome.idle)
        here = states, x, self.action
        return Step(
            *here, reward, self.discount, x_next, next_value, alpha, None, outcome.idle, NO_LANES
        )

    @cached_property
    def every_state(self) -> tuple[Floats, Floats, Floats]:
        states, features = self.task.truth.observation, self.problem.features
        x = features.matrix(states) @ np.eye(features.size)
        return states[..., None], x, self.task.evaluation.transitions @ x

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        policy, behavior = env.default_policies
        return super().defaults(settings, env) | {
            "policy": settings["policy"] or policy,
            "behavior": settings["behavior"] or settings["policy"] or behavior,
        }

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        assert problem.prediction is not None
        if not issubclass(cls, Oracle):
            problem.prediction.check_coverage()
        if not settings.get("expected"):
            return
        one_step = settings.get("n", 1) == 1 and not settings.get("lambda")
        linear = not isinstance(problem.features, Network) and not problem.prediction.action_values
        if not (one_step and linear and problem.env.mdp):
            needs = "a finite task, linear state values, n 1 and lambda 0"
            raise InputError(f"expected updates need {needs}", "expected")
        size = problem.features.size
        if max(problem.env.space.states, size) * size > limits.TABLE_ENTRIES:
            raise InputError(
                f"states x features may be at most {limits.TABLE_ENTRIES:,}", "expected"
            )


@register("oracle")
class Oracle(Prediction):
    """Stochastic gradient descent toward the true values, which an oracle supplies."""

    learns: Literal["state_values", "action_values"] = param("state_values", "What it learns")
    expected: bool = EXPECTED

    def make_rule(self) -> Rule:
        return OracleSGD(self.values, self.task.truth)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        if not problem.env.mdp:
            raise InputError("only a finite task has an oracle for the true value of every state")
        super().check(settings, problem)


@register("mc")
class MonteCarloPrediction(MonteCarloAgent, Prediction):
    """Gradient Monte Carlo: moves values toward whole returns."""


@register("td")
class TD(Bootstrapping, Prediction):
    """Semi-gradient TD: TD(0), n-step TD, TD(lambda) or true online TD(lambda)."""

    expected: bool = EXPECTED


@register("differential_td")
class DifferentialTD(AverageRewarded, Prediction):
    """Differential TD(0): the values of a task that never ends, relative to its average reward."""


class GradientCorrected(GradientTDAgent, Prediction):
    expected: bool = EXPECTED


@register("gtd2")
class GTD2(GradientCorrected):
    """GTD2: descends the projected Bellman error, so it is stable off-policy."""

    def make_rule(self) -> Rule:
        return gradient_td.GTD2(self.values, self.second_step_size)


@register("tdc")
class TDC(GradientCorrected):
    """TD with gradient correction: TD(0) and a term that makes it stable off-policy."""

    def make_rule(self) -> Rule:
        return gradient_td.TDC(self.values, self.second_step_size)


@register("tdrc")
class TDRC(GradientCorrected):
    """TD with regularized corrections: TDC with a penalty on its second weights."""

    penalty: Floats = param(1.0, "The strength of the penalty; 0 gives TDC", ge=0)

    def make_rule(self) -> Rule:
        return gradient_td.TDRC(self.values, self.second_step_size, self.penalty)


@register("etd")
class EmphaticTD(Prediction):
    """Emphatic TD: reweights updates toward the states that the target policy leads to."""

    lambda_: Floats = LAMBDA
    expected: bool = EXPECTED

    def make_rule(self) -> Rule:
        if self.expected:
            return ExpectedEmphatic(self.values, self.task.evaluation)
        return Emphatic(self.values, self.discount, self.lambda_)


class LeastSquares(Prediction):
    alpha = alpha_end = schedule = decay_over = NOT_TAKEN
    linear_only = True
    can_run_away = False

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if problem.weight_count > MOST_SOLVED:
            raise InputError(f"{cls.name} solves for at most {MOST_SOLVED:,} features")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        size = problem.weight_count
        return size * (8 * size + 2 * least_squares.BACKLOG)


@register("batch_mc")
class BatchMonteCarlo(MonteCarloAgent, LeastSquares):
    """Batch Monte Carlo: the least-squares fit to every return so far."""

    rule_class = least_squares.BatchMonteCarlo


@register("lstd")
class LSTD(LeastSquares):
    """Least-squares TD: solves for TD's fixed point on every step so far."""

    lambda_: Floats = LAMBDA

    def make_rule(self) -> Rule:
        return least_squares.LSTD(self.values, self.discount, self.lambda_)
