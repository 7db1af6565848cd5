"""Checks of a plugin's environment or features, made before any run.

NumPy would broadcast many a wrong shape, and an index out of range lands in another lane's
weights, so these faults would otherwise give wrong numbers instead of errors.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlexp.agents.distributions import Frame
from rlexp.core.arrays import Array
from rlexp.core.errors import InputError
from rlexp.core.randomness import fixed_uniform
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment
from rlexp.features.base import Features

LANES, STEPS = 13, 20  # a count of lanes that no other axis is likely to have
SOME = np.array([11, 2, 7])


def check_environment(env: Environment) -> None:
    if not isinstance(getattr(env, "space", None), Space):
        raise InputError(f"{env.name} needs a `space`, from Space.box or Space.discrete")
    names = getattr(env, "actions", None)
    if not isinstance(names, tuple | list) or bool(names) != bool(env.action_space.grid):
        raise InputError(
            f"{env.name} needs `actions`, a tuple of their names; or, if they are continuous, an "
            "empty tuple and an `action_space` from Space.box"
        )
    u = fixed_uniform("check", env.start_draws, LANES)
    (state,) = _lane_by_lane(f"{env.name}.start", lambda u: [env.start(u)], u)
    _check_state(f"{env.name}.start", env.space, state)
    for step in range(STEPS):
        u = fixed_uniform(f"check {step}", env.step_draws, LANES)
        action, method = _some_actions(env.action_space, step), f"{env.name}.step"
        following, reward, ends = _lane_by_lane(method, env.step, state, action, u)
        _check_state(method, env.space, following)
        _expect(method, "rewards", np.asarray(reward), (LANES,)[: np.ndim(reward)], "iuf")
        _expect(method, "terminations", ends, (LANES,), "b")
        if ends.any() and not env.episodic:
            raise InputError(f"{method} ends episodes, but `episodic` is False")
        state = np.where(ends, state, following)


def check_features(features: Features) -> None:
    method, space = f"{features.name}.encode", features.space
    states = features.spread()
    points = space.coordinates(states[:, np.linspace(0, states.shape[1] - 1, LANES, dtype=int)])
    if not space.grid:
        points[:, :2] = features.box
        points = np.nan_to_num(points, posinf=1.0, neginf=-1.0)
    if features.binary:
        indices = features.encode(points)
        _expect(method, "indices", indices, (features.entries, LANES), "i")
        if indices.min() < 0 or indices.max() >= features.size:
            raise InputError(f"{method} must give indices from 0 to {features.size - 1}")
        _lane_by_lane(method, lambda points: [features.encode(points)], points)
    else:
        _expect(method, "features", features.encode(points), (LANES, features.size), "f")
        _lane_by_lane(method, lambda points: [features.encode(points).T], points)


def _some_actions(actions: Space, step: int) -> Array:
    u = fixed_uniform(f"actions {step}", actions.dimensions, LANES)
    if actions.grid:
        return np.array(u[0] * actions.states, np.intp)
    frame = Frame.of(actions)
    return actions.clipped(frame.middle + frame.half * (2 * u - 1))


def _check_state(method: str, space: Space, state: Array) -> None:
    if space.grid:
        _expect(method, "states' numbers", state, (1, LANES), "i")
        if state.min() < 0 or state.max() >= space.states:
            raise InputError(f"{method} must give states from 0 to {space.states - 1}")
    else:
        _expect(method, "states", state, (space.dimensions, LANES), "f")


def _expect(method: str, what: str, array: Any, shape: tuple[int, ...], kinds: str) -> None:
    if not isinstance(array, np.ndarray) or array.shape != shape or array.dtype.kind not in kinds:
        kind = {"b": "bool", "i": "int"}.get(kinds, "float")
        found = f"{getattr(array, 'dtype', type(array).__name__)} {np.shape(array)}"
        raise InputError(
            f"for {LANES} lanes, {method} must give {what} as {kind} {shape}, not {found}"
        )
    if not np.isfinite(array).all():
        raise InputError(f"{method} gave {what} that are not finite")


def _lane_by_lane(method: str, function: Callable[..., Any], *arguments: Array) -> Any:
    """The function's results, once they are seen to depend on each lane's own arguments alone."""
    copies = [argument.copy() for argument in arguments]
    results = function(*copies)
    if not all(map(np.array_equal, copies, arguments)):
        raise InputError(f"{method} changes its arguments; work on a copy")
    of_some = function(*(argument.take(SOME, -1) for argument in arguments))
    for whole, part in zip(results, of_some, strict=True):
        has_lanes = np.shape(whole)[-1:] == (LANES,)  # other shapes are reported by the caller
        if has_lanes and not np.array_equal(np.take(whole, SOME, -1), part, equal_nan=True):
            raise InputError(
                f"{method} gives a lane other results among other lanes. Look for a sum over "
                "lanes, `@` with lanes on one side, or random numbers that were not passed in"
            )
    return results
