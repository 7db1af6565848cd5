"""Per-lane state: retiring lanes, and saving and restoring them, written once for every part."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rlexp.core.arrays import Array, Ints
from rlexp.core.errors import RunError


class PerLane:
    """An object whose every array has one entry for each lane, on its first axis.

    Attributes that are `PerLane` themselves are followed. A `cached_property` is derived state:
    it is dropped whenever the lanes change. Tables that lanes share belong in other objects.
    """

    lanes_last: ClassVar[tuple[str, ...]] = ()


def keep_lanes(root: PerLane, lanes: Ints, of: int) -> None:
    """Keep only these lanes, out of `of`, in every array below `root`."""
    kept: dict[int, tuple[Array, Array]] = {}  # two owners of one array must go on sharing it
    for path, owner, name, value in list(_state(root)):
        if isinstance(value, np.ndarray):
            axis = -1 if name in owner.lanes_last else 0
            if value.shape[axis] != of:
                raise RunError(f"{path} has shape {value.shape}, but needs one row for each lane")
            if id(value) not in kept:
                kept[id(value)] = value, value.take(lanes, axis)
            setattr(owner, name, kept[id(value)][1])
    drop_derived(root)


def save_lanes(root: PerLane) -> dict[str, Array]:
    return {path: np.asarray(value) for path, _, _, value in _state(root)}


def restore_lanes(root: PerLane, saved: Mapping[str, Array]) -> None:
    """Undo `save_lanes` on an object that was built in the same way."""
    restored: dict[int, Array] = {}
    for path, owner, name, value in list(_state(root)):
        if isinstance(value, np.ndarray):
            setattr(owner, name, restored.setdefault(id(value), saved[path]))
        else:
            setattr(owner, name, saved[path].item())
    drop_derived(root)


def _owners(owner: PerLane, path: str, seen: set[int]) -> Iterator[tuple[str, PerLane]]:
    if id(owner) not in seen:
        seen.add(id(owner))
        yield path, owner
        for name, value in list(vars(owner).items()):
            if isinstance(value, PerLane) and not _is_derived(owner, name):
                yield from _owners(value, f"{path}{name}.", seen)


def _state(root: PerLane) -> Iterator[tuple[str, PerLane, str, Any]]:
    """Every per-lane array, and every plain number, such as a count of ticks."""
    for path, owner in _owners(root, "", set()):
        for name, value in vars(owner).items():
            is_array = isinstance(value, np.ndarray) and value.ndim
            if (is_array or isinstance(value, int | float)) and not _is_derived(owner, name):
                yield path + name, owner, name, value


def _is_derived(owner: PerLane, name: str) -> bool:
    return isinstance(getattr(type(owner), name, None), cached_property)


def drop_derived(root: PerLane) -> None:
    for _, owner in _owners(root, "", set()):
        for name in [name for name in vars(owner) if _is_derived(owner, name)]:
            delattr(owner, name)
