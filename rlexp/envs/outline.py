"""An environment's spaces without its code, for a policy that is used elsewhere."""

from dataclasses import fields
from typing import Any

import numpy as np

from rlexp.core.arrays import Array
from rlexp.core.parts import Settings
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment


class Outline(Environment):
    """It is made from what `describe` gives, and cannot be stepped."""

    def __init__(self, described: Settings) -> None:
        self.described = described
        self.space = _space(described["space"])
        self.action_space = _space(described["action_space"])
        self.actions, self.episodic = tuple(described["actions"]), described["episodic"]

    def own_form(self, action: Array) -> Array:
        if not self.actions:
            return super().own_form(action)
        own: Array = np.array(self.described["own_actions"])[action]
        return own


def describe(env: Environment) -> Settings:
    """As JSON holds it."""
    return {
        "space": _described(env.space),
        "action_space": _described(env.action_space),
        "actions": env.actions,
        "episodic": bool(env.episodic),
    }


def own_actions(env: Environment) -> Settings:
    numbers = np.arange(len(env.actions))
    return {"own_actions": env.own_form(numbers).tolist() if env.actions else []}


def _described(space: Space) -> Settings:
    return {item.name: np.asarray(getattr(space, item.name)).tolist() for item in fields(Space)}


def _space(described: dict[str, Any]) -> Space:
    values: Settings = {k: tuple(v) if isinstance(v, list) else v for k, v in described.items()}
    values["bounds"] = np.array(described["bounds"], float)
    return Space(**values)
