"""What a set of features can represent on the states that are visited."""

import numpy as np
from scipy import sparse

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.exact.sparse import DENSE_LIMIT, Matrix

# A weaker direction would need weights so large that rounding swamps the values.
WEAKEST = 1e-10


class TooManyFeatures(InputError):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"Solving this exactly needs dense algebra on {count:,} features, and the limit is "
            f"{DENSE_LIMIT:,}. Use fewer features, or tabular ones.",
            "features",
        )


class Basis:
    """R value functions, orthonormal under `distribution`, that span the features X [S, F].

    Their weights are orthogonal too, with lengths 1 / `scales`, and span exactly the moves that
    updates at visited states can make. So solving in this basis leaves the rest of the first
    weights alone, as a learner does. It is sparse if the features are `disjoint`: no state has two.
    """

    def __init__(self, X: Matrix, distribution: Floats) -> None:
        self._X = X
        self._distribution = distribution
        visited = np.flatnonzero(distribution)
        rows = sparse.diags_array(np.sqrt(distribution[visited])) @ X[visited]
        present = rows != 0
        self._used = np.flatnonzero(present.sum(axis=0))
        self._features = X if len(self._used) == X.shape[1] else X[:, self._used]
        self.disjoint = bool(present.sum(axis=1).max() <= 1)
        self.scales: Floats
        if self.disjoint:
            self.scales = np.sqrt((rows * rows).sum(axis=0)[self._used])
            self._directions = sparse.diags_array(1 / self.scales, format="csr")
        else:
            _, scales, right = np.linalg.svd(_triangle(rows[:, self._used]), full_matrices=False)
            self.scales = scales[scales > WEAKEST * scales[0]]
            self._directions = right[: len(self.scales)].T / self.scales
        self.rank = len(self.scales)

    def functions(self, which: slice) -> Matrix:
        """The basis functions' values, [S, R]."""
        return self._features @ self._directions[:, which]

    def coordinates(self, values: Matrix, weighting: Floats | None = None) -> Matrix:
        """Inner products of the basis with `values` [S] or [S, k]; by default, the projection."""
        weighting = self._distribution if weighting is None else weighting
        return self._directions.T @ (self._features.T @ (sparse.diags_array(weighting) @ values))

    def moved(self, weights: Floats, coordinates: Floats) -> Floats:
        moved = weights.astype(float)
        moved[self._used] += self._directions @ coordinates
        return moved

    def fit(self, targets: Floats, first_weights: Floats) -> Floats:
        return self.moved(first_weights, self.coordinates(targets - self._X @ first_weights))


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def _triangle(rows: Matrix) -> Floats:
    """R of the QR factors, a block of rows at a time. XᵀX would lose half of the digits."""
    states, features = rows.shape
    if min(states, features) * features > DENSE_LIMIT**2:
        raise TooManyFeatures(features)
    triangle: Matrix = np.zeros((0, features))
    for first in range(0, states, DENSE_LIMIT):
        block = dense(rows[first : min(first + DENSE_LIMIT, states)])
        triangle = np.linalg.qr(np.vstack([triangle, block]), mode="r")
    return triangle
