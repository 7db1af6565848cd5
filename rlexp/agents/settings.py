"""Keys that many agents take: a step size that may decay, and a discount."""

from functools import cached_property

from rlexp.agents.base import Agent, Transition
from rlexp.agents.schedules import Schedule, Shape
from rlexp.core.arrays import Floats, overridden
from rlexp.core.errors import InputError
from rlexp.core.parts import REQUIRED, Settings, param
from rlexp.envs.base import Environment


class StepSized(Agent):
    alpha: Floats = param(REQUIRED, "The step size, exactly as it stands in the update", gt=0)
    alpha_end: Floats | None = param(None, "Let alpha decay to this", gt=0)
    schedule: Shape = param("linear", "The curve on which settings decay; inverse is like 1/t")
    decay_over: int | None = param(
        None, "Episodes or steps, as in the budget, that decay takes; default: all", ge=1
    )

    def alpha_now(self) -> Floats:
        if self.alpha_end is None:
            return self.alpha
        return self.decaying(self.alpha, self.alpha_end).now()

    def decaying(self, start: Floats, end: Floats | None) -> Schedule:
        budget = self.problem.budget
        span = budget._replace(number=self.decay_over or budget.number)
        return Schedule(start, end, self.schedule, span, self.clock)


class Discounted(Agent):
    gamma: Floats | None = param(
        None, "The discount; default: 1, or 0.99 on baird and Gymnasium ids", ge=0, le=1
    )

    @cached_property
    def discount(self) -> Floats:
        assert self.gamma is not None  # `defaults` fills it in
        return self.gamma

    def discounts(self, transition: Transition) -> Floats:
        """γ, or 0 in the lanes whose episode has terminated."""
        return overridden(self.discount, transition.terminated)

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        gamma = (env.gamma or 1.0) if settings["gamma"] is None else settings["gamma"]
        if gamma == 1 and not env.episodic:
            raise InputError(
                f"the task never ends, so {cls.name} needs a `gamma` below 1; the differential "
                "agents need none",
                "gamma",
            )
        return super().defaults(settings, env) | {"gamma": gamma}
