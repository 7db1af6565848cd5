"""From Gymnasium's observations to rlexp's arrays."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from rlexp.core import limits
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.core.spaces import Space

UNBOUNDED = 1e30  # many environments write "no bound" as the largest float32


def stacked(values: Sequence[Any], *shape: int) -> Array:
    """One value from each lane, as [L, *shape]. A number may come as an array of one."""
    try:
        return np.array(values).reshape(len(values), *shape)
    except ValueError:
        return np.array([np.reshape(value, shape) for value in values])


@dataclass(frozen=True)
class Member:
    """A part of an observation that is neither a Dict nor a Tuple."""

    path: tuple[str | int, ...]  # the keys that lead to it
    shape: tuple[int, ...]
    sizes: tuple[int, ...] = ()  # of each entry of a Discrete or MultiDiscrete
    starts: tuple[int, ...] = ()
    odd_space: Any = None  # such as Text, which only Gymnasium can flatten

    def within(self, seen: Sequence[Any]) -> Sequence[Any]:
        """This part of each observation."""
        for key in self.path:
            seen = [observation[key] for observation in seen]
        if self.odd_space is None:
            return seen
        return [spaces.flatten(self.odd_space, value) for value in seen]

    def rows(self, seen: Sequence[Any]) -> Array:
        """Its entries [L, n] in these observations, with discrete ones counted from 0."""
        rows = stacked(self.within(seen), math.prod(self.shape))
        if not self.sizes:
            return rows
        if rows.dtype.kind == "f" and (rows % 1).any():
            raise ValueError("a discrete observation is not a whole number")
        rows = rows.astype(np.intp, copy=False)
        return np.subtract(rows, self.starts) if any(self.starts) else rows

    def flattened(self, seen: Sequence[Any]) -> Array:
        rows = self.rows(seen)
        if not self.sizes:
            return rows
        if ((rows < 0) | (rows >= self.sizes)).any():
            raise ValueError("a discrete observation is out of range")
        return np.hstack([rows[:, [i]] == np.arange(size) for i, size in enumerate(self.sizes)])


@dataclass(frozen=True)
class Observations:
    """The conversion, as plain data unless a member has an `odd_space`.

    If all members are discrete and their states are not too many, an observation becomes the
    number of a state on `grid`. Otherwise it becomes what `gymnasium.spaces.flatten` gives.
    """

    members: tuple[Member, ...]

    @classmethod
    def of(cls, space: Any) -> Self:
        return cls(tuple(member for member, _ in _members(space)))

    @cached_property
    def grid(self) -> tuple[int, ...]:
        sizes = tuple(size for member in self.members for size in member.sizes)
        is_discrete = all(member.sizes for member in self.members)
        return sizes if is_discrete and math.prod(sizes) <= limits.STATES else ()

    def __call__(self, seen: Sequence[Any]) -> Array:
        """These observations as [N, L]. Raises `ValueError` if one does not fit its space."""
        if self.grid:
            coordinates = [row for member in self.members for row in member.rows(seen).T]
            return np.asarray(np.ravel_multi_index(coordinates, self.grid))[None]
        parts = [member.flattened(seen) for member in self.members]
        points: Floats = (np.hstack(parts) if len(parts) > 1 else parts[0]).T.astype(float, "C")
        if math.isnan(np.vdot(points, points)):  # tiles would take it for some state, unnoticed
            raise ValueError("an observation is NaN")
        return points

    def gathered(self, states: Any) -> tuple[list[Any], tuple[int, ...]] | None:
        """The observations in nested sequences, and their shape; None if they hold other things."""
        first, shape = states, []
        while not self._is_one(first):
            if not isinstance(first, list | tuple | np.ndarray) or not np.iterable(first):
                return None
            shape.append(len(first))
            first = next(iter(first), None)
        items = [states]
        for _ in shape:
            items = [*chain.from_iterable(items)]
        return items, tuple(shape)

    def _is_one(self, value: Any) -> bool:
        keys = {member.path[0] for member in self.members if member.path}
        try:
            fits = all(
                np.shape(member.within([value])[0]) == member.shape for member in self.members
            )
            return fits and not (0 in keys and len(value) != len(keys))
        except (LookupError, TypeError, ValueError):
            return False


@dataclass(frozen=True, eq=False)
class OwnSpace(Space):
    """A space whose states may also be given as the environment itself has them."""

    convert: Observations = field(kw_only=True)

    def observations(self, states: Any) -> tuple[Array, tuple[int, ...]]:
        found = self.convert.gathered(states)
        if not found or self._is_in_our_terms(states):
            return super().observations(states)
        try:
            return self.convert(found[0]), found[1]
        except (LookupError, TypeError, ValueError) as error:
            starts = [start for member in self.convert.members for start in member.starts]
            if (
                len(self.convert.grid) == 1 and abs(starts[0]) >= self.states
            ):  # its numbers are no states
                return super().observations(states)
            ranges = (
                f"{a} to {a + n - 1}" for a, n in zip(starts, self.convert.grid, strict=False)
            )
            reason = f"its states are whole numbers: {', '.join(ranges)}" if self.grid else error
            raise InputError(f"the environment has no such state; {reason}") from None

    def _is_in_our_terms(self, states: Any) -> bool:
        """A flat list holds states' numbers, and a pair on a map is a row and a column."""
        if len(self.convert.grid) > 1:
            return isinstance(states, list) and all(map(np.isscalar, states))
        is_row = np.ndim(states) > 1 or isinstance(states, tuple) if len(self.grid) > 1 else False
        return is_row and np.shape(states)[-1] == len(self.grid)


def space_for(space: Any) -> OwnSpace:
    convert, members = Observations.of(space), list(_members(space))
    if grid := convert.grid:
        names = _names([(member, len(member.sizes)) for member, _ in members], "state")
        cells = Space.discrete(dict(zip(names, grid, strict=True)))
        return OwnSpace(cells.names, cells.bounds, grid, convert=convert)
    widths = [(member, sum(member.sizes) or math.prod(member.shape)) for member, _ in members]
    if (width := sum(width for _, width in widths)) > limits.STATES:
        raise InputError(f"an observation has {width:,} entries; the limit is {limits.STATES:,}")
    bounds = np.vstack([bounds_of(part) for _, part in members])
    whole = all(np.dtype(spaces.flatten_space(part).dtype).kind in "biu" for _, part in members)
    names = _names(widths, "dimension 0")
    return OwnSpace(tuple(names), bounds, whole=whole, declared=True, convert=convert)


def _members(space: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[Member, Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, part in parts:
            yield from _members(part, (*path, key))
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
        entries = (tuple(np.ravel(values).tolist()) for values in (sizes, space.start))
        yield Member(path, np.shape(sizes), *entries), space
    elif isinstance(space, spaces.Box | spaces.MultiBinary):
        yield Member(path, space.shape), space
    else:
        try:
            width = spaces.flatdim(space)
        except (NotImplementedError, ValueError):
            where = f" under {path[-1]!r}" if path else ""
            raise InputError(
                f"its observations have a {type(space).__name__}{where}, which cannot be made into "
                "a vector; leave it out or convert it with `wrappers`, such as "
                "[{name: FilterObservation, kwargs: {filter_keys: [...]}}]"
            ) from None
        yield Member(path, (width,), odd_space=space), space


def bounds_of(space: Any) -> Floats:
    flat: Any = spaces.flatten_space(space)
    bounds = np.array([flat.low, flat.high], float).T
    return np.where(abs(bounds) < UNBOUNDED, bounds, np.copysign(np.inf, bounds))


def _names(widths: list[tuple[Member, int]], if_alone: str) -> list[str]:
    """A Dict's entries are named by their keys, and others by their places."""
    names: list[str] = []
    for member, width in widths:
        if any(isinstance(key, str) for key in member.path):
            key = ".".join(map(str, member.path))
            names += [f"{key} {i}" for i in range(width)] if width > 1 else [key]
        else:
            names += [f"dimension {len(names) + i}" for i in range(width)]
    return [if_alone] if names == ["dimension 0"] else names
