"""Methods that are special cases of each other must give the same weights."""

import numpy as np
import pytest
from learning_kit import (
    STATES,
    configure,
    label,
    learn,
    matrix,
    random_numbers,
    random_policy,
    random_task,
)
from textbook_prediction import every_step
from textbook_world import Settings, World

from rlexp.agents.families import MultiStep
from rlexp.agents.rules.n_step import NStep
from rlexp.registry import build

TASK = {"env": random_task(1, ending=0.15), "episodes": 20}
DENSE = matrix(random_numbers(1, STATES, 3))
STEP = {"alpha": 0.05, "gamma": 0.9}
OFF = {"behavior": random_policy(4)}
TINY = 1e-12  # above 0, so that the code for traces runs


def assert_same(first, second):
    assert abs(first).max() > 1e-3
    np.testing.assert_allclose(first, second, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize(
    ("general", "special"),
    [
        ({"name": "td", "lambda": TINY} | OFF, {"name": "td"} | OFF),
        ({"name": "td", "lambda": TINY, "trace": "true_online"}, {"name": "td"}),
        ({"name": "sarsa", "lambda": TINY}, {"name": "sarsa"}),
        ({"name": "expected_sarsa", "lambda": TINY}, {"name": "expected_sarsa"}),
        ({"name": "q_learning", "lambda": TINY}, {"name": "q_learning"}),
        ({"name": "expected_sarsa", "epsilon": 0}, {"name": "q_learning", "epsilon": 0}),
        ({"name": "tdrc", "penalty": 0} | OFF, {"name": "tdc"} | OFF),
        ({"name": "tdc", "beta": TINY} | OFF, {"name": "td"} | OFF),
        ({"name": "greedy_gq", "beta": TINY}, {"name": "q_learning"}),
        ({"name": "etd", "lambda": 1} | OFF, {"name": "td", "lambda": 1} | OFF),
        ({"name": "td", "n": 60} | OFF, {"name": "mc", "visit": "every"} | OFF),
        ({"name": "sarsa", "n": 60}, {"name": "mc_control", "visit": "every"}),
        ({"name": "td", "alpha_end": STEP["alpha"]}, {"name": "td"}),
    ],
    ids=label,
)
def test_special_case(general, special):
    assert_same(*(learn(3, **TASK, features=DENSE, agent=STEP | a) for a in (general, special)))


@pytest.mark.parametrize("name", ["td", "sarsa"])
def test_a_ring_of_one_step_is_the_one_step_rule(name, monkeypatch):
    spec = TASK | {"features": DENSE, "agent": STEP | {"name": name}, "max_episode_steps": 6}
    one_step = learn(3, **spec)
    monkeypatch.setattr(MultiStep, "make_rule", lambda a: NStep(a.values, a.optimizer, 1))
    assert_same(learn(3, **spec), one_step)


def test_lstd_with_lambda_one_is_batch_monte_carlo():
    agents = {"name": "lstd", "lambda": 1}, {"name": "batch_mc", "visit": "every"}
    assert_same(*(learn(3, **TASK, features=DENSE, agent=a | {"gamma": 0.9}) for a in agents))


@pytest.mark.parametrize("hashing", [{}, {"hash_size": 2}, {"hash_size": 300}], ids=label)
@pytest.mark.parametrize(
    "agent",
    [{"name": "sarsa", "lambda": 0.7, "trace": "true_online"}, {"name": "tdc"}, {"name": "mc"}],
    ids=label,
)
def test_sparse_features_equal_their_dense_matrix(agent, hashing):
    spec = TASK | {"agent": STEP | agent}
    tiles = {"name": "tiles", "tilings": 3, "tiles": 2} | hashing
    features = build.problem(configure(**spec, features=tiles)).features
    rows = features.matrix(np.arange(STATES)[None]).toarray()
    assert_same(learn(3, **spec, features=tiles), learn(3, **spec, features=matrix(rows)))


def test_scaled_fourier_features_are_step_sizes_for_each_feature():
    features = {"name": "fourier", "order": 3, "scale_steps": True}
    spec = TASK | {"features": features, "agent": STEP | {"name": "td"}}
    config, c = configure(**spec), np.arange(4)
    x = np.cos(np.pi * np.outer((np.arange(STATES) + 0.5) / STATES, c))
    world, w = World(config, run=0), np.zeros(4)
    for S, _, _, R, S2, gamma in every_step(world, Settings(config, world)):
        delta = R + gamma * w @ x[S2.item()] - w @ x[S.item()]
        w += STEP["alpha"] / np.maximum(c, 1) * delta * x[S.item()]
    values = build.problem(config).tabulate(learn(**spec), np.arange(STATES)[None])
    assert_same(values[0, 0], x @ w)
