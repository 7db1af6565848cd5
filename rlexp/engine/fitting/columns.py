"""The columns of a batch agent's runs."""

from dataclasses import replace

from rlexp.agents.problem import Problem
from rlexp.core.columns import RETURN, RMS, RMSVE, Column, steps_column
from rlexp.registry import build
from rlexp.registry.config import Config

# An agent's own estimate says nothing of how it compares with another, so these are never ranked.
OWN = ("agent.", "features.", "optimizer.", "data.", "seed")
VALUES = ("agent.gamma", "agent.policy")

ITERATION = Column("iteration", "Iteration", scored=False)
CHANGE = Column("change", "Largest change of a value", False, log_scale=True, depends_on=OWN)
START_VALUE = Column("start_value", "Estimated value of the start", depends_on=OWN)
DISCOUNTED_RETURN = Column("discounted_return", "Discounted return", depends_on=VALUES)
ERRORS = replace(RMSVE, depends_on=VALUES), replace(RMS, depends_on=VALUES)


def fitting_columns(config: Config, problem: Problem) -> tuple[Column, ...]:
    """A policy that is known only by its log can be neither played nor solved for."""
    env, own = problem.env, (ITERATION, CHANGE, START_VALUE, *build.agent_class(config).columns)
    if not env.playable or not config.agent.get("policy", True):
        return own
    played = RETURN, DISCOUNTED_RETURN, steps_column(env.survival)
    return *own, *played, *(ERRORS if env.mdp else ())
