"""From Gymnasium's observations to rlexp's arrays."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.spaces import Space

UNBOUNDED = 1e30  # many environments write "no bound" as the largest float32


def observations(space: Any) -> tuple[Space, Callable[[list[Any]], Any]]:
    """Our space, and the function from a list of Gymnasium's observations to ours [N, L]."""
    from gymnasium import spaces

    members: Any = space.spaces if isinstance(space, spaces.Tuple) else [space]
    if isinstance(space, spaces.Box):
        bounds = np.array([space.low.ravel(), space.high.ravel()], float).T
        bounds = np.where(abs(bounds) < UNBOUNDED, bounds, np.copysign(np.inf, bounds))
        box = Space(tuple(f"dimension {i}" for i in range(len(bounds))), bounds)
        return box, _points

    if isinstance(space, spaces.MultiDiscrete):
        sizes, first = space.nvec.ravel().tolist(), space.start.ravel()
    elif all(isinstance(member, spaces.Discrete) for member in members):
        sizes, first = [int(m.n) for m in members], np.array([m.start for m in members])
    else:
        raise InputError(f"rlexp takes Box, Discrete and tuples of Discrete, not {space}")
    names = [f"dimension {i}" for i in range(len(sizes))] if len(sizes) > 1 else ["state"]
    grid = Space.discrete(dict(zip(names, sizes, strict=True)))
    if grid.states > limits.STATES:
        raise InputError(f"it has {grid.states:,} states; the limit is {limits.STATES:,}")
    return grid, lambda seen: grid.state_at((np.reshape(seen, (len(seen), -1)) - first).T)[None]


def _points(seen: list[Any]) -> Floats:
    points = np.array(seen).reshape(len(seen), -1).T.astype(float, "C")
    if math.isnan(np.vdot(points, points)):  # tiles would take it for some state, unnoticed
        raise ValueError("an observation is NaN")
    return points
