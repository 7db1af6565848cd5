"""Parameters and choices of rule that control and prediction agents have in common."""

from collections.abc import Callable
from typing import Literal

from rlexp.agents.base import NOT_TAKEN, Agent, Outcome
from rlexp.agents.problem import Problem
from rlexp.agents.rules import traces
from rlexp.agents.rules.base import Rule
from rlexp.agents.rules.differential import AverageReward, Differential
from rlexp.agents.rules.monte_carlo import MonteCarlo
from rlexp.agents.rules.n_step import NStep
from rlexp.agents.rules.one_step import OneStep
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param
from rlexp.features.base import SparseFeatures
from rlexp.features.network import Network

STEPS = param(1, "Steps before bootstrapping", ge=1, le=100_000)
LAMBDA = param(0.0, "How slowly the trace decays", ge=0, le=1)
TRACES: dict[str, type[traces.Accumulating | traces.TrueOnline]] = {
    "accumulating": traces.Accumulating,
    "replacing": traces.Replacing,
    "true_online": traces.TrueOnline,
}
LONGEST_OVER_MEAN = 15  # lengths are about exponential, so one episode in three million is longer


class Bootstrapping(Agent):
    """Spreads the TD error over one step, over n steps, or along a trace."""

    n: int = STEPS
    lambda_: Floats = LAMBDA
    trace: Literal["accumulating", "replacing", "true_online"] = param(
        "accumulating", "The kind of trace, when lambda is above 0"
    )

    def make_rule(self) -> Rule:
        if self.lambda_.any():
            return TRACES[self.trace](self.values, self.discount, self.lambda_)
        if self.n > 1:
            return NStep(self.values, self.n, self.observation)
        return OneStep(self.values)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if not settings["lambda"]:
            return
        trace = settings["trace"]
        if settings.get("n", 1) > 1:
            raise InputError("n-step returns and traces are alternatives; use `cases`", "lambda")
        if trace == "replacing" and not isinstance(problem.features, SparseFeatures):
            raise InputError("replacing traces need binary features, such as tiles", "trace")
        if trace == "true_online" and isinstance(problem.features, Network):
            raise InputError("true online traces are derived for linear values, not mlp", "trace")
        if trace != "accumulating" and problem.prediction and problem.prediction.off_policy:
            raise InputError("off-policy prediction needs accumulating traces", "trace")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        return int(settings.get("n", 1)) * (problem.env.space.dimensions + 6)


class MonteCarloAgent(Agent):
    """Waits for the end of each episode."""

    visit: Literal["first", "every"] = param(
        "first", "Which visits to a state count; on continuous tasks each is a first visit"
    )
    rule_class: Callable[..., MonteCarlo] = MonteCarlo
    rule: MonteCarlo

    def make_rule(self) -> Rule:
        first_visit, off_policy = self.visit == "first", self.rho is not None
        return self.rule_class(
            self.values, self.discount, first_visit, off_policy, self.problem.cap
        )

    def step(self, outcome: Outcome) -> None:
        outcome.observation = self.rule.recall(outcome.observation)
        super().step(outcome)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if not problem.env.episodic and not problem.cap:
            raise InputError(
                "Monte Carlo waits for the end of an episode, and this task never ends; "
                "set `max_episode_steps` to cut it into episodes"
            )

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        space, task = problem.env.space, problem.prediction
        longest = problem.cap or (LONGEST_OVER_MEAN * task.mean_length if task else 0)
        if problem.budget.unit == "steps":
            longest = min(longest, problem.budget.number)
        columns = (2 if space.grid else space.dimensions) + (4 if task and task.off_policy else 2)
        return (
            super().memory(settings, problem) + longest * columns + space.states * problem.outputs
        )


class GradientTDAgent(Agent):
    """Corrects the TD update with a second set of weights."""

    beta: Floats | None = param(None, "The step size of the second weights; default: alpha", gt=0)
    linear_only = True

    @property
    def second_step_size(self) -> Floats:
        return self.alpha if self.beta is None else self.beta


class AverageRewarded(Agent):
    """Measures rewards against their average, instead of discounting them."""

    gamma = NOT_TAKEN
    beta: Floats = param(0.01, "The step size of the average reward", gt=0)
    average_from: Literal["td_error", "reward"] = param(
        "td_error", "What the average reward is estimated from"
    )
    average_init: Floats = param(0.0, "The first estimate of the average reward")
    unbiased: bool = param(False, "Use the step size that forgets the first estimate at once")

    def make_rule(self) -> Rule:
        return Differential(self.values, self.average())

    def average(self) -> AverageReward:
        from_reward = self.average_from == "reward"
        return AverageReward(self.average_init.copy(), self.beta, from_reward, self.unbiased)
