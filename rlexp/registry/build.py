"""Building the parts of a configuration. Those that are slow to build are shared and kept."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from rlexp.agents.base import Agent
from rlexp.agents.prediction import Prediction
from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array
from rlexp.core.clock import Clock
from rlexp.core.parts import Settings
from rlexp.envs.base import Environment
from rlexp.envs.code_identity import edition
from rlexp.envs.policies import fixed_policy
from rlexp.exact.prediction import PredictionProblem
from rlexp.features.base import Features
from rlexp.registry.catalogue import catalogue
from rlexp.registry.checks import check_environment, check_features
from rlexp.registry.config import Config, fingerprint
from rlexp.registry.plugins import Plugins

T = TypeVar("T")


@lru_cache(maxsize=24)
def _shelf(key: tuple[Any, ...]) -> list[Any]:
    return []


def _kept(key: tuple[Any, ...], build: Callable[[], T]) -> T:
    shelf = _shelf(key)
    if not shelf:
        shelf.append(build())
    built: T = shelf[0]
    return built


def environment(settings: Settings, plugins: Plugins) -> Environment:
    part: type[Environment] = catalogue(plugins)["env"][settings["name"]]

    def build() -> Environment:
        env = part(**settings)
        if part.name not in catalogue()["env"]:
            check_environment(env)
        return env

    return _kept((part, fingerprint(settings), plugins, part.defined_outside and edition()), build)


def features(settings: Settings, env: Environment, plugins: Plugins) -> Features:
    part: type[Features] = catalogue(plugins)["features"][settings["name"]]

    def build() -> Features:
        made = part(env.space, **settings)
        if part.name not in catalogue()["features"]:
            check_features(made)
        return made

    return _kept((part, fingerprint(settings), env), build)


def agent_class(config: Config) -> type[Agent]:
    part: type[Agent] = catalogue(config.plugins)["agent"][config.agent["name"]]
    return part


def prediction_problem(env: Environment, agent: Settings, cap: int | None) -> PredictionProblem:
    def build() -> PredictionProblem:
        policy = behavior = fixed_policy(env, agent["policy"])
        if agent["behavior"] != agent["policy"]:
            behavior = fixed_policy(env, agent["behavior"], "behavior")
        action_values = agent.get("learns") == "action_values"
        return PredictionProblem(env, policy, behavior, agent.get("gamma"), cap, action_values)

    question = [agent.get(key) for key in ("policy", "behavior", "gamma", "learns")]
    return _kept((env, fingerprint(question), cap), build)


def problem(config: Config) -> Problem:
    env, cap = environment(config.env, config.plugins), config.max_episode_steps
    predicts = issubclass(agent_class(config), Prediction)
    task = prediction_problem(env, config.agent, cap) if predicts else None
    return Problem(env, features(config.features, env, config.plugins), config.budget, cap, task)


def agent(configs: Sequence[Config], shared: Problem, clock: Clock, observation: Array) -> Agent:
    """One agent for lanes whose configurations have the same `structure`."""
    part, settings = agent_class(configs[0]), dict(configs[0].agent)
    for key, declared in part.parameters().items():
        if declared.per_lane and settings[key] is not None:
            settings[key] = np.array([config.agent[key] for config in configs], float)
    return part(shared, clock, observation, **settings)


def structure(config: Config) -> str:
    """Configurations can share a batch if these are equal.

    They may differ in their seeds and per-lane numbers. But 0, or a gamma of 1, switches a
    mechanism off, and which code a lane runs must not depend on its neighbours, so those are kept
    apart. In prediction, gamma also decides the true values.
    """
    part, settings = agent_class(config), dict(config.agent)
    for key, declared in part.parameters().items():
        shared = key == "gamma" and (settings[key] == 1 or issubclass(part, Prediction))
        if declared.per_lane and settings[key] and not shared:
            settings[key] = "any"
    return fingerprint(config.settings | {"agent": settings, "seed": None})
