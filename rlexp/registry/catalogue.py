"""Every part that a spec can name. Built-in parts register exactly as a plugin's do."""

from functools import lru_cache
from types import ModuleType
from typing import Any, Literal

from rlexp.agents import control, deep, off_policy, policy_gradient, prediction
from rlexp.agents.base import Agent
from rlexp.agents.batch import fitted, lspi, sbeed
from rlexp.approximators import optimizers
from rlexp.core.errors import InputError
from rlexp.core.parts import REGISTERED, Part
from rlexp.data import source
from rlexp.envs import (
    acrobot,
    car_on_hill,
    cart_pole,
    chain_walk,
    chains,
    cliff_walking,
    continuing,
    logged,
    mountain_car,
    pendulum,
    puddle_world,
    short_corridor,
    user_mdp,
)
from rlexp.envs.base import Environment
from rlexp.envs.gymnasium import task as gymnasium_task
from rlexp.features import averagers, bases, groups, matrix, network, random_binary, tiles
from rlexp.features.base import Features
from rlexp.registry.definitions import Definition
from rlexp.registry.plugins import NO_PLUGINS, Plugins

Kind = Literal["env", "features", "agent", "optimizer", "data"]
Catalogue = dict[Kind, dict[str, Any]]

KINDS: dict[Kind, type[Part]] = {
    "env": Environment,
    "features": Features,
    "agent": Agent,
    "optimizer": optimizers.Optimizer,
    "data": source.Data,
}
BUILT_IN = (
    *(mountain_car, cart_pole, acrobot, pendulum, puddle_world),
    *(chains, cliff_walking, short_corridor, continuing, user_mdp, gymnasium_task),
    *(tiles, groups, bases, network, matrix, random_binary),
    *(control, deep, policy_gradient, prediction, off_policy, optimizers),
    *(car_on_hill, chain_walk, logged, averagers, fitted, lspi, sbeed, source),
)


def catalogue(plugins: Plugins = NO_PLUGINS) -> Catalogue:
    """The classes of parts, by kind and name."""
    modules = plugins.loaded.modules if plugins.listed else ()
    return _registered(modules, plugins.definitions)


def defined_here() -> tuple[Definition, ...]:
    """The parts that a script or notebook has registered: of each name, the latest."""
    own = {(kind_of(p), p.name): p for p in REGISTERED if not p.__module__.startswith("rlexp.")}
    for (kind, name), part in own.items():
        if name in catalogue()[kind]:
            REGISTERED[:] = [other for other in REGISTERED if other.name != name]
            raise InputError(f"the {kind} {name!r} is built in; give {part.__name__} another name")
    return tuple(Definition(kind, name, part) for (kind, name), part in own.items())


@lru_cache(maxsize=256)
def _registered(modules: tuple[ModuleType, ...], definitions: tuple[Definition, ...]) -> Catalogue:
    parts: Catalogue = {kind: {} for kind in KINDS}
    for module in (*BUILT_IN, *modules):
        for part in vars(module).values():
            if isinstance(part, type) and issubclass(part, Part) and "name" in vars(part):
                kind = kind_of(part)
                if parts[kind].setdefault(part.name, part) is not part:
                    raise InputError(f"two parts are registered as the {kind} {part.name!r}")
    for defined in definitions:  # a plugin that the script has imported too is the plugin
        if defined.kind in KINDS:
            parts[kind_of(defined.value)].setdefault(defined.name, defined.value)
    return parts


def kind_of(part: type[Part]) -> Kind:
    for kind, base in KINDS.items():
        if issubclass(part, base):
            return kind
    raise InputError(f"{part.name} is not an agent, an environment, an optimizer or features")
