"""TD's expected update, b - A w, with its fixed point and its stability."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.exact.basis import Basis, TooManyFeatures, dense
from rlexp.exact.evaluation import Evaluation
from rlexp.exact.sparse import DENSE_LIMIT, Matrix, Solver, identity_minus

NEGLIGIBLE = 1e-11
COLUMNS_AT_ONCE = 128


class Stability(NamedTuple):
    stable: bool
    reason: str


class ExpectedTD:
    """A = Xᵀ D K (I - γP) X and b = Xᵀ D K r, held in the coordinates of `basis`.

    D is `weighting`. K adds up later TD errors: Σ (γP)ᵏ over k < n for n-step TD, and
    (I - γλP)⁻¹ for traces. With both n and λ it is the truncated λ-return.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        basis: Basis,
        weighting: Floats,
        first_values: Floats,
        n: int,
        lam: float,
    ) -> None:
        self._evaluation = evaluation
        self._basis = basis
        self._weighting = weighting
        self._n = n
        self._decay = evaluation.discount * (lam or 1.0)
        self._trace = None
        if lam and n == 1:
            self._trace = Solver(identity_minus(self._decay * evaluation.transitions))
        self._first_errors = evaluation.excess_rewards - value_drop(evaluation, first_values)
        self._rounding = NEGLIGIBLE * np.abs(np.append(first_values, evaluation.rewards)).max()
        self._first_update = self._update(self._first_errors)

    @cached_property
    def correction(self) -> Floats | None:
        """The move from the first weights to the fixed point; None if there is no fixed point."""
        left, singular, right = self._svd
        rank = _rank(singular)
        along = left.T @ self._first_update
        size = np.abs(self._first_errors).max() + np.linalg.norm(along)
        if np.linalg.norm(along[rank:]) > 1e-8 * size + self._rounding:
            return None
        correction: Floats = right[:rank].T @ (along[:rank] / singular[:rank])
        conserved, free = self._null_spaces
        shift: Floats = free @ np.linalg.lstsq(conserved @ free, conserved @ correction)[0]
        return correction - shift

    def sparse_correction(self) -> Floats:
        """`correction` for one-step TD on disjoint features, when A is known to be invertible."""
        functions = self._basis.functions(slice(None))
        matrix = self._update(value_drop(self._evaluation, functions))
        return Solver(matrix).solve(self._first_update)

    def stability(self) -> Stability:
        """Whether the expected update converges for small enough step sizes."""
        matrix, scales = self._matrix, self._basis.scales
        if (np.linalg.eigvalsh(matrix + matrix.T) > NEGLIGIBLE).all():
            return Stability(True, "A is positive definite on the span of the features.")
        eigenvalues = np.linalg.eigvals(scales[:, None] * matrix * scales)
        rank = _rank(self._svd[1])
        eigenvalues = eigenvalues[np.argsort(-np.abs(eigenvalues))[:rank]]
        rounding = 1e-13 * np.abs(eigenvalues).max(initial=0)
        failing = eigenvalues[(eigenvalues.real <= rounding) & (np.abs(eigenvalues) > rounding)]
        if failing.size:
            worst = failing.real.min()
            effect = "grow without bound" if worst < -rounding else "circle without settling"
            return Stability(
                False, f"A has an eigenvalue with real part {worst:.4g}, so the weights {effect}."
            )
        if self.correction is None:
            return Stability(False, "A w = b has no solution, so the weights drift without end.")
        conserved, free = self._null_spaces
        if _rank(np.linalg.svdvals(conserved @ free)) < len(conserved):
            return Stability(False, "A has a defective zero eigenvalue, so the weights can drift.")
        return Stability(True, "Every nonzero eigenvalue of A has a positive real part.")

    @cached_property
    def _matrix(self) -> Floats:
        rank = self._basis.rank
        if rank > DENSE_LIMIT:
            raise TooManyFeatures(rank)
        matrix = np.empty((rank, rank))
        for first in range(0, rank, COLUMNS_AT_ONCE):
            block = slice(first, min(first + COLUMNS_AT_ONCE, rank))
            functions = dense(self._basis.functions(block))
            matrix[:, block] = self._update(value_drop(self._evaluation, functions))
        return matrix

    @cached_property
    def _svd(self) -> tuple[Floats, Floats, Floats]:
        return np.linalg.svd(self._matrix)

    @cached_property
    def _null_spaces(self) -> tuple[Floats, Floats]:
        """Rows that no update changes, as updates stay in A's range; columns that A ignores."""
        left, singular, right = self._svd
        rank = _rank(singular)
        conserved = left[:, rank:].T / self._basis.scales**2
        return conserved / np.linalg.norm(conserved, axis=1, keepdims=True), right[rank:].T

    def _update(self, errors: Matrix) -> Matrix:
        """The expected update, given each state's expected one-step TD error."""
        if self._trace is not None:
            total = self._trace.solve(self._less_average(errors))
        else:
            total = errors
            for _ in range(self._n - 1):
                total = errors + self._decay * (self._evaluation.transitions @ total)
            total = self._less_average(total)
        return self._basis.coordinates(total, self._weighting)

    def _less_average(self, errors: Matrix) -> Matrix:
        """Differential TD's average reward settles where the mean TD error is zero."""
        if self._evaluation.gamma is None:
            return errors - self._evaluation.distribution @ errors
        return errors


def value_drop(evaluation: Evaluation, values: Matrix) -> Matrix:
    """(I - γP) values: the expected TD error is the reward less this."""
    return values - evaluation.discount * (evaluation.transitions @ values)


def _rank(singular: Floats) -> int:
    # The basis has unit length, so a matrix that is all rounding counts as zero.
    return int(np.count_nonzero(singular > NEGLIGIBLE * singular.max(initial=1.0)))
