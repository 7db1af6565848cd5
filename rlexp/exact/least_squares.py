"""Small dense systems that may be singular, solved a stack at a time."""

import numpy as np

from rlexp.core.arrays import Floats

# Sums of many samples carry more rounding than one operation, and it must not pass for rank.
NEGLIGIBLE = 1e-12


def shortest_solution(A: Floats, b: Floats, sizes: Floats) -> Floats:
    """The shortest least-squares solution of A w = b, with A [..., F, F] and b [..., F].

    Rank is judged with each feature divided by its size [F], or large features would hide small
    ones. Each result is the same to the bit whatever it is stacked with. A system with an entry
    that is not finite gets NaN.
    """
    scale = 2.0 ** np.round(np.log2(np.where(sizes > 0, sizes, 1)))  # dividing by these is exact
    w, free = _solve(A / np.outer(scale, scale), b / scale)
    w, free = w / scale, free.mT / scale[:, None]
    if np.ptp(scale) and free.any():  # it is the shortest only in the scaled weights
        w -= _times(free, _solve(free, w)[0])
    return w


def _solve(A: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The shortest solution, and the directions that are left free, as rows among zero ones."""
    finite = np.asarray(np.isfinite(A).all(axis=(-2, -1)) & np.isfinite(b).all(axis=-1))
    left, singular, right = np.linalg.svd(np.where(finite[..., None, None], A, 0.0))
    kept = singular > NEGLIGIBLE * singular[..., :1]
    along = _times(left.mT, np.where(finite[..., None], b, np.nan))
    return _times(right.mT, along / np.where(kept, singular, np.inf)), right * ~kept[..., None]


def _times(matrix: Floats, vector: Floats) -> Floats:
    """Summing along contiguous rows fixes the order of additions, which `@` does not promise."""
    product: Floats = np.multiply(matrix, vector[..., None, :], order="C").sum(axis=-1)
    return product
