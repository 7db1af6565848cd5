"""The errors of prediction. Each row of weights gets the same bits, whatever it is scored with."""

from functools import lru_cache
from typing import Any

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array, Floats
from rlexp.core.products import vecdot
from rlexp.exact.prediction import PredictionProblem
from rlexp.features.base import Features

CHUNK_VALUES = 2**16  # scored at a time, to stay in the cache


def norms(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(vecdot(vectors, vectors))
    return lengths


class Scorer:
    def __init__(self, problem: Problem) -> None:
        assert problem.prediction is not None
        self.problem, self.prediction = problem, problem.prediction
        self.x = problem.features.of(self.prediction.truth.observation)
        self.scores_all = self.prediction.scored.all()
        self.projected = _projected_error(self.prediction, problem.features)

    def __call__(self, weights: Floats) -> Floats:
        """RMSVE, unweighted RMS, RMSPBE and the weights' norm, as [4, runs]."""
        size = max(CHUNK_VALUES // self.prediction.truth.values.size, 1)
        chunks = [weights[start : start + size] for start in range(0, len(weights), size)]
        return np.concatenate([self._score(np.ascontiguousarray(w, float)) for w in chunks], 1)

    def _score(self, w: Floats) -> Floats:
        problem, truth = self.problem, self.prediction.truth
        values = problem.features.approximator.tabulate(
            problem.features, problem.outputs, w, self.x
        )
        errors = values.reshape(len(w), -1) - truth.values.ravel()
        share = truth.distribution.ravel()
        plain_errors = errors if self.scores_all else errors.compress(self.prediction.scored, 1)
        if self.prediction.gamma is None:  # differential values are only defined up to an offset
            plain_errors = plain_errors - plain_errors.mean(1, keepdims=True)
            errors = errors - vecdot(errors, share)[:, None]
        rmsve = np.sqrt(vecdot(errors * errors, share))
        rms = norms(plain_errors) / plain_errors.shape[1] ** 0.5
        return np.array([rmsve, rms, self._rmspbe(w), norms(w)])

    def _rmspbe(self, w: Floats) -> Floats:
        if self.projected is None:
            return np.full(len(w), np.nan)
        M, c = self.projected
        moved = (M @ w[:, :, None])[:, :, 0] if isinstance(M, np.ndarray) else (M @ w.T).T
        return norms(np.subtract(c, moved, order="C"))


class RunScorer:
    """Scores each row of weights on the features of the run that it belongs to."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.scorers: dict[int, Scorer] = {}

    def __call__(self, weights: Floats, keys: Array) -> Floats:
        if not self.problem.features.per_run:
            return self._scorer(0)(weights)
        order, errors = keys.argsort(), np.empty((4, len(keys)))
        distinct, firsts = np.unique(keys[order], return_index=True)
        for key, rows in zip(distinct.tolist(), np.split(order, firsts[1:]), strict=True):
            errors[:, rows] = self._scorer(key)(weights[rows])
        return errors

    def _scorer(self, key: int) -> Scorer:
        if key not in self.scorers:
            self.scorers[key] = Scorer(self.problem.of_run(np.array([key], np.uint64)))
        return self.scorers[key]


@lru_cache(maxsize=4)
def _projected_error(
    prediction: PredictionProblem, features: Features
) -> tuple[Any, Floats] | None:
    """The projection exists for linear state values on a finite task."""
    if not prediction.env.mdp or prediction.action_values or not features.linear:
        return None
    from rlexp.exact.linear import LinearFit

    x = features.matrix(prediction.truth.observation)
    return LinearFit(prediction.evaluation, x, np.zeros(features.size)).projected_error()
