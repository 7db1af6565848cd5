"""Large sparse systems, solved without the dense matrices that would not fit in memory."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from rlexp.core.arrays import Floats

Sparse: TypeAlias = Any  # a scipy.sparse array; SciPy ships no types
Matrix: TypeAlias = Floats | Sparse

DENSE_LIMIT = 2000  # the side of the largest matrix worth treating as dense
NARROW_BAND = 400
BACKWARD_ERROR = 1e-14
KRYLOV_STEPS = 80
KRYLOV_RESTARTS = 8


def identity_minus(matrix: Sparse) -> Sparse:
    return sparse.eye_array(matrix.shape[0], format="csr") - matrix


class Solver:
    """Solves systems with one nonsingular sparse matrix.

    LU suits chains with local moves and fills in on well-connected ones. Those mix quickly, so
    GMRES suits them. LU takes over if GMRES stalls.
    """

    def __init__(self, matrix: Sparse) -> None:
        self._matrix = sparse.csc_array(matrix)
        self._direct = _factors_stay_sparse(self._matrix)

    def solve(self, b: Floats, transposed: bool = False) -> Floats:
        """`b` is a vector, or a matrix with one system a column."""
        if not b.size:
            return b
        if not self._direct:
            if b.ndim == 2:
                return np.column_stack([self.solve(column, transposed) for column in b.T])
            found = _iterate(self._matrix.T if transposed else self._matrix, b)
            if found is not None:
                return found
            self._direct = True
        x: Floats = self._factors.solve(b, "T" if transposed else "N")
        return x

    @cached_property
    def _factors(self) -> Any:
        return linalg.splu(self._matrix)


def _factors_stay_sparse(matrix: Sparse) -> bool:
    size = matrix.shape[0]
    if size <= NARROW_BAND:
        return True
    row, column = matrix.tocoo().coords
    # SuperLU's ordering puts crowded columns last, where they cause no fill.
    ordinary = np.diff(matrix.indptr)[column] < size // 2
    distance = np.abs(row - column)[ordinary]
    return bool(np.count_nonzero(distance) <= size or distance.max() <= NARROW_BAND)


def _iterate(matrix: Sparse, b: Floats) -> Floats | None:
    x: Floats = np.zeros(len(b))
    for _ in range(KRYLOV_RESTARTS):
        # The residual that rounding allows grows with the solution.
        allowed = BACKWARD_ERROR * (np.linalg.norm(b) + np.linalg.norm(x))
        x, unfinished = linalg.gmres(
            matrix, b, x, rtol=0, atol=allowed, restart=KRYLOV_STEPS, maxiter=1
        )
        if not unfinished:
            return x
    return None


def inverse_diagonal(matrix: Sparse) -> Floats | None:
    """The diagonal of a nonsingular M-matrix's inverse; None if no ordering makes it banded.

    A banded matrix is block tridiagonal. One sweep down inverts the Schur complements, and one
    sweep back turns them into the inverse's diagonal blocks.
    """
    size = matrix.shape[0]
    order = min(
        np.arange(size),
        csgraph.reverse_cuthill_mckee(matrix),
        key=lambda order: _bandwidth(matrix[order][:, order]),
    )
    matrix = matrix[order][:, order]
    width = max(_bandwidth(matrix), 64)
    if width > DENSE_LIMIT:
        return None
    blocks = [slice(first, min(first + width, size)) for first in range(0, size, width)]
    inverses: list[Floats] = []
    for k, block in enumerate(blocks):
        complement = matrix[block, block].toarray()
        if k:
            complement -= matrix[block, blocks[k - 1]] @ inverses[-1] @ matrix[blocks[k - 1], block]
        inverses.append(np.linalg.inv(complement))
    for k in reversed(range(len(blocks) - 1)):
        here, below = blocks[k], blocks[k + 1]
        detour = matrix[here, below] @ inverses[k + 1] @ matrix[below, here]
        inverses[k] += inverses[k] @ detour @ inverses[k]
    diagonal = np.empty(size)
    diagonal[order] = np.concatenate([inverse.diagonal() for inverse in inverses])
    return diagonal


def _bandwidth(matrix: Sparse) -> int:
    row, column = matrix.tocoo().coords
    return int(np.abs(row - column).max())
