"""Per-lane state: retiring lanes, and saving and restoring them, written once for every part."""

import copy
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from rlexp.core.arrays import Array, Ints
from rlexp.core.errors import RunError

Change = Callable[[str, Any, int], Any]  # from a path, a value and its axis of lanes to a new value


class PerLane:
    """An object whose every array has one entry for each lane, on its first axis.

    Attributes that are `PerLane` themselves are followed, and so are dicts and lists. A
    `cached_property` is derived state, and is dropped whenever the lanes change. Tables that
    lanes share belong in tuples or other objects.
    """

    lanes_last: ClassVar[tuple[str, ...]] = ()


Root = TypeVar("Root", bound=PerLane)


def keep_lanes(root: PerLane, lanes: Ints, of: int) -> None:
    """Keep only these lanes, out of `of`, in every array below `root`."""

    def kept(path: str, array: Array, axis: int) -> Array:
        if array.shape[axis] != of:
            raise RunError(f"{path} has shape {array.shape}, but needs one row for each lane")
        return array.take(lanes, axis)

    _Walk(_of_arrays(kept))(root)


def view_lanes(root: Root, lanes: slice) -> Root:
    """A copy of `root` for some of its lanes, whose arrays share their memory with the original."""
    sliced = _of_arrays(lambda _, array, axis: array[..., lanes] if axis else array[lanes])
    view: Root = _Walk(sliced, copies=True)(root)
    return view


def save_lanes(root: PerLane) -> dict[str, Array]:
    """Every per-lane array, and every plain number, such as a count of ticks."""
    saved: dict[str, Array] = {}

    def note(path: str, value: Any, axis: int) -> Any:
        saved[path] = np.asarray(value)
        return value

    _Walk(note, keeps_derived=True)(root)
    return saved


def restore_lanes(root: PerLane, saved: Mapping[str, Array]) -> None:
    """Undo `save_lanes` on an object that was built in the same way."""
    _Walk(_of_arrays(lambda path, *_: saved[path], lambda path, *_: saved[path].item()))(root)


def drop_derived(root: PerLane) -> None:
    _Walk(_unchanged)(root)


def _unchanged(path: str, value: Any, axis: int) -> Any:
    return value


def _of_arrays(change: Change, of_numbers: Change = _unchanged) -> Change:
    """Changes each array once, since two owners of one array must go on sharing it."""
    changed: dict[int, tuple[Array, Array]] = {}

    def once(path: str, value: Any, axis: int) -> Any:
        if not isinstance(value, np.ndarray):
            return of_numbers(path, value, axis)
        if id(value) not in changed:
            changed[id(value)] = value, change(path, value, axis)
        return changed[id(value)][1]

    return once


class _Walk:
    """Replaces every per-lane array and plain number below an object by what `change` gives."""

    def __init__(self, change: Change, copies: bool = False, keeps_derived: bool = False) -> None:
        self.change, self.copies, self.keeps_derived = change, copies, keeps_derived
        self.seen: dict[int, Any] = {}

    def __call__(self, value: Any, path: str = "", axis: int = 0) -> Any:
        if isinstance(value, int | float) or (isinstance(value, np.ndarray) and value.ndim):
            return self.change(path.lstrip("."), value, axis)
        is_list = isinstance(value, list) and _holds_state(value)
        if not (is_list or isinstance(value, PerLane | dict)):
            return value
        if id(value) not in self.seen:
            self.seen[id(value)] = owner = copy.copy(value) if self.copies else value
            if isinstance(owner, PerLane):
                self._attributes(owner, path)
            else:
                for key in range(len(owner)) if is_list else list(owner):
                    owner[key] = self(owner[key], f"{path}.{key}", axis)
        return self.seen[id(value)]

    def _attributes(self, owner: PerLane, path: str) -> None:
        for name, value in list(vars(owner).items()):
            if not isinstance(getattr(type(owner), name, None), cached_property):
                setattr(owner, name, self(value, f"{path}.{name}", -(name in owner.lanes_last)))
            elif not self.keeps_derived:
                delattr(owner, name)


def _holds_state(items: list[Any]) -> bool:
    """A list of numbers is a setting, and may be long."""
    return bool(items) and isinstance(items[0], np.ndarray | PerLane | dict)
