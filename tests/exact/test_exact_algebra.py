import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rlexp.exact.least_squares import shortest_solution
from rlexp.exact.sparse import Solver, identity_minus, inverse_diagonal


@pytest.mark.parametrize("x", [[1.0, 1.0], [1.0, 1000.0]])
def test_the_shortest_solution_lies_along_the_only_sample(x):
    x = np.array(x)
    assert_allclose(shortest_solution(np.outer(x, x), 2 * x, x), 2 * x / (x @ x))


def test_large_features_do_not_hide_small_ones():
    X, w = np.vander(np.arange(1000.0), 4), np.array([1e-9, -1e-6, 1e-3, 1])
    assert_allclose(shortest_solution(X.T @ X, X.T @ X @ w, X.max(0)), w, rtol=1e-7)


def test_the_shortest_solution_is_the_same_alone_and_stacked():
    rng = np.random.default_rng(0)
    for size in (1, 3, 20):
        A = rng.normal(size=(9, size, 2)) @ rng.normal(size=(9, 2, size))
        A[0], A[1], A[2] = 0, np.inf, rng.normal(size=(size, size))
        b, sizes = rng.normal(size=(9, size)), rng.uniform(0, 8, size)
        together = shortest_solution(A, b, sizes)
        assert not together[0].any() and np.isnan(together[1]).all()
        for i in range(9):
            assert_array_equal(together[i], shortest_solution(A[i], b[i], sizes))
            assert_array_equal(together[[i]], shortest_solution(A[[i]], b[[i]], sizes))


def shuffled_walk(rng, size):
    order = rng.permutation(size)
    moves = sparse.diags_array([0.3, 0.2, 0.5], offsets=[-1, -2, 1], shape=(size, size))
    return identity_minus(moves.tocsr()[order][:, order])


def test_inverse_diagonal_finds_a_hidden_band():
    matrix = shuffled_walk(np.random.default_rng(0), 300)
    assert_allclose(inverse_diagonal(matrix), np.linalg.inv(matrix.toarray()).diagonal())


def test_a_slowly_mixing_chain_is_solved_when_gmres_stalls():
    rng = np.random.default_rng(0)
    matrix, x = shuffled_walk(rng, 3000), rng.normal(size=3000)
    assert_allclose(Solver(matrix).solve(matrix @ x), x, atol=1e-9)
