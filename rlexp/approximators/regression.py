"""Regression of values on a fixed set of transitions, again and again with new targets."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.data.transitions import Transitions

if TYPE_CHECKING:
    from rlexp.features.base import Features

RIDGE = 1e-10  # makes a singular system solvable; refinement removes its bias from the rest
REFINEMENTS = 2


class Regressor:
    """One run's model: a structure, which turns states into x, and `weights`, which value x."""

    keeps_structure = True  # whether earlier weights still mean what they did after another fit

    def __init__(self, features: "Features", outputs: int) -> None:
        self.features, self.outputs = features, outputs
        self.weights = np.zeros(features.weight_count(outputs))

    def __call__(self, observation: Array) -> Floats:
        return self.values(self.weights, self.encode(observation))

    def begin(self, data: Transitions, key: Array) -> None:
        """Work out all that does not depend on the targets. `key` [1] gives random numbers."""
        self.data, self.key = data, key

    def fit(self, targets: Floats) -> None:
        """Replace `weights` by those that fit one target for each transition."""
        raise NotImplementedError

    def encode(self, observation: Array) -> Array:
        return self.features.of(observation)

    def part(self, x: Array, states: Ints) -> Array:
        return x.take(states, self.features.lane_axis)

    def values(self, weights: Floats, x: Array) -> Floats:
        """[A, S]"""
        tabulate = self.features.approximator.tabulate
        values: Floats = tabulate(self.features, self.outputs, weights[None], x)[0]
        return values

    @cached_property
    def x(self) -> Array:
        return self.encode(self.data.states.observation)

    def on_data(self) -> Floats:
        """The values [A, S] of the data's states."""
        return self.values(self.weights, self.x)

    def under_each(self, versions: Sequence[Floats], which: Ints, observation: Array) -> Floats:
        """The values [A, S] of states that each have their own version of the weights."""
        x, values = self.encode(observation), np.empty((self.outputs, len(which)))
        for version in np.unique(which).tolist():
            (own,) = (which == version).nonzero()
            values[:, own] = self.values(versions[version], self.part(x, own))
        return values

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights}

    def load(self, arrays: Mapping[str, Array]) -> None:
        self.weights = arrays["weights"]


class LeastSquares(Regressor):
    """Linear values. Φ has a row for each action and state of the data, and is never formed."""

    def begin(self, data: Transitions, key: Array) -> None:
        super().begin(data, key)
        x = self.features.matrix(data.states.observation)
        self.blocks = list(x.swapaxes(0, 1)) if self.features.by_action else [x] * self.outputs
        self.rows = self.outputs * x.shape[0]
        self.row = data.pair if self.outputs > 1 else data.states.here  # of each transition

    def fit(self, targets: Floats) -> None:
        """w = (ΦᵀDΦ)⁻¹ Φᵀy, with the matrix factored once."""
        self.weights = self._solve(self.projected(targets))

    @cached_property
    def _solve(self) -> Callable[[Floats], Floats]:
        return self.solver(self.pairs(self.row, self.row, np.ones(len(self.row))))

    def pairs(self, rows: Ints, others: Ints, amounts: Floats) -> Any:
        """The sparse M for which ΦᵀMΦ = Σ amount φ(row) φ(other)ᵀ."""
        from scipy import sparse

        matrix = sparse.csr_array((amounts, (rows, others)), shape=(self.rows, self.rows))
        matrix.eliminate_zeros()
        return matrix

    def projected(self, amounts: Floats) -> Floats:
        """Σ amount φ(S, A), over the transitions."""
        sums = np.bincount(self.row, amounts, self.rows).reshape(self.outputs, -1)
        parts = [x.T @ own for x, own in zip(self.blocks, sums, strict=True)]
        return np.asarray(sum(parts) if self.features.by_action else np.concatenate(parts))

    def product(self, M: Any) -> Any:
        """ΦᵀMΦ, which is sparse if the features are."""
        from scipy import sparse

        states = self.rows // self.outputs
        spans = [(slice(a * states, (a + 1) * states), x) for a, x in enumerate(self.blocks)]
        parts = [[x.T @ (M[a, b] @ other) for b, other in spans] for a, x in spans]
        if self.features.by_action:
            return sum(map(sum, parts))
        return sparse.block_array(parts) if sparse.issparse(parts[0][0]) else np.block(parts)

    def solver(self, M: Any) -> Callable[[Floats], Floats]:
        """Gives w with ΦᵀMΦ w = b. Weights that the data leaves open stay at 0."""
        return self.solver_of(self.product(M))

    def solver_of(self, A: Any) -> Callable[[Floats], Floats]:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        A = sparse.csc_array(A)
        factors = splu(sparse.csc_array(A + sparse.diags_array(self._ridge)))

        def solve(b: Floats) -> Floats:
            w: Floats = factors.solve(b)
            for _ in range(REFINEMENTS):
                w += factors.solve(b - A @ w)
            return w

        return solve

    @cached_property
    def _ridge(self) -> Floats:
        """In proportion to each feature's sum of squares, so that its units do not matter."""
        visits = np.bincount(self.data.states.here, minlength=self.rows // self.outputs)
        squares = [(x * x).T @ visits for x in self.blocks]
        sizes = np.asarray(sum(squares) if self.features.by_action else np.concatenate(squares))
        if self.features.binary:
            sizes = np.full(len(sizes), sizes.max())
        return RIDGE * np.where(sizes > 0, sizes, 1)
