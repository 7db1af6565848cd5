"""Parameters and choices of rule that control and prediction agents have in common."""

from collections.abc import Callable
from typing import Literal

from rlexp.agents.base import Agent, Transition
from rlexp.agents.problem import Problem
from rlexp.agents.rules import traces
from rlexp.agents.rules.base import Rule
from rlexp.agents.rules.differential import AverageReward, Differential
from rlexp.agents.rules.gradient_td import SecondWeights
from rlexp.agents.rules.monte_carlo import MonteCarlo
from rlexp.agents.rules.n_step import NStep
from rlexp.agents.rules.one_step import OneStep
from rlexp.agents.settings import StepSized
from rlexp.agents.value_based import ValueBased
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param
from rlexp.envs.base import Environment

STEPS = param(1, "Steps before bootstrapping", ge=1, le=100_000)
LAMBDA = param(0.0, "How slowly the trace decays", ge=0, le=1)
TRACES: dict[str, type[traces.Accumulating]] = {
    "accumulating": traces.Accumulating,
    "replacing": traces.Replacing,
    "true_online": traces.TrueOnline,
}
LONGEST_OVER_MEAN = 15  # lengths are about exponential, so one episode in three million is longer


def check_episodes_end(learner: str, problem: Problem) -> None:
    if not problem.env.episodic and not problem.time_limit:
        raise InputError(
            f"{learner} waits for the end of an episode, and this task never ends; "
            "set `max_episode_steps` to divide it into episodes"
        )


class Traced(ValueBased):
    """Applies the TD error to the last state or, with `lambda`, along an eligibility trace."""

    lambda_: Floats = LAMBDA
    trace: Literal["accumulating", "replacing", "true_online"] = param(
        "accumulating", "The kind of trace, when lambda is above 0"
    )
    takes_optimizer = True

    def make_rule(self) -> Rule:
        if not self.lambda_.any():
            return OneStep(self.values, self.optimizer)
        z = self.trace_of(self.values)
        return TRACES[self.trace](self.values, self.optimizer, z, self.discount, self.lambda_)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        trace, features = settings["lambda"] and settings["trace"], problem.features
        if trace == "replacing" and not features.binary:
            raise InputError("replacing traces need binary features, such as tiles", "trace")
        if trace == "true_online" and not features.linear:
            derived = f"true online traces are derived for linear values, not {features.name}"
            raise InputError(derived, "trace")
        off_policy = problem.prediction and problem.prediction.off_policy
        if off_policy and trace and trace != "accumulating":
            raise InputError("off-policy prediction needs accumulating traces", "trace")

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        super().check_optimizer(settings, optimizer)
        if settings["lambda"] and settings["trace"] == "true_online":
            raise InputError("a true online trace holds alpha itself, so it needs plain sgd")


class MultiStep(Traced):
    """Can also use n-step returns."""

    n: int = STEPS

    def make_rule(self) -> Rule:
        return NStep(self.values, self.optimizer, self.n) if self.n > 1 else super().make_rule()

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        if settings["lambda"] and settings["n"] > 1:
            raise InputError("n-step returns and traces are alternatives; use `cases`", "lambda")
        super().check(settings, problem)

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        return int(settings["n"]) * (problem.env.space.dimensions + 7)


class MonteCarloAgent(ValueBased):
    """Waits for the end of each episode."""

    visit: Literal["first", "every"] = param(
        "first", "Which visits to a state count; on continuous tasks each is a first visit"
    )
    takes_optimizer = True
    rule_class: Callable[..., MonteCarlo] = MonteCarlo
    rule: MonteCarlo

    def make_rule(self) -> Rule:
        episodes = self.visit == "first", self.rho is not None, self.problem.time_limit
        return self.rule_class(self.values, self.optimizer, self.discount, *episodes)

    def learn(self, transition: Transition) -> None:
        transition.next_observation = self.rule.episodes.recall(transition.next_observation)
        super().learn(transition)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        check_episodes_end("Monte Carlo", problem)

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        space, prediction = problem.env.space, problem.prediction
        longest = problem.time_limit or (
            LONGEST_OVER_MEAN * prediction.mean_length if prediction else 0
        )
        if problem.budget.unit == "steps" and prediction:
            longest = min(longest, problem.budget.number)
        off_policy = prediction and prediction.off_policy
        columns = (2 if space.grid else space.dimensions) + (4 if off_policy else 2)
        visits = space.states * problem.outputs
        return super().memory(settings, problem) + longest * columns + visits


class GradientTDAgent(StepSized, ValueBased):
    """Corrects the TD update with a second set of weights."""

    beta: Floats | None = param(None, "The step size of the second weights; default: alpha", gt=0)
    linear_only = True
    takes_optimizer = True

    def second_weights(self) -> SecondWeights:
        beta = self.alpha if self.beta is None else self.beta
        return SecondWeights(self.make_optimizer(self.values.zeros()), beta)

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        super().check_optimizer(settings, optimizer)
        if optimizer.needs_td_error:
            raise InputError(
                f"{optimizer.name} bounds a plain TD update, and {cls.name} corrects it"
            )


class Continuing(Agent):
    """Measures rewards against their average, instead of discounting them."""

    beta: Floats = param(0.01, "The step size of the average reward", gt=0)
    average_from: Literal["td_error", "reward"] = param(
        "td_error", "What the average reward is estimated from"
    )
    average_init: Floats = param(0.0, "The first estimate of the average reward")
    unbiased: bool = param(False, "Use the step size that forgets the first estimate at once")

    def prepare(self) -> None:
        super().prepare()
        from_reward = self.average_from == "reward"
        self.average = AverageReward(
            self.average_init.copy(), self.beta, from_reward, self.unbiased
        )

    @property
    def average_reward(self) -> Floats:
        return self.average.estimate

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        if env.episodic:
            raise InputError(f"{cls.name} is for tasks that never end, and this one ends")
        return super().defaults(settings, env)


class AverageRewarded(Continuing, ValueBased):
    takes_optimizer = True

    def make_rule(self) -> Rule:
        return Differential(self.values, self.optimizer, self.average)
