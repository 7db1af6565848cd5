"""Extremely randomized trees. scikit-learn grows them, and they are kept as plain arrays."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.approximators.regression import Regressor
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.randomness import keys_for, uniform
from rlexp.data.transitions import Transitions

if TYPE_CHECKING:
    from rlexp.features.averagers import Trees

STRUCTURE = ("roots", "dimensions", "thresholds", "children")
AT_ONCE = 2**18  # walks down a tree


class Forest(Regressor):
    """A forest for each action. `weights` are the leaves' values, and x the leaves [S, A, trees].

    In `roots` and `children`, a split is its place in `dimensions` and `thresholds`, and a leaf is
    −1 − its place in `weights`. Leaf 0 stands for every action that was never taken.
    """

    features: "Trees"

    def __init__(self, features: "Trees", outputs: int) -> None:
        super().__init__(features, outputs)
        self.weights, self.roots = np.zeros(1), np.full((outputs, features.trees), -1, np.int32)
        self.dimensions = self.thresholds = self.children = np.zeros(0, np.int32)

    def begin(self, data: Transitions, key: Array) -> None:
        super().begin(data, key)
        self.keeps_structure, self.forests = self.features.frozen, 0
        self.points = self._points(data.states.observation)
        if self.features.frozen:  # cuts that are fitted to noise depend on the states alone
            noise = uniform(keys_for(key, "noise"), np.arange(len(data)))
            # A node whose every cut would leave too few samples stays whole, however large.
            self._grow(noise, cuts_tried=1 if self.features.min_leaf == 1 else None)
            self.members = self.x[data.states.here, data.action].ravel()
            self.sizes = np.maximum(np.bincount(self.members), 1)

    def fit(self, targets: Floats) -> None:
        if self.features.frozen:
            totals = np.bincount(self.members, targets.repeat(self.features.trees))
            self.weights = totals / self.sizes
        else:
            self._grow(targets, cuts_tried=None)

    def _grow(self, targets: Floats, cuts_tried: int | None) -> None:
        from sklearn.tree import ExtraTreeRegressor

        shape = self.outputs, self.features.trees
        draws = uniform(keys_for(self.key, f"forest {self.forests}"), np.arange(np.prod(shape)))
        seeds = (draws * 2**32).astype(int).reshape(shape)
        self.forests += 1
        self.roots = np.full_like(self.roots, -1)
        leaves = np.zeros((*shape, len(self.points)), np.int32)
        grown, counts = [], np.array([0, 1])  # of splits and leaves
        # scikit-learn takes a variance below 1e-16 for none, whatever the targets' units.
        scale = 2.0 ** np.ceil(np.log2(abs(targets).max() or 1))
        for action in np.unique(self.data.action):
            own = self.data.action == action
            X, y = self.points[self.data.states.here[own]], targets[own] / scale
            for number, seed in enumerate(seeds[action].tolist()):
                tree = ExtraTreeRegressor(
                    min_samples_leaf=self.features.min_leaf,
                    max_features=cuts_tried,
                    random_state=seed,
                ).fit(X, y, check_input=False)
                address, arrays = _as_arrays(tree.tree_, *counts)
                self.roots[action, number] = address[0]
                leaves[action, number] = ~address[tree.tree_.apply(self.points)]
                counts += len(arrays[0]), len(arrays[-1])
                grown.append(arrays)
        *splits, values = map(np.concatenate, zip(*grown, strict=True))
        self.dimensions, self.thresholds, self.children = splits
        self.weights, self.x = np.append(0.0, scale * values), leaves.transpose(2, 0, 1)

    def _points(self, observation: Array) -> Array:
        return np.ascontiguousarray(self.features.of(observation), np.float32)

    def encode(self, observation: Array) -> Array:
        points = self._points(observation)
        pieces = np.array_split(points, len(points) * self.roots.size // AT_ONCE + 1)
        return np.concatenate([*map(self._leaves, pieces)])

    def _leaves(self, points: Array) -> Array:
        node = np.tile(self.roots.ravel(), len(points))
        (walking,) = (node >= 0).nonzero()
        at, row = node[walking], walking // self.roots.size * points.shape[1]
        while len(walking):
            above = points.take(row + self.dimensions.take(at)) > self.thresholds.take(at)
            node[walking] = at = self.children.take(2 * at + above)
            if not (split := at >= 0).all():
                walking, at, row = walking[split], at[split], row[split]
        return ~node.reshape(len(points), *self.roots.shape)

    def part(self, x: Array, states: Ints) -> Array:
        return x.take(states, 0)

    def values(self, weights: Floats, x: Array) -> Floats:
        # One tree at a time: the order of the sum is fixed, and its leaves stay in the cache.
        total = sum(weights.take(leaves) for leaves in x.transpose(2, 1, 0))
        mean: Floats = np.divide(total, self.features.trees)
        return mean

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {name: getattr(self, name) for name in STRUCTURE}

    def load(self, arrays: Mapping[str, Array]) -> None:
        super().load(arrays)
        self.roots, self.dimensions, self.thresholds, self.children = map(
            arrays.__getitem__, STRUCTURE
        )


def _as_arrays(tree: Any, splits_before: int, leaves_before: int) -> tuple[Array, list[Array]]:
    """The address of each of scikit-learn's nodes, and the tree's part of each array."""
    is_split = tree.children_left >= 0
    address = np.where(
        is_split, splits_before + is_split.cumsum() - 1, -leaves_before - (~is_split).cumsum()
    ).astype(np.int32)
    children = address[np.transpose([tree.children_left, tree.children_right])[is_split]]
    exact = tree.threshold[is_split]
    rounded = exact.astype(np.float32)  # downward, so that every float32 stays on its side
    rounded = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    dimensions = tree.feature[is_split].astype(np.min_scalar_type(tree.n_features))
    return address, [dimensions, rounded, children.ravel(), tree.value[~is_split, 0, 0]]
