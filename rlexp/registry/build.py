"""Building the parts of a configuration. Those that are slow to build are shared and kept."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from rlexp.agents.base import Agent
from rlexp.agents.problem import Problem
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Array
from rlexp.core.clock import Clock
from rlexp.core.parts import Part, Settings
from rlexp.core.randomness import run_keys
from rlexp.envs.base import Environment
from rlexp.envs.policies import fixed_policy
from rlexp.exact.prediction import PredictionProblem
from rlexp.features.base import Features
from rlexp.registry.catalogue import catalogue
from rlexp.registry.checks import check_environment, check_features
from rlexp.registry.config import PLAIN_SGD, Config, fingerprint
from rlexp.registry.plugins import NO_PLUGINS, Plugins

T = TypeVar("T")


@lru_cache(maxsize=24)
def _shelf(key: tuple[Any, ...]) -> list[Any]:
    return []


def _kept(key: tuple[Any, ...], build: Callable[[], T], plugins: Plugins = NO_PLUGINS) -> T:
    shelf = _shelf(key)
    if not shelf:
        with plugins.active():
            shelf.append(build())
    built: T = shelf[0]
    return built


def environment(settings: Settings, plugins: Plugins) -> Environment:
    part: type[Environment] = catalogue(plugins)["env"][settings["name"]]

    def build() -> Environment:
        env = part(**settings)
        env.activate = plugins.active
        if part.name not in catalogue()["env"]:
            check_environment(env)
        return env

    return _kept((part, fingerprint(settings), plugins.folder and plugins.loaded), build, plugins)


def features(settings: Settings, env: Environment, plugins: Plugins) -> Features:
    part: type[Features] = catalogue(plugins)["features"][settings["name"]]

    def build() -> Features:
        made = part(env.space, **settings)
        if part.name not in catalogue()["features"]:
            check_features(made)
        return made

    return _kept((part, fingerprint(settings), env), build, plugins)


def agent_class(config: Config) -> type[Agent]:
    part: type[Agent] = catalogue(config.plugins)["agent"][config.agent["name"]]
    return (config.data and part.from_data) or part


def optimizer_class(config: Config) -> type[Optimizer]:
    part: type[Optimizer] = catalogue(config.plugins)["optimizer"][_optimizer(config)["name"]]
    return part


def _optimizer(config: Config) -> Settings:
    return config.optimizer or PLAIN_SGD


def prediction_problem(
    env: Environment, agent: Settings, time_limit: int | None
) -> PredictionProblem:
    def build() -> PredictionProblem:
        policy = behavior = fixed_policy(env, agent["policy"])
        if agent["behavior"] != agent["policy"]:
            behavior = fixed_policy(env, agent["behavior"], "behavior")
        action_values = agent.get("learns") == "action_values"
        return PredictionProblem(
            env, policy, behavior, agent.get("gamma"), time_limit, action_values
        )

    question = [agent.get(key) for key in ("policy", "behavior", "gamma", "learns")]
    return _kept((env, fingerprint(question), time_limit), build)


def problem(config: Config) -> Problem:
    env, time_limit = environment(config.env, config.plugins), config.max_episode_steps
    part = agent_class(config)
    predicts = part.predicts and not part.learns_from_data
    task = prediction_problem(env, config.agent, time_limit) if predicts else None
    return Problem(
        env, features(config.features, env, config.plugins), config.budget, time_limit, task
    )


def agent(configs: Sequence[Config], shared: Problem, clock: Clock) -> Agent:
    """One agent for lanes whose configurations have the same `structure`."""
    part, optimizer = agent_class(configs[0]), optimizer_class(configs[0])
    make_optimizer = partial(optimizer, **_by_lane(optimizer, [*map(_optimizer, configs)]))
    return part(shared, clock, make_optimizer, **_by_lane(part, [c.agent for c in configs]))


def learned_agent(
    config: Config, run: int, arrays: Mapping[str, Array], given: Problem | None = None
) -> Agent:
    """An agent with one run's arrays, which answers for any number of observations."""
    with config.plugins.active():
        learned = agent([config], given or problem(config), Clock(run_keys(config.seed, run)))
    learned.load({name: array[None] for name, array in arrays.items()})
    return learned


def _by_lane(part: type[Part], lanes: Sequence[Settings]) -> Settings:
    settings = dict(lanes[0])
    for key, declared in part.parameters().items():
        if declared.per_lane and settings[key] is not None:
            settings[key] = np.array([lane[key] for lane in lanes], float)
    return settings


def structure(config: Config) -> str:
    """Configurations can share a batch if these are equal.

    They may differ in their seeds and per-lane numbers. But 0, or a gamma of 1, switches a
    mechanism off, and which code a lane runs must not depend on its neighbours, so those are kept
    apart. In prediction, gamma also decides the true values.
    """
    part, gamma = agent_class(config), config.agent.get("gamma")
    parts = {
        "agent": _shared(part, config.agent),
        "optimizer": _shared(optimizer_class(config), _optimizer(config)),
    }
    if gamma == 1 or part.predicts:
        parts["agent"]["gamma"] = gamma
    return fingerprint(config.settings | parts | {"seed": None})


def _shared(part: type[Part], settings: Settings) -> Settings:
    per_lane = (key for key, declared in part.parameters().items() if declared.per_lane)
    return settings | {key: "any" for key in per_lane if settings[key]}
