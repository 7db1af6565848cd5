"""What an agent can observe, and what it can do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Space:
    """Named dimensions with bounds [N, 2].

    A discrete space is observed as a state's number [1, L]. Its states lie on a `grid`, and each
    is the unit cell around its coordinates, so that tiles and bases apply to it too.
    """

    names: tuple[str, ...]
    bounds: Floats
    grid: tuple[int, ...] = ()
    walled: bool = False  # whether the dynamics keep every observation within the bounds
    whole: bool = False  # whether a box's points are all whole numbers
    declared: bool = False  # whether the bounds are only what outside code says, and need checking
    angles: tuple[int, ...] = ()  # the dimensions whose two bounds are the same point

    @classmethod
    def box(
        cls, bounds: Mapping[str, Sequence[float]], walled: bool = False, angles: Sequence[int] = ()
    ) -> Self:
        edges = np.array(list(bounds.values()), float)
        return cls(tuple(bounds), edges, walled=walled, angles=tuple(angles))

    @classmethod
    def discrete(cls, sizes: Mapping[str, int]) -> Self:
        bounds = np.array([(-0.5, size - 0.5) for size in sizes.values()])
        return cls(tuple(sizes), bounds, tuple(sizes.values()))

    @property
    def dimensions(self) -> int:
        return len(self.names)

    @property
    def states(self) -> int:
        """How many states a discrete space has; 0 if the space is continuous."""
        return math.prod(self.grid) if self.grid else 0

    def placeholder(self, lanes: int) -> Array:
        """Valid observations [N, L], for arrays that are filled in later."""
        if self.grid:
            return np.zeros((1, lanes), np.intp)
        return np.zeros((self.dimensions, lanes)).clip(*self.bounds.T[..., None])

    def clipped(self, points: Floats) -> Floats:
        """The nearest points [N, L] within the bounds. NaN lands on the lower one."""
        inside: Floats = np.fmin(np.fmax(points, self.bounds[:, :1]), self.bounds[:, 1:])
        return inside

    def wrapped(self, points: Floats, angles: Sequence[int]) -> Floats:
        """With whole turns taken off these dimensions of points [N, L]."""
        points = points.copy()
        for i in angles:
            low, high = self.bounds[i]
            points[i] -= (high - low) * np.floor((points[i] - low) / (high - low))
        return points

    def coordinates(self, observation: Array) -> Floats:
        """Where observations lie [N, L]."""
        if self.grid:
            return np.array(np.unravel_index(observation[0], self.grid), float)
        return observation

    def state_at(self, coordinates: Floats) -> Array:
        """The numbers [L] of the states at these coordinates."""
        return np.asarray(np.ravel_multi_index(tuple(coordinates.astype(np.intp)), self.grid))

    def observations(self, states: ArrayLike) -> tuple[Array, tuple[int, ...]]:
        """A user's array of states as observations [N, L], and the shape that it was in."""
        try:
            given = np.asarray(states, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"states are numbers, or rows of numbers ({error})") from None
        if np.isnan(given).any():  # tiles would take it for some state, unnoticed
            raise InputError("a state is NaN")
        is_row = given.ndim > 1 or isinstance(states, tuple)  # a flat list holds states' numbers
        if len(self.grid) > 1 and is_row and given.shape[-1] == self.dimensions:
            if not ((given % 1 == 0) & (given >= 0) & (given < self.grid)).all():
                raise InputError(f"coordinates are whole numbers from 0, and below {self.grid}")
            return self.state_at(given.reshape(-1, self.dimensions).T)[None], given.shape[:-1]
        if self.grid:
            if not np.isin(given, np.arange(self.states)).all():
                raise InputError(f"states are whole numbers from 0 to {self.states - 1}")
            return given.astype(np.intp).reshape(1, -1), given.shape
        if given.shape[-1:] != (self.dimensions,):
            raise InputError(f"a state has {self.dimensions} numbers: {', '.join(self.names)}")
        points = self.wrapped(given.reshape(-1, self.dimensions).T, self.angles)
        return points.clip(*self.bounds.T[..., None]) if self.walled else points, given.shape[:-1]
