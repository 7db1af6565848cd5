"""The fixed policies of prediction."""

from typing import Any, Literal

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.base import Environment, Policy
from rlexp.envs.finite import TOLERANCE, table_policy

WrittenPolicy = str | dict[Literal["name", "table"], str | list[list[float]]]  # in a spec
PolicySetting = str | dict[Any, Any]  # a name, or {"table": probabilities [S, A]}


def fixed_policy(env: Environment, setting: PolicySetting, key: str = "policy") -> Policy:
    if not (actions := len(env.actions)):
        raise InputError("a fixed policy needs discrete actions, and this task's are continuous")
    if isinstance(setting, dict):
        return table_policy(_checked_table(env, setting.get("table", []), key))
    if setting == "uniform":
        return lambda observation: np.full((actions, observation.shape[1]), 1 / actions)
    if setting not in env.policies:
        names = ", ".join(["uniform", *env.policies])
        raise InputError(f"the task has no policy {setting!r}; use {names} or {{table: ...}}", key)
    return env.policies[setting]


def as_table(env: Environment, policy: Policy) -> Floats:
    """The probabilities [S, A] in every state of a finite task."""
    return policy(np.arange(env.space.states)[None]).T


def _checked_table(env: Environment, rows: list[list[float]], key: str) -> Floats:
    states, actions = env.space.states, len(env.actions)
    if not states:
        raise InputError("a table needs a discrete task", key)
    if isinstance(rows, str) or len(rows) != states or any(len(row) != actions for row in rows):
        raise InputError(f"the table needs {states} rows, each with {actions} probabilities", key)
    table = np.array(rows, float)
    wrong = (table < 0).any(1) | (abs(table.sum(1) - 1) > TOLERANCE)
    if wrong.any():
        raise InputError(f"the probabilities of state {wrong.argmax()} must add up to 1", key)
    normalised: Floats = table / table.sum(1, keepdims=True)
    return normalised
