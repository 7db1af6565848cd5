"""From rlexp's actions to Gymnasium's."""

import math
from copy import deepcopy
from itertools import product
from typing import Any

import numpy as np
from gymnasium import spaces

from rlexp.core import limits
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.core.spaces import Space
from rlexp.envs.gymnasium.observations import bounds_of


class ListedActions:
    """Every action of a space, numbered with the last entry varying fastest."""

    def __init__(self, space: Any, bins: int | None) -> None:
        if bins and not _has_a_box(space):
            raise InputError("the actions are discrete already; remove this key", "action_bins")
        listed = _listed(space, bins)
        is_nested = isinstance(listed[0], tuple | dict)
        self.table = np.fromiter(listed, object) if is_nested else np.array(listed)
        self.names = tuple(str(plain(action)) for action in listed)
        self.space = Space.discrete({"action": len(listed)})
        self.are_numbers = isinstance(listed[0], int)

    def at(self, u: Floats) -> Array:
        """The actions that uniform numbers [L] draw."""
        return (u * len(self.table)).astype(np.intp)

    def own(self, action: Array) -> Array:
        """These actions as the environment has them. Each is a copy, which it may change."""
        chosen: Array = self.table[action]
        return deepcopy(chosen) if self.table.dtype == object else chosen

    def each(self, action: Array) -> Any:
        """One for each lane. A Discrete's are Python's integers, which environments use fastest."""
        return self.table[action].tolist() if self.are_numbers else self.own(action)


class BoxActions:
    """Points [M, L], which are clipped to the Box."""

    names = ()

    def __init__(self, box: Any) -> None:
        bounds, self.shape, self.dtype = bounds_of(box), box.shape, box.dtype
        self.space = Space(tuple(f"action {i}" for i in range(len(bounds))), bounds)

    def at(self, u: Floats) -> Array:
        low, high = self.space.bounds.clip(-1e3, 1e3).T[..., None]
        points: Array = low + (high - low) * (u * np.arange(1, len(low) + 1)[:, None] % 1)
        return points

    def own(self, action: Array) -> Array:
        # A diverged policy gives NaN, which must end its run rather than break the environment.
        inside = np.nan_to_num(action.T).clip(*self.space.bounds.T)
        whole = inside if self.dtype.kind == "f" else inside.round()
        points: Array = whole.astype(self.dtype, "C").reshape(len(inside), *self.shape)
        return points

    each = own


Actions = ListedActions | BoxActions


def actions_for(space: Any, bins: int | None) -> Actions:
    is_continuous = isinstance(space, spaces.Box) and not bins
    return BoxActions(space) if is_continuous else ListedActions(space, bins)


def plain(action: Any) -> Any:
    """As JSON holds it."""
    if isinstance(action, dict):
        return {key: plain(part) for key, part in action.items()}
    return [*map(plain, action)] if isinstance(action, tuple) else np.asarray(action).tolist()


def _parts(space: Any) -> list[Any]:
    parts = getattr(space, "spaces", ())
    return list(parts.values() if isinstance(parts, dict) else parts)


def _has_a_box(space: Any) -> bool:
    return isinstance(space, spaces.Box) or any(map(_has_a_box, _parts(space)))


def _listed(space: Any, bins: int | None) -> list[Any]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        combinations = _combinations([_listed(part, bins) for part in _parts(space)])
        if isinstance(space, spaces.Tuple):
            return combinations
        return [dict(zip(space.spaces, parts, strict=True)) for parts in combinations]
    if isinstance(space, spaces.Discrete):
        return [a for (a,) in _combinations([range(space.start, space.start + space.n)])]
    entries: list[Any]
    if isinstance(space, spaces.MultiDiscrete):
        entries = [*map(range, space.start.flat, (space.start + space.nvec).flat)]
    elif isinstance(space, spaces.MultiBinary):
        entries = [range(2)] * math.prod(space.shape)
    elif isinstance(space, spaces.Box):
        entries = _levels(space, bins)
    else:
        raise InputError(
            f"its actions are a {type(space).__name__}, which cannot be listed; name an "
            "ActionWrapper with Discrete or Box actions under `wrappers`"
        )
    table = np.array(_combinations(entries), space.dtype).reshape(-1, *space.shape)
    return [table[i, ...] for i in range(len(table))]


def _levels(box: Any, bins: int | None) -> list[Array]:
    if not bins:
        raise InputError(
            "some of its actions are continuous; add `action_bins: 5` to the environment"
        )
    if not box.is_bounded():
        raise InputError(
            "the actions have no bounds to divide; give them some with an ActionWrapper under "
            "`wrappers`",
            "action_bins",
        )
    levels = np.linspace(box.low.ravel(), box.high.ravel(), bins, axis=1, dtype=float)
    return [np.unique(row if box.dtype.kind == "f" else row.round()) for row in levels]


def _combinations(entries: list[Any]) -> list[tuple[Any, ...]]:
    if math.prod(map(len, entries)) > limits.ACTIONS:
        raise InputError(
            f"it has more actions than the limit of {limits.ACTIONS:,}; use fewer `action_bins`, "
            "or an ActionWrapper with fewer actions under `wrappers`"
        )
    return list(product(*entries))
