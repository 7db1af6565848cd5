"""A configuration: everything that a run's numbers depend on, except its run number."""

import hashlib
import json
import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from rlexp.core.budget import Count
from rlexp.core.parts import Attachment, Settings
from rlexp.registry.catalogue import catalogue
from rlexp.registry.plugins import NO_PLUGINS, Plugins

# Raising this retires every stored run. A change to one part raises that part's `revision`.
NUMERICS = 1
HASH_DIGITS = 10
PLAIN_SGD: Settings = {"name": "sgd", "clip": None}


def plain(value: Any) -> Any:
    """A setting as JSON holds it. A file is known by its content, not by where it lies."""
    if isinstance(value, Attachment):
        return {"sha256": value.digest}
    if isinstance(value, Plugins):
        return value.identity()
    if isinstance(value, Count):
        return str(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        is_table = isinstance(value, list) and value and isinstance(value[0], float | list | tuple)
        return value if is_table else [plain(item) for item in value]  # tables may be large
    return value


def fingerprint(value: Any) -> str:
    return json.dumps(plain(value), sort_keys=True)


@dataclass(frozen=True, eq=False)
class Config:
    """Each part is its `name` and all its parameters, with the defaults filled in."""

    env: Settings
    features: Settings
    agent: Settings
    budget: Count
    seed: int = 0
    max_episode_steps: int | None = None
    record_every: int | None = None
    snapshots: tuple[Count, ...] = ()
    evaluate: int = 0
    visits: bool = False
    optimizer: Settings | None = None  # None is plain SGD
    data: Settings | None = None  # what a batch agent learns from
    plays_out: bool | None = None  # whether the episode in which a budget of steps ends is finished
    plugins: Plugins = NO_PLUGINS
    code: str | None = None  # which outside code runs the task
    numerics: int = NUMERICS

    @cached_property
    def settings(self) -> Settings:
        """The configuration in the words of a spec."""
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        budget = settings.pop("budget")
        if not self.data:
            del settings["data"]
        described: Settings = plain(settings | {budget.unit: budget.number})
        return described

    @property
    def identity(self) -> Settings:
        """Without what is unset, so that a new optional key leaves stored runs reusable."""
        given = {key: value for key, value in self.settings.items() if value is not None}
        return given | {
            kind: parts[given[kind]["name"]].identity(given[kind])
            for kind, parts in catalogue(self.plugins).items()
            if kind in given
        }

    @cached_property
    def name(self) -> str:
        """The folder's name: readable, safe on every file system, and unique by its hash."""
        alpha = f"alpha{self.agent['alpha']:.4g}" if "alpha" in self.agent else ""
        words = self.env.get("id", self.env["name"]), self.features["name"], self.agent["name"]
        readable = [
            re.sub(r"[^a-z0-9_.]+", "_", str(word).lower())[:30] for word in (*words, alpha)
        ]
        digest = hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode())
        return "-".join([*filter(None, readable), digest.hexdigest()[:HASH_DIGITS]]).lstrip(".")

    @property
    def attachments(self) -> list[Attachment]:
        values = [
            value
            for part in (self.env, self.features, self.agent, self.optimizer or {}, self.data or {})
            for value in part.values()
        ]
        files = (value for value in values if isinstance(value, Attachment))
        return [*self.plugins.modules.values(), *files]
