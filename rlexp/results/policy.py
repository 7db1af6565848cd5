"""A learned policy, and the file in which it leaves its results: arrays and JSON, with no code."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rlexp import __version__
from rlexp.agents.base import Agent
from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array
from rlexp.core.budget import Count
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Settings
from rlexp.envs import outline
from rlexp.envs.base import Environment
from rlexp.envs.gymnasium.task import GymnasiumTask
from rlexp.registry import build
from rlexp.registry.catalogue import Kind, catalogue
from rlexp.registry.config import Config
from rlexp.results.folder import reporting_disk_errors
from rlexp.results.from_record import with_defaults

FORMAT = 1
DESCRIPTION, TABLE = "rlexp_policy", "action_table"
PARTS: tuple[Kind, ...] = ("features", "agent")
STATES_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """A function from an environment's observation to its action, or from many to an array."""

    env: Environment
    greedy: Callable[[Array], Array]
    arrays: Mapping[str, Array]

    def __call__(self, observation: Any) -> Any:
        actions = self.actions(observation)
        return actions if actions.ndim else actions.item()

    def actions(self, states: Any) -> Array:
        observation, shape = self.env.observations(states, self.arrays)
        actions = self.env.own_form(self.greedy(observation))
        return actions.reshape((*shape, *actions.shape[1:]))


def policy_bytes(
    config: Config, run: int, learned: Mapping[str, Array], with_wrappers: bool
) -> bytes:
    """On a discrete task the policy is a table. On any other, the agent is built again."""
    agent = build.learned_agent(config, run, learned)
    env = agent.problem.env
    agent.greedy(env.space.placeholder(1))  # this raises if it has no policy
    arrays = _table(agent) if env.space.grid else _own_arrays(config, agent)
    if isinstance(env, GymnasiumTask):
        from rlexp.envs.gymnasium.outline import conversions

        own, statistics = conversions(env, learned, with_wrappers)
    else:
        own, statistics = outline.own_actions(env), {}
    described = {
        "format": FORMAT,
        "rlexp": __version__,
        "config": config.name,
        "run": int(run),
        "env": outline.describe(env) | own,
        "budget": str(config.budget),
        **{key: config.settings[key] for key in (*PARTS, "seed", "max_episode_steps")},
    }
    packed = io.BytesIO()
    named: dict[str, Any] = arrays | statistics | {DESCRIPTION: json.dumps(described).encode()}
    np.savez_compressed(packed, **named)
    return packed.getvalue()


def read_policy(path: Path) -> Policy:
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
        described = json.loads(arrays.pop(DESCRIPTION).item())
        if described["format"] > FORMAT:
            raise InputError(f"it is from rlexp {described['rlexp']}; upgrade rlexp")
        env = _outline(described["env"])
        if TABLE in arrays:
            return Policy(env, partial(_looked_up, arrays[TABLE]), arrays)
        return Policy(env, _rebuilt(described, env, arrays).greedy, arrays)
    except Exception as error:  # any file may be given, and damage may show in any way
        raise InputError(f"{path} is not a policy that can be loaded ({describe(error)})") from None


def write_policy(path: Path, content: bytes) -> None:
    """It replaces an earlier policy, and no other file."""
    if path.exists():
        try:
            read_policy(path)
        except InputError:
            raise InputError(f"{path} exists and is not a policy; choose another file") from None
    with reporting_disk_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _table(agent: Agent) -> dict[str, Array]:
    states = np.arange(agent.problem.env.space.states)[None]
    some = np.split(states, range(STATES_AT_ONCE, states.size, STATES_AT_ONCE), 1)
    return {TABLE: np.concatenate([*map(agent.greedy, some)], -1)}


def _looked_up(table: Array, observation: Array) -> Array:
    return table[..., observation[0]]


def _own_arrays(config: Config, agent: Agent) -> dict[str, Array]:
    for kind in PARTS:
        if (name := config.settings[kind]["name"]) not in catalogue()[kind]:
            raise InputError(
                f"the file holds no code, and on continuous states the policy needs that of your "
                f"{kind} {name}; use `results.policy` instead"
            )
    return {name: array[0] for name, array in agent.arrays(np.arange(1)).items()}


def _outline(described: Settings) -> Environment:
    if "gymnasium" not in described:
        return outline.Outline(described)
    from rlexp.envs.gymnasium.outline import GymnasiumOutline

    return GymnasiumOutline(described)


def _rebuilt(described: Settings, env: Environment, arrays: Mapping[str, Array]) -> Agent:
    features, agent = (with_defaults(catalogue()[kind], described[kind]) for kind in PARTS)
    budget, time_limit = Count.parse(described["budget"]), described["max_episode_steps"]
    config = Config({}, features, agent, budget, described["seed"], time_limit)
    problem = Problem(env, build.features(features, env, config.plugins), budget, time_limit)
    return build.learned_agent(config, described["run"], arrays, problem)
