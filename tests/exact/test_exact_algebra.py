import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rlexp.exact.least_squares import nearest_solution
from rlexp.exact.sparse import Solver, identity_minus, inverse_diagonal


def test_nearest_solution_keeps_what_the_system_leaves_free():
    found = nearest_solution(np.ones((2, 2)), np.array([2.0, 2.0]), np.array([5.0, 1.0]))
    assert_allclose(found, [3, -1])


def test_nearest_solution_is_the_same_alone_and_stacked():
    rng = np.random.default_rng(0)
    for size in (1, 3, 20):
        A = rng.normal(size=(9, size, 2)) @ rng.normal(size=(9, 2, size))
        A[0], A[1] = 0, np.inf
        b, start = rng.normal(size=(2, 9, size))
        together = nearest_solution(A, b, start)
        assert_array_equal(together[0], start[0])
        assert np.isnan(together[1]).all()
        for i in range(9):
            assert_array_equal(together[i], nearest_solution(A[i], b[i], start[i]))
            assert_array_equal(together[[i]], nearest_solution(A[[i]], b[[i]], start[[i]]))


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
