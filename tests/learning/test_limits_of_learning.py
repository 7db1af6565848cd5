"""Where learners end up, against exact answers."""

import numpy as np
import pytest
from learning_kit import (
    STATES,
    configure,
    label,
    learn,
    matrix,
    mdp,
    play,
    random_numbers,
    random_policy,
    random_task,
)

from rlexp.exact.linear import LinearFit
from rlexp.registry import build

RUNS = 100
EPISODIC = random_task(2, ending=0.15)
# Orthogonal, so that no direction is too slow to forget the first weights within a short run.
FULL_RANK = np.linalg.qr(random_numbers(6, STATES, 2) + np.array([1, 0])).Q * STATES**0.5
DEFICIENT = np.column_stack([FULL_RANK, FULL_RANK @ [0.5, -1]])
SETTLING = {"alpha": 0.1, "alpha_end": 0.001, "schedule": "inverse"}


def exact(config):
    problem = build.problem(config)
    X = problem.features.matrix(np.arange(problem.env.space.states)[None])
    first = config.agent["init_weights"] or problem.features.first_weights or [0] * X.shape[1]
    return LinearFit(problem.prediction.evaluation, X, np.array(first, float))


def final_weights(config, runs):
    return np.array([run.arrays["weights"] for run in play(config, runs)])


def is_centred_on(results, limit):
    """Within four standard errors of the mean over runs."""
    error = results.std(0, ddof=1) / len(results) ** 0.5
    return (abs(results.mean(0) - limit) < 4 * error).all()


@pytest.mark.parametrize("X", [FULL_RANK, DEFICIENT], ids=["full rank", "deficient"])
@pytest.mark.parametrize(
    ("agent", "limit"),
    [
        ({"name": "oracle"} | SETTLING, "best"),
        ({"name": "mc", "visit": "every"} | SETTLING, "best"),
        ({"name": "batch_mc", "visit": "every"}, "best"),
        ({"name": "td"} | SETTLING, "td"),
        ({"name": "lstd"}, "td"),
        ({"name": "lstd", "lambda": 0.5, "behavior": random_policy(4)}, "td"),
    ],
    ids=label,
)
def test_learner_approaches_its_limit(agent, limit, X):
    first = {"gamma": 0.9, "init_weights": [0.5, -0.5, 0.25][: X.shape[1]]}
    spec = {"env": EPISODIC, "features": matrix(X), "steps": 2500, "record_every": 2500}
    config = configure(**spec, agent=agent | first)
    fit, weights = exact(config), final_weights(config, RUNS)
    limits = {"best": fit.best_weights(), "td": fit.td_weights(lam=agent.get("lambda", 0))}
    assert is_centred_on(weights, limits.pop(limit))
    assert not is_centred_on(weights, *limits.values())


def test_first_visit_monte_carlo_has_its_own_limit():
    """One weight for a state worth 4 that is visited four times, and then one worth 0."""
    env = mdp([[0, 0, 0, 0.75, 1], [0, 0, 1, 0.25, 1], [1, 0, "end", 1, 0]], [1, 0])
    spec = {"env": env, "features": "constant", "steps": 3000, "record_every": 3000}
    for visit, limit in {"first": 4 / 2, "every": 4 * 4 / 5}.items():
        config = configure(**spec, agent={"name": "mc", "visit": visit} | SETTLING)
        assert final_weights(config, RUNS).mean() == pytest.approx(limit, rel=0.03)
    fit = exact(config)
    assert fit.best_weights(fit.evaluation.first_visit_distribution) == pytest.approx([2])


@pytest.mark.parametrize("seed", range(3))
def test_tds_error_keeps_to_its_bound(seed):
    agent = {"name": "td", "alpha": 0.5, "gamma": 0.5, "expected": True}
    features = matrix(random_numbers(seed, STATES, 2))
    config = configure(env=random_task(seed), features=features, agent=agent, steps=600)
    fit, msve = exact(config), play(config)[0].columns["rmsve"][-1] ** 2
    assert msve == pytest.approx(fit.msve(fit.td_weights()))
    assert fit.msve(fit.best_weights()) < msve < fit.td_bound()


def test_tabular_error_goes_to_zero():
    agent = {"name": "td", "gamma": 0.8, "alpha": 0.5, "alpha_end": 0.001, "schedule": "inverse"}
    config = configure(env=EPISODIC, agent=agent, steps=8000, record_every=500)
    error = np.mean([run.columns["rmsve"] for run in play(config, 20)], axis=0)
    assert error[-1] < error[1] / 3  # noise alone, which falls as the root of 16 times the steps
    assert error[-1] < error[0] / 5


def test_the_stability_verdict_foretells_expected_td():
    """An action names the next state, and the behaviour mostly avoids the target's."""
    env = mdp([[s, a, a, 1, s - a] for s, a in np.ndindex(2, 2)], [0.5, 0.5])
    policies = {"policy": {"table": [[0, 1]] * 2}, "behavior": {"table": [[0.9, 0.1]] * 2}}
    agent = {"name": "td", "alpha": 0.3, "gamma": 0.9, "expected": True, "init_weights": [1]}
    verdicts = []
    for second in np.random.default_rng(0).uniform(-2, 4, 8):
        spec = {"env": env, "features": matrix([[1], [second]]), "steps": 500, "record_every": 500}
        config = configure(**spec, agent=agent | policies)
        fit, weights = exact(config), final_weights(config, 1)[0]
        verdicts.append(fit.td_stability().stable)
        assert verdicts[-1] == (abs(weights - fit.td_weights()) < abs(1 - fit.td_weights()))
    assert set(verdicts) == {True, False}


def on_baird(steps, **agent):
    spec = {"env": "baird", "steps": steps, "record_every": steps}
    return play(configure(**spec, agent=agent | {"expected": True}))[0]


def test_baird_expected_td_diverges_as_in_the_book():
    run = on_baird(1000, name="td", alpha=0.01)
    assert run.columns["rmsve"][0] == pytest.approx(5.3184, abs=5e-5)
    assert run.arrays["weights"] == pytest.approx([114.434] * 6 + [6.850, 335.001], abs=5e-4)


def test_baird_expected_tdc():
    run = on_baird(1000, name="tdc", alpha=0.005, beta=0.05)
    assert run.arrays["weights"] == pytest.approx([2.135] * 6 + [6.628, -2.338], abs=5e-4)
    assert run.columns["rmsve"][-1] == pytest.approx(1.935, abs=5e-4)


def test_baird_expected_emphatic_td():
    run = on_baird(3000, name="etd", alpha=0.03)
    assert run.arrays["weights"] == pytest.approx(np.array([22] * 6 + [88, -44]) / 13, abs=1e-6)
    assert run.columns["rmsve"][-1] < 1e-6


def test_every_action_starts_from_bairds_weights():
    weights = learn(env="baird", agent={"name": "q_learning", "alpha": 1e-12}, steps=1)
    assert weights[0] == pytest.approx([1, 1, 1, 1, 1, 1, 10, 1] * 2)


@pytest.mark.parametrize(
    ("name", "following", "weights"),
    [("mc", "end", [-2, 1, 1, 1, 1, 1, 1, -0.5]), ("td", 6, [0.7, 1, 1, 1, 1, 1, 1, 0.85])],
)
def test_worked_updates_from_bairds_first_state(name, following, weights):
    env = mdp([[state, 0, following, 1, 0] for state in range(7)], [1] + [0] * 6)
    agent = {"name": name, "alpha": 0.5, "gamma": 0.9, "init_weights": [1] * 8}
    budget = {"episodes" if name == "mc" else "steps": 1}
    assert learn(env=env, features="baird", agent=agent, **budget)[0] == pytest.approx(weights)


def test_boyans_weights():
    agent = {"name": "td", "alpha": 2, "expected": True}
    spec = {"env": "boyan_chain", "steps": 1500, "record_every": 1500}
    assert learn(**spec, agent=agent)[0] == pytest.approx([-24, -16, -8, 0], abs=1e-6)
    assert is_centred_on(learn(RUNS, **spec, agent="lstd"), [-24, -16, -8, 0])


@pytest.mark.parametrize(
    ("rewards", "values"), [([1, 0], [1 / 4, -1 / 4]), ([0, 0, 1], [-1 / 3, 0, 1 / 3])]
)
def test_differential_td_solves_exercises_10_6_and_10_7(rewards, values):
    size = len(rewards)
    ring = mdp([[s, 0, (s + 1) % size, 1, rewards[s]] for s in range(size)], [1 / size] * size)
    agent = {"name": "differential_td", "alpha": 0.2, "beta": 0.05}
    (run,) = play(configure(env=ring, agent=agent, steps=600, record_every=600))
    assert run.arrays["weights"] - run.arrays["weights"].mean() == pytest.approx(values, abs=1e-9)
    assert run.columns["rmsve"][-1] < 1e-9
    assert run.columns["rms"][-1] < 1e-9


@pytest.mark.parametrize("X", [FULL_RANK, DEFICIENT, np.eye(2)[[0, 0, 0, 1, 1]]])
def test_error_columns_follow_their_formulas(X):
    policies = {"policy": random_policy(3), "behavior": random_policy(4)}
    agent = {"name": "td", "alpha": 0.1, "gamma": 0.9} | policies
    (run,) = play(configure(env=EPISODIC, features=matrix(X), agent=agent, steps=50))

    P, r = np.zeros((2, STATES, STATES)), np.zeros((2, STATES))
    for i, policy in enumerate(policies.values()):
        for state, action, following, chance, reward in EPISODIC["transitions"]:
            r[i, state] += policy["table"][state][action] * chance * reward
            if following != "end":
                P[i, state, following] += policy["table"][state][action] * chance
    visits = np.linalg.solve(np.eye(STATES) - P[1].T, EPISODIC["start"])
    d, w = visits / visits.sum(), run.arrays["weights"]
    errors = X @ w - np.linalg.solve(np.eye(STATES) - 0.9 * P[0], r[0])
    projection = X @ np.linalg.pinv(X.T * d @ X, rcond=1e-10) @ X.T * d
    projected = projection @ (r[0] + 0.9 * P[0] @ X @ w - X @ w)
    squares = d @ errors**2, np.mean(errors**2), d @ projected**2, w @ w
    last = [run.columns[name][-1] for name in ("rmsve", "rms", "rmspbe", "weight_norm")]
    assert last == pytest.approx(np.sqrt(squares))
    assert run.columns["step"].tolist() == list(range(51))


@pytest.mark.parametrize(
    ("name", "steps"), [("sarsa", 296.2), ("q_learning", 299.3), ("expected_sarsa", 303.2)]
)
def test_mountain_car_agrees_with_an_independent_simulation(name, steps):
    agent = {"name": name, "alpha": "0.5/8", "epsilon": 0.1}
    runs = play(configure(env="mountain_car", agent=agent, episodes=50), RUNS)
    assert is_centred_on(np.array([run.columns["steps"].mean() for run in runs]), steps)
