import numpy as np
import pytest
from exact_tasks import END, dense_chain, evaluate, limiting, random_policy, random_task, task
from numpy.testing import assert_allclose

from rlexp.core.errors import InputError
from rlexp.exact.evaluation import Evaluation, surely_ends

BOUNCE = task([(0, 0, 1, 1, -1), (1, 0, 1, 0.5, 0), (1, 0, END, 0.5, 2)], [1, 0])


def test_a_hand_worked_episode():
    evaluation = evaluate(BOUNCE, 1.0)
    assert_allclose(evaluation.values, [1, 2])
    assert_allclose(evaluation.distribution, [1 / 3, 2 / 3])
    assert_allclose(evaluation.first_visit_distribution, [1 / 2, 1 / 2])
    assert not evaluation.off_policy


def test_a_cap_changes_the_distributions_alone():
    limited = evaluate(BOUNCE, 1.0, time_limit=3)
    assert_allclose(limited.values, [1, 2])
    assert_allclose(limited.distribution, [1 / 2.5, 1.5 / 2.5])
    assert limited.first_visit_distribution is None
    loose = evaluate(BOUNCE, 1.0, time_limit=10**9)
    assert_allclose(loose.distribution, [1 / 3, 2 / 3])
    assert_allclose(loose.first_visit_distribution, [1 / 2, 1 / 2])


def test_a_cap_restarts_a_continuing_task():
    mdp = task([(0, 0, 1, 1, 0), (1, 0, 1, 1, 0)], [1, 0])
    assert_allclose(evaluate(mdp, 0.9, time_limit=10).distribution, [0.1, 0.9])


@pytest.mark.parametrize("states", [7, 600])  # LU, then GMRES
@pytest.mark.parametrize("gamma", [0.9, 1.0])
def test_episodic_answers_match_dense_algebra(states, gamma):
    rng = np.random.default_rng(0)
    mdp = random_task(rng, states, ending=0.02)
    policy, behavior = random_policy(rng, mdp), random_policy(rng, mdp)
    evaluation = Evaluation(mdp, policy, behavior, gamma)
    P, r = dense_chain(mdp, policy)
    resolvent = np.linalg.inv(np.eye(states) - gamma * P)
    fundamental = np.linalg.inv(np.eye(states) - dense_chain(mdp, behavior)[0])
    visits = mdp.start @ fundamental
    first = visits / fundamental.diagonal()
    assert evaluation.off_policy
    assert_allclose(evaluation.values, resolvent @ r, atol=1e-10)
    assert_allclose((policy * evaluation.action_values).sum(axis=1), resolvent @ r, atol=1e-10)
    assert_allclose(evaluation.distribution, visits / visits.sum())
    assert_allclose(evaluation.first_visit_distribution, first / first.sum())
    assert_allclose(evaluation.emphasis, visits / visits.sum() @ resolvent)


@pytest.mark.parametrize("states", [7, 600])
def test_differential_answers_match_dense_algebra(states):
    rng = np.random.default_rng(0)
    mdp = random_task(rng, states)
    policy = random_policy(rng, mdp)
    evaluation = Evaluation(mdp, policy, policy, None)
    P, r = dense_chain(mdp, policy)
    limit = limiting(P)
    values = np.linalg.solve(np.eye(states) - P + limit, r - limit @ r)
    assert evaluation.gain == pytest.approx(limit[0] @ r)
    assert_allclose(evaluation.distribution, limit[0])
    assert_allclose(evaluation.values, values, atol=1e-10)
    assert_allclose((policy * evaluation.action_values).sum(axis=1), values, atol=1e-10)


def test_a_periodic_chain_with_a_transient_start():
    mdp = task([(0, 0, 1, 1, 1), (1, 0, 0, 1, 0), (2, 0, 0, 1, 3)], [0, 0, 1])
    evaluation = evaluate(mdp, None)
    assert evaluation.gain == pytest.approx(0.5)
    assert_allclose(evaluation.values, [0.25, -0.25, 2.75])
    assert_allclose(evaluation.distribution, [0.5, 0.5, 0])
    assert evaluation.first_visit_distribution is None


def test_two_gains_have_no_differential_values():
    rows = [(0, 0, 1, 0.25, 0), (0, 0, 2, 0.75, 0), (1, 0, 1, 1, 4), (2, 0, 2, 1, 8)]
    evaluation = evaluate(task(rows, [1, 0, 0]), None)
    assert evaluation.gain == pytest.approx(7)
    assert_allclose(evaluation.distribution, [0, 0.25, 0.75])
    with pytest.raises(InputError, match="no single differential"):
        _ = evaluation.values


def test_a_trap_is_named_at_gamma_1():
    rows = [(0, 0, END, 1, 0), (0, 1, 1, 1, 0), (1, 0, 1, 1, -1), (1, 1, 1, 1, -1)]
    mdp = task(rows, [1, 0])
    assert surely_ends(mdp, np.eye(2)[[0, 0]])
    assert not surely_ends(mdp, np.full((2, 2), 0.5))
    assert_allclose(evaluate(mdp, 0.5).values, [-0.5, -2])
    with pytest.raises(InputError, match="never terminates from state 1"):
        _ = evaluate(mdp, 1.0).values


def test_average_reward_refuses_a_task_that_ends():
    with pytest.raises(InputError, match="never ends"):
        evaluate(BOUNCE, None)


def test_an_episode_too_long_to_compute_is_refused():
    away = [(s, 0, min(s + 1, 59), 0.9, -1) for s in range(60)]
    back = [(s, 0, s - 1 if s else END, 0.1, -1) for s in range(60)]
    with pytest.raises(InputError, match="rounding"):
        _ = evaluate(task(away + back, np.eye(60)[0]), 1.0).values
