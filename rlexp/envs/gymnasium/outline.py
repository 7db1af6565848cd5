"""A Gymnasium task's conversions of observations and actions, without the environment."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import NormalizeObservation

from rlexp.core.arrays import Array
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.envs.gymnasium.actions import actions_for
from rlexp.envs.gymnasium.making import layers
from rlexp.envs.gymnasium.normalization import MEAN, VARIANCE, normalization_of
from rlexp.envs.gymnasium.observations import space_for
from rlexp.envs.gymnasium.task import GymnasiumTask
from rlexp.envs.outline import Outline

# The attributes of each kind of space that are also the keywords that make it.
KEYWORDS = {
    "Box": ("low", "high"),
    "Discrete": ("n", "start"),
    "MultiDiscrete": ("nvec", "start"),
    "MultiBinary": ("n",),
}


class GymnasiumOutline(Outline, GymnasiumTask):
    own_form = GymnasiumTask.own_form
    mdp = scored_states = None

    def __init__(self, described: Settings) -> None:
        super().__init__(described)
        own = described["gymnasium"]
        env: Any = gymnasium.Env()
        env.observation_space, env.action_space = map(_space, own["spaces"])
        self.space = replace(space_for(env.observation_space), **vars(self.space))
        self.own_actions = actions_for(env.action_space, own["action_bins"])
        if own["epsilon"] is not None:
            env = NormalizeObservation(env, own["epsilon"])
        self.normalization = normalization_of(env)


def conversions(
    task: GymnasiumTask, learned: Mapping[str, Array], with_wrappers: bool
) -> tuple[Settings, dict[str, Array]]:
    """What `GymnasiumOutline` needs besides an outline, and those of the run's arrays."""
    instances, normalization = task.survey.instances, task.normalization
    with task.activate(), instances.in_use() as stack:
        env = instances.make(stack, 0, task.time_limit)
    added = list(pairwise(layers(env)))[: len(task.wrappers or ())]
    converters = [type(outer).__name__ for outer, inner in added if _converts(outer, inner)]
    if converters and not with_wrappers:
        raise InputError(
            f"the file cannot hold what {' and '.join(converters)} does to observations or "
            "actions. Add --with-wrappers for a policy that is used behind the same wrappers, "
            "without any NormalizeObservation"
        )
    if normalization:  # this raises if the statistics are of no use
        normalization.apply(task.space.placeholder(1), learned)
    described = {
        "spaces": [_described(env.observation_space), _described(env.action_space)],
        "action_bins": task.action_bins,
        "epsilon": normalization and float(normalization.epsilon),
    }
    return {"gymnasium": described}, {
        name: learned[name] for name in (MEAN, VARIANCE) if normalization
    }


def _converts(wrapper: Any, inner: Any) -> bool:
    return not isinstance(wrapper, NormalizeObservation) and (
        isinstance(wrapper, gymnasium.ObservationWrapper | gymnasium.ActionWrapper)
        or wrapper.observation_space != inner.observation_space
        or wrapper.action_space != inner.action_space
    )


def _described(space: Any) -> Settings:
    if isinstance(space, spaces.Dict):  # as pairs, since keys need not be text
        return {"kind": "Dict", "parts": [[key, _described(part)] for key, part in space.items()]}
    if isinstance(space, spaces.Tuple):
        return {"kind": "Tuple", "parts": [*map(_described, space)]}
    for kind, keywords in KEYWORDS.items():
        if isinstance(space, getattr(spaces, kind)):
            values = {key: np.asarray(getattr(space, key)).tolist() for key in keywords}
            return {"kind": kind, "dtype": str(space.dtype), **values}
    raise InputError(f"the file cannot describe a {type(space).__name__} space")


def _space(described: Settings) -> Any:
    kind = described["kind"]
    if kind == "Dict":
        return spaces.Dict([(key, _space(part)) for key, part in described["parts"]])
    if kind == "Tuple":
        return spaces.Tuple(map(_space, described["parts"]))
    if kind in ("Discrete", "MultiBinary"):
        return getattr(spaces, kind)(**{key: described[key] for key in KEYWORDS[kind]})
    arrays = {key: np.array(described[key], described["dtype"]) for key in KEYWORDS[kind]}
    return getattr(spaces, kind)(**arrays, dtype=described["dtype"])
