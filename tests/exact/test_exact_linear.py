import numpy as np
import pytest
from exact_tasks import END, dense_chain, evaluate, random_policy, random_task, task
from numpy.testing import assert_allclose
from scipy import linalg, sparse

from rlexp.core.errors import InputError
from rlexp.exact.evaluation import Evaluation
from rlexp.exact.linear import LinearFit, weighted_fit

KINDS = ["dense", "sparse", "deficient", "aggregated", "tabular", "overcomplete"]


def features(rng, kind):
    X = rng.normal(size=(7, 3))
    return {
        "dense": X,
        "sparse": np.c_[X * (X > -0.3), np.zeros(7)],
        "deficient": np.c_[X, X[:, 0] - X[:, 1], np.ones(7)],
        "aggregated": np.eye(4)[np.arange(7) // 3],
        "tabular": np.eye(7),
        "overcomplete": np.c_[np.eye(7), X],
    }[kind]


def problem(seed, kind, gamma, off_policy):
    rng = np.random.default_rng(seed)
    mdp = random_task(rng, ending=0.2 if gamma == 1 else 0)
    policy = random_policy(rng, mdp)
    behavior = random_policy(rng, mdp) if off_policy else policy
    X = features(rng, kind)
    given = sparse.csr_array(X) if kind == "sparse" else X
    fit = LinearFit(Evaluation(mdp, policy, behavior, gamma), given, rng.normal(size=X.shape[1]))
    return fit, X, *dense_chain(mdp, policy)


def td_system(fit, X, P, r, n=1, lam=0.0, weighting=None):
    gamma, d, eye = fit.evaluation.discount, fit.evaluation.distribution, np.eye(len(P))
    centre = eye - d if fit.evaluation.gamma is None else eye
    if lam:
        K = np.linalg.inv(eye - gamma * lam * P) @ centre
    else:
        K = centre @ sum(np.linalg.matrix_power(gamma * P, k) for k in range(n))
    left = X.T * (d if weighting is None else weighting) @ K
    return left @ (eye - gamma * P) @ X, left @ r


def reached(A, b, start):
    """The solution that differs from `start` by something in A's range, if there is one."""
    span = linalg.orth(A, 1e-10)
    w = start + span @ np.linalg.solve(span.T @ A @ span, span.T @ (b - A @ start))
    return w if np.allclose(A @ w, b) else None


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gamma", [0.9, 1.0, None])
@pytest.mark.parametrize("off_policy", [False, True])
def test_weights_match_dense_algebra(kind, gamma, off_policy):
    fit, X, P, r = problem(0, kind, gamma, off_policy)
    d, start = fit.evaluation.distribution, fit.first_weights
    scored = np.sqrt(d)[:, None] * (np.eye(7) - (d if gamma is None else 0))
    gap = scored @ (fit.evaluation.values - X @ start)
    assert fit.msve(start) == pytest.approx(gap @ gap)
    assert_allclose(fit.best_weights(), start + np.linalg.pinv(scored @ X, 1e-10) @ gap)
    for n, lam in [(1, 0.0), (3, 0.0), (1, 0.7)]:
        expected = reached(*td_system(fit, X, P, r, n, lam), start)
        if expected is None:
            assert fit.td_weights(n, lam) is None
        else:
            assert_allclose(fit.td_weights(n, lam), expected, atol=1e-9)
    if gamma is not None:
        m = 0.3 * d + 0.7 * np.linalg.solve(np.eye(7) - gamma * P.T, d)
        expected = reached(*td_system(fit, X, P, r, lam=0.3, weighting=m), start)
        assert_allclose(fit.emphatic_weights(0.3), expected, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gamma", [0.9, None])
def test_projected_error_matches_the_projection(kind, gamma):
    fit, X, P, r = problem(0, kind, gamma, off_policy=True)
    w, evaluation = fit.first_weights, fit.evaluation
    errors = r - (0 if gamma else evaluation.gain) + (gamma or 1) * P @ X @ w - X @ w
    root = np.sqrt(evaluation.distribution)
    span = linalg.orth(root[:, None] * X)
    M, c = fit.projected_error()
    assert np.linalg.norm(c - M @ w) == pytest.approx(np.linalg.norm(span.T @ (root * errors)))
    assert sparse.issparse(M) == (kind in ("aggregated", "tabular"))


def test_the_verdict_is_what_expected_td_does():
    verdicts = set()
    for seed in range(20):
        rng = np.random.default_rng(seed)
        jumps = [(s, a, a, 1, rng.normal()) for s, a in np.ndindex(4, 4)]
        mdp = task(jumps, [1, 0, 0, 0])
        policy, X = np.eye(4)[[0] * 4], rng.normal(size=(4, 2)) @ rng.normal(size=(2, 3))
        fit = LinearFit(Evaluation(mdp, policy, random_policy(rng, mdp), 0.99), X, np.ones(3))
        A, b = td_system(fit, X, *dense_chain(mdp, policy))
        slowest = np.sort(np.abs(np.linalg.eigvals(A).real))[1]
        flow = np.vstack([np.c_[-A, b], np.zeros(4)]) / slowest
        with np.errstate(all="ignore"):
            end = (linalg.expm(30 * flow) @ np.ones(4))[:3]
        verdicts.add(fit.td_stability().stable)
        assert fit.td_stability().stable == np.allclose(end, fit.td_weights())
    assert verdicts == {True, False}


@pytest.mark.parametrize("ending", [0.0, 0.2])
def test_the_bound_holds_on_policy(ending):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        evaluation = evaluate(random_task(rng, ending=ending), 0.6)
        fit = LinearFit(evaluation, features(rng, "dense"), np.zeros(3))
        assert fit.msve(fit.best_weights()) < fit.msve(fit.td_weights()) < fit.td_bound()
        assert "on-policy" in fit.td_stability().reason


@pytest.mark.parametrize(("gamma", "off_policy"), [(1.0, False), (None, False), (0.9, True)])
def test_no_bound_without_a_proof(gamma, off_policy):
    assert problem(0, "dense", gamma, off_policy)[0].td_bound() is None


def w_and_2w(gamma):
    """The time_limit leaves only the step from w to 2w to learn from: A = 1 - 2γ and b = 1."""
    mdp = task([(0, 0, 1, 1, 1), (1, 0, END, 1, 0)], [1, 0])
    return LinearFit(evaluate(mdp, gamma, time_limit=1), np.array([[1.0], [2.0]]), np.zeros(1))


def test_a_cap_can_unsettle_on_policy_td():
    assert w_and_2w(0.4).td_stability().stable
    assert_allclose(w_and_2w(0.4).td_weights(), [5])
    assert w_and_2w(0.5).td_weights() is None
    assert not w_and_2w(0.5).td_stability().stable
    assert "-0.8" in w_and_2w(0.9).td_stability().reason
    assert w_and_2w(0.9).td_bound() is None


def test_unvisited_states_keep_their_first_weights():
    mdp = task([(0, 0, END, 1, 3), (1, 0, 0, 1, 1)], [1, 0])
    fit = LinearFit(evaluate(mdp, 1.0), np.eye(2), np.array([9.0, 7.0]))
    assert_allclose(fit.td_weights(), [3, 7])
    assert_allclose(fit.best_weights(), [3, 7])
    assert_allclose(fit.best_weights(np.array([0.5, 0.5])), [3, 4])


def test_features_that_are_all_zero_stay_put():
    fit = LinearFit(
        evaluate(random_task(np.random.default_rng(0)), 0.9), np.zeros((7, 1)), np.ones(1)
    )
    assert_allclose([fit.best_weights(), fit.td_weights()], [[1], [1]])


def test_an_ill_conditioned_basis_keeps_its_digits():
    x = np.linspace(0, 1, 200)
    X = x[:, None] ** np.arange(13)
    targets = np.polynomial.chebyshev.chebval(2 * x - 1, [0] * 12 + [1])
    w = weighted_fit(X, targets, np.full(200, 1 / 200), np.zeros(13))
    assert_allclose(X @ w, targets, atol=1e-4)


def test_many_features_are_solved_sparsely_or_refused():
    states = 4200
    evaluation = evaluate(random_task(np.random.default_rng(0), states, 1, ending=0.1), 0.9)
    X = sparse.eye_array(states // 2, format="csr")[np.arange(states) // 2]
    fit = LinearFit(evaluation, X, np.zeros(states // 2))
    M, c = fit.projected_error()
    assert np.linalg.norm(c - M @ fit.td_weights()) < 1e-10 * np.linalg.norm(c)
    overlapping = LinearFit(evaluation, sparse.hstack([X, X]), np.zeros(states))
    assert overlapping.projected_error() is None
    with pytest.raises(InputError, match="4,200 features"):
        overlapping.best_weights()
