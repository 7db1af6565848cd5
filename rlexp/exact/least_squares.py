"""Small dense systems that may be singular, solved a stack at a time."""

import numpy as np

from rlexp.core.arrays import Floats

# Sums of many samples carry more rounding than one operation, and it must not pass for rank.
NEGLIGIBLE = 1e-12


def nearest_solution(A: Floats, b: Floats, start: Floats) -> Floats:
    """The least-squares solution of A w = b nearest to `start`. A [..., F, F], the rest [..., F].

    Each result is the same to the bit whatever it is stacked with. A system with an entry that
    is not finite gets NaN.
    """
    finite = np.asarray(np.isfinite(A).all(axis=(-2, -1)) & np.isfinite(b).all(axis=-1))
    A = np.where(finite[..., None, None], A, 0.0)
    residual = np.where(finite[..., None], b, np.nan) - _times(A, start)
    left, singular, right = np.linalg.svd(A)
    kept = singular > NEGLIGIBLE * singular[..., :1]
    along = _times(left.mT, residual) / np.where(kept, singular, np.inf)
    return start + _times(right.mT, along)


def _times(matrix: Floats, vector: Floats) -> Floats:
    """Summing along contiguous rows fixes the order of additions, which `@` does not promise."""
    product: Floats = np.multiply(matrix, vector[..., None, :], order="C").sum(axis=-1)
    return product
