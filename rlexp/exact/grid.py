"""Near-optimal values of a deterministic continuous task, by value iteration on a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.exact.sparse import Sparse

# (state [N, L], action [L]) -> (next state [N, L], reward [L], terminated [L])
Step = Callable[[Floats, Ints], tuple[Floats, Floats, Bools]]

TOLERANCE = 1e-7
MOST_SWEEPS = 10_000
MOST_ENTRIES = 20_000_000


@dataclass(frozen=True, eq=False)
class GridSolution:
    """`values[i, j, ...]` is the value at (`axes[0][i]`, `axes[1][j]`, ...)."""

    axes: tuple[Floats, ...]
    values: Floats
    step: Step
    actions: int
    gamma: float

    def values_at(self, state: Floats) -> Floats:
        """Interpolated at each state [N, L]."""
        values: Floats = _interpolation(self.axes, state) @ self.values.ravel()
        return values

    def greedy(self, state: Floats) -> Ints:
        """The action that looks best one real step ahead of each state [N, L]."""
        backup = _backup(self.step, self.axes, self.actions, self.gamma, state)
        action: Ints = backup(self.values.ravel()).argmax(axis=0)
        return action


def grid_values(
    step: Step,
    low: Sequence[float] | Floats,
    high: Sequence[float] | Floats,
    actions: int,
    gamma: float,
    points: int,
) -> GridSolution:
    """Solve on `points` a side, interpolating between them. Beyond the bounds, values are flat."""
    dimensions = len(low)
    if points < 2 or actions * (2 * points) ** dimensions > MOST_ENTRIES:
        raise InputError(
            f"A grid of {points} points a side in {dimensions} dimensions is too "
            f"{'small' if points < 2 else 'large'} to solve."
        )
    axes = tuple(np.linspace(*bounds, points) for bounds in zip(low, high, strict=True))
    nodes = np.reshape(np.meshgrid(*axes, indexing="ij"), (dimensions, -1))
    backup = _backup(step, axes, actions, gamma, nodes)
    values = np.zeros(nodes.shape[1])
    for _ in range(MOST_SWEEPS):
        previous, values = values, backup(values).max(axis=0)
        if np.abs(values - previous).max() <= TOLERANCE * np.abs(values).max():
            return GridSolution(axes, values.reshape((points,) * dimensions), step, actions, gamma)
    raise InputError(
        f"Values on the grid were still changing after {MOST_SWEEPS:,} sweeps, so some states "
        "may never reach the end. Use a lower gamma or a finer grid.",
        "agent.gamma",
    )


def _backup(
    step: Step, axes: tuple[Floats, ...], actions: int, gamma: float, state: Floats
) -> Callable[[Floats], Floats]:
    """The map from the grid's values to the action values [A, L] of `state` [N, L]."""
    action = np.repeat(np.arange(actions), state.shape[1])
    next_state, reward, terminated = step(np.tile(state, actions), action)
    moves = sparse.diags_array(np.where(terminated, 0.0, gamma)) @ _interpolation(axes, next_state)
    return lambda values: (reward + moves @ values).reshape(actions, -1)


def _interpolation(axes: tuple[Floats, ...], state: Floats) -> Sparse:
    """Each state's multilinear weights on the corners of its cell, [L, grid points]."""
    shape = np.array([len(axis) for axis in axes])
    position = np.array(
        [np.interp(x, axis, np.arange(len(axis))) for x, axis in zip(state, axes, strict=True)]
    )
    cell = np.minimum(position.astype(np.intp), shape[:, None] - 2)
    corners = cell[:, :, None] + np.array(list(product((0, 1), repeat=len(axes)))).T[:, None, :]
    weights = (1 - np.abs(position[:, :, None] - corners)).prod(axis=0)
    columns = np.ravel_multi_index(tuple(corners), tuple(shape))
    row_starts = np.arange(len(weights) + 1) * weights.shape[1]
    return sparse.csr_array(
        (weights.ravel(), columns.ravel(), row_starts), shape=(len(weights), shape.prod())
    )
