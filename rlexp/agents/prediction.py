"""Prediction: learning the values of a fixed policy."""

from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from rlexp.agents.base import WEIGHTS, Transition
from rlexp.agents.batch import least_squares as batch
from rlexp.agents.families import (
    LAMBDA,
    AverageRewarded,
    MonteCarloAgent,
    MultiStep,
)
from rlexp.agents.problem import Problem
from rlexp.agents.replay import Replaying
from rlexp.agents.rules import least_squares
from rlexp.agents.rules.base import Rule, Step
from rlexp.agents.rules.minibatch import MinibatchTD
from rlexp.agents.rules.one_step import OracleSGD
from rlexp.agents.settings import Discounted, StepSized
from rlexp.agents.value_based import ValueBased
from rlexp.approximators.expected import ExpectedLinear
from rlexp.approximators.optimizers import Optimizer
from rlexp.core import limits
from rlexp.core.arrays import NO_LANES, Array, Floats, Ints, overridden
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.core.randomness import sample
from rlexp.envs.base import Environment
from rlexp.envs.policies import WrittenPolicy
from rlexp.exact.prediction import PredictionProblem

EXPECTED = param(False, "Make the expected update over all states in place of each sampled one")
MOST_SOLVED = 1024  # features of a least-squares learner


class Following(ValueBased):
    """Follows the behaviour policy, and corrects for the difference by importance sampling."""

    policy: WrittenPolicy | None = param(
        None, "The target: uniform, a policy that the task names, or {name: ..., table: [[...]]}"
    )
    behavior: WrittenPolicy | None = param(None, "The policy that is followed; default: `policy`")
    expected: bool = False

    predicts = True
    needs_coverage: ClassVar[bool] = True  # whether the behaviour must try the target's actions

    @property
    def prediction(self) -> PredictionProblem:
        assert self.problem.prediction is not None
        return self.problem.prediction

    def prepare(self) -> None:
        super().prepare()
        self.stream = self.random("behavior")
        self.action = np.zeros(len(self.clock), np.intp)
        if self.expected:
            self.values = ExpectedLinear(self.values, self.prediction.evaluation.distribution)
            self.approximators = {WEIGHTS: self.values}
            self.optimizer = self.make_optimizer(self.values.w)
        elif self.prediction.off_policy:
            self.rho = np.ones(len(self.clock))

    def act(self, observation: Array) -> Ints:
        if len(self.problem.env.actions) > 1:
            b = self.prediction.behavior(observation)
            self.action = sample(b, self.stream.draw()[0])
            if self.rho is not None:
                taken = self.action, self.values.lane
                self.rho = self.prediction.policy(observation)[taken] / b[taken]
        return self.action

    def learn(self, transition: Transition) -> None:
        if self.expected:
            self.update(self.expected_step(transition.idle))
        else:
            super().learn(transition)

    def bootstrap(self, q: Floats) -> Floats:
        value: Floats = q[0]
        return value

    def greedy(self, observation: Array) -> Array:
        raise InputError("prediction learns the values of a given policy, not a policy")

    def expected_step(self, idle: Ints) -> Step:
        """A step from every state at once, to the target policy's mean reward and features."""
        states, x, x_next = self.every_state
        reward, next_value = self.prediction.evaluation.rewards[:, None], self.values.of(x_next)[0]
        alpha = overridden(self.alpha_now(), idle)
        here = states, x, self.action
        return Step(*here, reward, self.discount, x_next, next_value, alpha, None, idle, NO_LANES)

    @cached_property
    def every_state(self) -> tuple[Floats, Floats, Floats]:
        states, features = self.prediction.truth.observation, self.problem.features
        x = features.matrix(states) @ np.eye(features.size)
        return states[..., None], x, self.prediction.evaluation.transitions @ x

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
        if cls.needs_coverage:
            problem.prediction.check_coverage()
        if not settings.get("expected"):
            return
        one_step = settings.get("n", 1) == 1 and not settings.get("lambda")
        linear = problem.features.linear and not problem.prediction.action_values
        if not (one_step and linear and problem.env.mdp):
            needs = "a finite task, linear state values, n 1 and lambda 0"
            raise InputError(f"expected updates need {needs}", "expected")
        if problem.features.per_run:
            raise InputError("expected updates need the same features in every run", "expected")
        size = problem.features.size
        if max(problem.env.space.states, size) * size > limits.TABLE_ENTRIES:
            raise InputError(
                f"states x features may be at most {limits.TABLE_ENTRIES:,}", "expected"
            )

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        super().check_optimizer(settings, optimizer)
        if settings.get("expected") and optimizer.needs_td_error:
            raise InputError(f"{optimizer.name} bounds the step of one TD error, not of their mean")


class Prediction(Discounted, StepSized, Following):
    """Discounted prediction."""


@register("oracle")
class Oracle(Prediction):
    """Stochastic gradient descent toward the true values, which an oracle supplies."""

    learns: Literal["state_values", "action_values"] = param("state_values", "What it learns")
    expected: bool = EXPECTED
    takes_optimizer = True
    fixed_point = "best"
    needs_coverage = False

    def make_rule(self) -> Rule:
        return OracleSGD(self.values, self.optimizer, self.prediction.truth)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        if not problem.env.mdp:
            raise InputError("only a finite task has an oracle for the true value of every state")
        super().check(settings, problem)


@register("mc")
class MonteCarloPrediction(MonteCarloAgent, Prediction):
    """Gradient Monte Carlo: moves values toward whole returns."""

    fixed_point = "returns"


@register("td")
class TD(Replaying, MultiStep, Prediction):
    """Semi-gradient TD: TD(0), n-step TD, TD(lambda) or true online TD(lambda)."""

    expected: bool = EXPECTED
    fixed_point = "td"

    def minibatch_rule(self) -> MinibatchTD:
        return MinibatchTD(self.values, self.optimizer, self.targets())

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if settings["double"]:
            raise InputError("state values have no next action to choose", "double")


@register("differential_td")
class DifferentialTD(AverageRewarded, StepSized, Following):
    """Differential TD(0): the values of a task that never ends, relative to its average reward."""

    fixed_point = "td"


class LeastSquares(Discounted, Following):
    """Has no step size: every sample counts in full."""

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
    from_data = batch.BatchMonteCarlo
    takes_optimizer = False
    fixed_point = "returns"


@register("lstd")
class LSTD(LeastSquares):
    """Least-squares TD: solves for TD's fixed point on every step so far."""

    lambda_: Floats = LAMBDA
    from_data = batch.LSTD
    fixed_point = "td_solved"

    def make_rule(self) -> Rule:
        return least_squares.LSTD(self.values, self.optimizer, self.discount, self.lambda_)
