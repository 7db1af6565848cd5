"""What all agents share: first weights, a step size, a discount and a rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.agents.rules.base import Rule, Step, overridden
from rlexp.agents.schedules import Schedule, Shape
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.errors import InputError
from rlexp.core.parts import REQUIRED, Part, Settings, param
from rlexp.core.randomness import StepStream
from rlexp.envs.base import Environment
from rlexp.features.network import Network

NOT_TAKEN: Any = None  # assigned to an inherited parameter that an agent does not have


@dataclass(slots=True)
class Outcome:
    """What a tick brought. Lanes that were `idle` took no step, and now see an episode's start."""

    observation: Array
    reward: Floats | float
    terminated: Ints
    cut: Ints
    idle: Ints


class Agent(Part, Rule):
    """An agent either picks a rule in `make_rule`, or is its own and defines `update`."""

    alpha: Floats = param(REQUIRED, "The step size, exactly as it stands in the update", gt=0)
    gamma: Floats | None = param(
        None, "The discount; default: 1, or 0.99 on baird and Gymnasium ids", ge=0, le=1
    )
    init: Floats = param(0.0, "The first estimate of every value")
    init_weights: list[float] | None = param(None, "The first weights, action by action")
    alpha_end: Floats | None = param(None, "Let alpha decay to this", gt=0)
    schedule: Shape = param("linear", "The curve on which settings decay; inverse is like 1/t")
    decay_over: int | None = param(
        None, "Episodes or steps, as in the budget, that decay takes; default: all", ge=1
    )

    lanes_last = ("observation",)
    linear_only: ClassVar[bool] = False
    can_run_away: ClassVar[bool] = True  # whether huge weights mean that it has diverged
    rho: Floats | None = None

    def __init__(self, problem: Problem, clock: Clock, observation: Array, **settings: Any) -> None:
        Part.__init__(self, **settings)
        self.problem, self.clock, self.observation = problem, clock, observation
        self.action = np.zeros(len(clock), np.intp)
        ones = np.ones(len(clock))
        self.discount = ones if self.gamma is None else self.gamma
        self.step_size = self.decaying(ones if self.alpha is None else self.alpha, self.alpha_end)
        weights = first_weights(problem, self.init, self.init_weights, clock.keys)
        self.values = problem.values(problem.features, problem.outputs, weights)
        self.prepare()
        self.setup()
        self.rule = self.make_rule()
        self.values = self.rule.values

    def prepare(self) -> None:
        """Set up the way of acting. Control and prediction each have their own."""

    def setup(self) -> None:
        """Create the agent's own arrays, each with one row for each lane."""

    def make_rule(self) -> Rule:
        return self

    def step(self, outcome: Outcome) -> None:
        """Learn from the outcome of `action`, and set the next one."""
        raise NotImplementedError

    @cached_property
    def x(self) -> Array:
        return self.values.encode(self.observation)

    def learn(self, outcome: Outcome, x_next: Array, next_value: Floats) -> None:
        """Give the rule the step from the present state, and move on to the next."""
        idle = outcome.idle
        step = Step(
            self.observation,
            self.x,
            self.action,
            outcome.reward,
            overridden(self.discount, outcome.terminated),
            x_next,
            next_value,
            overridden(self.step_size.now(), idle),
            self.rho,
            idle,
            outcome.cut,
        )
        self.rule.update(step)
        if len(idle):
            self.rule.restart(idle)
        self.observation, self.x = outcome.observation, x_next

    def random(self, purpose: str, width: int = 1) -> StepStream:
        """Uniform numbers of the agent's own, for each step of each lane."""
        return StepStream(self.clock, purpose, width)

    def decaying(self, start: Floats, end: Floats | None) -> Schedule:
        budget = self.problem.budget
        span = budget._replace(number=self.decay_over or budget.number)
        return Schedule(start, end, self.schedule, span, self.clock)

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        """The values of unset parameters whose defaults depend on the task."""
        if "gamma" not in settings:
            if env.episodic:
                raise InputError(f"{cls.name} is for tasks that never end, and this one ends")
            return {}
        gamma = settings["gamma"]
        if gamma is None:
            gamma = env.gamma or 1.0
        if gamma == 1 and not env.episodic:
            raise InputError(
                f"the task never ends, so {cls.name} needs a `gamma` below 1; the differential "
                "agents need none",
                "gamma",
            )
        return {"gamma": gamma}

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        """Raise `InputError`, saying why, if these settings make no sense on this problem."""
        if cls.linear_only and isinstance(problem.features, Network):
            raise InputError(f"{cls.name} is derived for linear values, which mlp does not give")
        weights = settings["init_weights"]
        if weights is not None and settings["init"]:
            raise InputError("give either `init` or `init_weights`, not both", "init_weights")
        if weights is not None and len(weights) != problem.weight_count:
            needed = f"these features need {problem.weight_count}"
            raise InputError(f"has {len(weights)} weights, but {needed}", "init_weights")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        """About how many numbers one run keeps, besides a few vectors like its weights."""
        return 0


def first_weights(problem: Problem, init: Floats, given: list[float] | None, keys: Array) -> Floats:
    """The weights [L, D] that runs with these first estimates and keys start from."""
    weights = given or (None if init.any() else problem.features.first_weights)
    if weights:  # the features' own are those of one action, and every action starts from them
        return np.tile(np.array(weights, float), (len(init), problem.weight_count // len(weights)))
    return problem.values.constant(problem.features, problem.outputs, init, keys)
