"""Where linear learners end up: the best weights, TD's fixed point, and their errors."""

from functools import cached_property

import numpy as np
from scipy import sparse

from rlexp.core.arrays import Floats
from rlexp.exact.basis import Basis, TooManyFeatures
from rlexp.exact.evaluation import Evaluation
from rlexp.exact.expected_td import ExpectedTD, Stability, value_drop
from rlexp.exact.sparse import DENSE_LIMIT, Matrix

__all__ = ["LinearFit", "Stability", "weighted_fit"]


def weighted_fit(X: Matrix, targets: Floats, distribution: Floats, first_weights: Floats) -> Floats:
    """Of the weights with the least weighted squared error, those nearest to `first_weights`."""
    return Basis(_as_matrix(X), distribution).fit(targets, first_weights)


class LinearFit:
    """Features X [S, F], dense or sparse, fitted to an evaluation.

    Where an answer is not unique, it is the one that learning reaches from `first_weights`.
    Differential values are right up to a constant, so they are scored without their mean offset.
    """

    def __init__(self, evaluation: Evaluation, X: Matrix, first_weights: Floats) -> None:
        self.evaluation = evaluation
        self.X = _as_matrix(X)
        self.first_weights = first_weights
        self._values = evaluation.values
        self._differential = evaluation.gamma is None
        self._systems: dict[tuple[int, float, bool], ExpectedTD] = {}

    def msve(self, w: Floats) -> float:
        d = self.evaluation.distribution
        errors = self.X @ w - self._values
        if self._differential:
            errors -= d @ errors
        return float(d @ errors**2)

    def best_weights(self, distribution: Floats | None = None) -> Floats:
        d = self.evaluation.distribution if distribution is None else distribution
        basis = self._basis if distribution is None else Basis(self.X, d)
        weights = basis.fit(self._values, self.first_weights)
        if not self._differential:
            return weights
        constant = basis.fit(np.ones(len(d)), np.zeros(len(weights)))
        missed = 1 - self.X @ constant
        if d @ missed**2 > 1e-16:
            offset = d @ (missed * (self._values - self.X @ weights)) / (d @ missed**2)
        else:
            # Every offset scores the same, so take the one nearest to the first weights.
            offset = constant @ (weights - self.first_weights) / (constant @ constant)
        return weights - float(offset) * constant

    def td_weights(self, n: int = 1, lam: float = 0.0) -> Floats | None:
        """TD's fixed point, stable or not; None if it has none.

        Off-policy, this is TD with importance sampling, which needs the behaviour to try every
        action that the target takes.
        """
        return self._fixed_point(n, lam, emphatic=False)

    def emphatic_weights(self, lam: float = 0.0) -> Floats | None:
        """Emphatic TD's fixed point, with the same interest in every state."""
        return self._fixed_point(1, lam, emphatic=True)

    def td_bound(self, n: int = 1, lam: float = 0.0) -> float | None:
        """The best MSVE / (1 - γ), where it is proven to bound TD's MSVE.

        The proof needs a backup that contracts by γ under d, which then holds for every n and λ.
        """
        if self.evaluation.discount == 1 or not self._backup_contracts:
            return None
        return self.msve(self.best_weights()) / (1 - self.evaluation.discount)

    def td_stability(self, n: int = 1, lam: float = 0.0) -> Stability:
        """Whether expected TD converges at small step sizes, and why.

        Differential TD is judged with its average reward settled, as when that learns faster.
        """
        if self._trace_never_fades(n, lam):
            return Stability(False, "With no discount and lambda 1, the trace grows without bound.")
        return self._proven_stability or self._system(n, lam, emphatic=False).stability()

    def projected_error(self) -> tuple[Matrix, Floats] | None:
        """(M, c) such that RMSPBE(w) = ‖c - M w‖; None if M would be too large."""
        try:
            basis = self._basis
        except TooManyFeatures:
            return None
        if not basis.disjoint and basis.rank * self.X.shape[1] > DENSE_LIMIT**2:
            return None
        M = basis.coordinates(value_drop(self.evaluation, self.X))
        return M, basis.coordinates(self.evaluation.excess_rewards)

    def _fixed_point(self, n: int, lam: float, emphatic: bool) -> Floats | None:
        if self._trace_never_fades(n, lam):
            return None
        basis = self._basis
        # Off-policy traces also move the offset of differential values, which this would miss.
        moves_offset = self._differential and self.evaluation.off_policy and lam > 0
        if self._represents_everything and not moves_offset:
            return self.best_weights()
        system = self._system(n, lam, emphatic)
        one_step = n == 1 and not lam and not self._differential
        if one_step and basis.rank > DENSE_LIMIT and (emphatic or self._proven_stability):
            return basis.moved(self.first_weights, system.sparse_correction())
        move = system.correction
        return None if move is None else basis.moved(self.first_weights, move)

    def _system(self, n: int, lam: float, emphatic: bool) -> ExpectedTD:
        key = (n, lam, emphatic)
        if key not in self._systems:
            weighting = self.evaluation.distribution
            if emphatic:
                weighting = lam * weighting + (1 - lam) * self.evaluation.emphasis
            self._systems[key] = ExpectedTD(
                self.evaluation, self._basis, weighting, self.X @ self.first_weights, n, lam
            )
        return self._systems[key]

    def _trace_never_fades(self, n: int, lam: float) -> bool:
        return self._differential and n == 1 and lam == 1

    @cached_property
    def _basis(self) -> Basis:
        return Basis(self.X, self.evaluation.distribution)

    @cached_property
    def _backup_contracts(self) -> bool:
        """On-policy with dP ≤ d, so that ‖Pv‖ ≤ ‖v‖ under d.

        Stationary distributions qualify, and so do episodic ones, where dP is d less the starts.
        A time limit can break the inequality.
        """
        d = self.evaluation.distribution
        inflow = d @ self.evaluation.transitions
        return not self.evaluation.off_policy and bool((inflow <= d * (1 + 1e-9) + 1e-14).all())

    @cached_property
    def _stays_among_visited(self) -> bool:
        visited = self.evaluation.distribution > 0
        return not (visited @ self.evaluation.transitions)[~visited].any()

    @cached_property
    def _represents_everything(self) -> bool:
        """Whether the true values are in reach, which makes them TD's fixed point."""
        visited = np.count_nonzero(self.evaluation.distribution)
        # Rounding can hide a rarely visited state from a stationary distribution.
        closed = self._stays_among_visited or self._backup_contracts
        return closed and self._basis.rank == visited

    @cached_property
    def _proven_stability(self) -> Stability | None:
        if self._backup_contracts:
            kind = "semidefinite" if self._differential else "definite"
            return Stability(
                True, f"Learning is on-policy, so A is positive {kind} on the span of the features."
            )
        X = self.X
        aggregates = (X != 0).sum(axis=1).max() <= 1 and (X != 0).sum() == (X == 1).sum()
        if aggregates and self._stays_among_visited and not self._differential:
            return Stability(
                True, "Each state has one weight, shared or not, so updates only average values."
            )
        return None


def _as_matrix(X: Matrix) -> Matrix:
    """Sparse if it is given so or no state has two features, which keeps the algebra sparse."""
    if sparse.issparse(X) or np.count_nonzero(X, axis=1).max() <= 1:
        return sparse.csr_array(X, dtype=float)
    return np.asarray(X, dtype=float)
