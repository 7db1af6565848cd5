"""The mean target of the nearest samples."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.approximators.regression import Regressor
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.data.transitions import Transitions

if TYPE_CHECKING:
    from rlexp.features.averagers import Neighbors


class NearestNeighbors(Regressor):
    """Samples at one point are merged, so that none of them is preferred for coming first.

    `weights` are the points' mean targets, and x holds the nearest points [S, A, k].
    """

    features: "Neighbors"

    def __init__(self, features: "Neighbors", outputs: int) -> None:
        super().__init__(features, outputs)
        self.samples: Floats = np.zeros((1, 1 + features.size))  # each is an action and a point
        self.weights, self.counts = np.zeros(1), np.ones(1, np.intp)

    def begin(self, data: Transitions, key: Array) -> None:
        super().begin(data, key)
        samples = np.column_stack([data.action, self.features.of(data.observation)])
        order = np.lexsort(samples.T[::-1])
        is_new = np.append(True, np.diff(samples[order], axis=0).any(1))
        self.point = np.empty_like(order)  # of each transition
        self.point[order] = is_new.cumsum() - 1
        self.samples, self.counts = samples[order[is_new]], np.bincount(self.point)
        self.weights = np.zeros(len(self.counts))

    def fit(self, targets: Floats) -> None:
        self.weights = np.bincount(self.point, targets) / self.counts

    @cached_property
    def _trees(self) -> list[tuple[int, int, Any]]:
        """For each action that was taken: itself, its first point, and a tree of its points."""
        from scipy.spatial import KDTree

        actions, firsts = np.unique(self.samples[:, 0].astype(int), return_index=True)
        trees = map(KDTree, np.split(self.samples[:, 1:], firsts[1:]))
        return list(zip(actions.tolist(), firsts.tolist(), trees, strict=True))

    def encode(self, observation: Array) -> Array:
        """A point counts as often as it was sampled, until there are k."""
        points, k = self.features.of(observation), self.features.k
        x = np.zeros((len(points), self.outputs, k), [("point", np.intp), ("share", float)])
        for action, first, tree in self._trees:
            found = min(k, tree.n)
            nearest = first + tree.query(points, range(1, found + 1))[1]
            counted = np.minimum(self.counts[nearest].cumsum(1), k)
            x["point"][:, action, :found] = nearest
            x["share"][:, action, :found] = np.diff(counted, prepend=0) / counted[:, -1:]
        return x

    def part(self, x: Array, states: Ints) -> Array:
        return x.take(states, 0)

    def values(self, weights: Floats, x: Array) -> Floats:
        values: Floats = np.einsum("sak,sak->as", weights.take(x["point"]), x["share"], order="C")
        return values

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {"samples": self.samples, "counts": self.counts}

    def load(self, arrays: Mapping[str, Array]) -> None:
        super().load(arrays)
        self.samples, self.counts = arrays["samples"], arrays["counts"]
