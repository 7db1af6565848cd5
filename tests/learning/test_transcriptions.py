"""Every learner against its textbook box, on the same random numbers."""

import numpy as np
import pytest
import textbook_control as control
import textbook_policy_gradient as policy_gradient
import textbook_prediction as prediction
import textbook_replay as replay
from learning_kit import (
    ACTIONS,
    STATES,
    configure,
    label,
    matrix,
    play,
    random_numbers,
    random_policy,
    random_task,
    weight_count,
)
from textbook_optimizers import optimized
from textbook_world import Linear, OneHiddenLayer, Settings, World

from rlexp.approximators.sparse import LAZY_FROM
from rlexp.registry import build
from rlexp.registry.catalogue import catalogue

FEATURES = {
    "sparse": {"name": "tiles", "tilings": 3, "tiles": 2},
    "lazy": {"name": "tiles", "tilings": 3, "tiles": 2, "hash_size": LAZY_FROM},
    "dense": matrix(random_numbers(1, STATES, 3)),
    "shared": {"name": "matrix", "action_rows": random_numbers(2, STATES, ACTIONS, 4).tolist()},
    "drawn": {"name": "random_binary", "size": 4, "active": 2},
    "network": {"name": "mlp", "layers": [4], "activation": "tanh", "precision": "float64"},
}
ANY, BINARY = "sparse dense network", "sparse lazy"
TRACED, LINEAR = f"{ANY} lazy", "sparse dense"
ON = {"policy": random_policy(3)}
OFF = ON | {"behavior": random_policy(4)}
AVERAGES = [
    {"beta": 0.1, "average_init": 2, "average_from": source, "unbiased": unbiased}
    for source in ("td_error", "reward")
    for unbiased in (False, True)
]
TRACE = {"lambda": 0.8}
REPLACING, TRUE_ONLINE = (TRACE | {"trace": kind} for kind in ("replacing", "true_online"))
DECAYS = [
    {"schedule": "linear", "epsilon": 0.9, "epsilon_end": 0},
    {"schedule": "exponential", "epsilon": 0.9, "epsilon_end": 0.1, "decay_over": 7},
    {"schedule": "inverse", "temperature": 2, "temperature_end": 0.1},
]
REPLAY = {"buffer": 11, "batch_size": 4, "warmup": 5, "update_every": 3, "updates": 2}
TARGETS = REPLAY | {"target_every": 7}
BOXES = [
    (control.sarsa, "sarsa", {}, f"{ANY} shared"),
    (control.expected_sarsa, "expected_sarsa", {}, ANY),
    (control.q_learning, "q_learning", {}, f"{ANY} shared"),
    (control.n_step_sarsa, "sarsa", {"n": 4}, ANY),
    (control.n_step_expected_sarsa, "expected_sarsa", {"n": 3}, ANY),
    (control.sarsa_lambda, "sarsa", TRACE, TRACED),
    (control.sarsa_lambda, "sarsa", REPLACING, BINARY),
    (control.true_online_sarsa, "sarsa", TRUE_ONLINE, f"{LINEAR} lazy"),
    (control.watkins_q, "q_learning", TRACE, TRACED),
    (control.monte_carlo_control, "mc_control", {"visit": "first"}, ANY),
    (control.monte_carlo_control, "mc_control", {"visit": "every"}, "sparse"),
    (control.greedy_gq, "greedy_gq", {"beta": 0.1}, f"{LINEAR} shared"),
    *[(control.sarsa, "sarsa", decay | {"alpha_end": 0.01}, "sparse") for decay in DECAYS],
    *[(control.expected_sarsa, "expected_sarsa", decay, "dense") for decay in DECAYS],
    *[
        (box, name, settings | average, ANY if average is AVERAGES[0] else "sparse")
        for box, name, settings in [
            (control.differential_sarsa, "differential_sarsa", {}),
            (control.differential_n_step_sarsa, "differential_sarsa", {"n": 3}),
            (control.differential_q_learning, "differential_q_learning", {}),
            (prediction.differential_td, "differential_td", OFF),
        ]
        for average in AVERAGES
    ],
    (replay.q_learning, "q_learning", REPLAY, f"{ANY} shared drawn"),
    (replay.q_learning, "q_learning", {"target_every": 7}, "sparse"),
    (replay.q_learning, "dqn", TARGETS | {"double": True, "loss": "huber"}, ANY),
    (replay.expected_sarsa, "expected_sarsa", TARGETS, ANY),
    (replay.expected_sarsa, "expected_sarsa", TARGETS | DECAYS[2] | {"double": True}, "network"),
    (replay.qrc, "qrc", REPLAY | {"beta": 0.1, "penalty": 0.7}, f"{ANY} shared"),
    (replay.qrc, "qrc", {}, "dense"),
    (replay.td, "td", OFF | TARGETS, ANY),
    (prediction.oracle, "oracle", ON, ANY),
    (prediction.oracle, "oracle", OFF | {"learns": "action_values"}, f"{ANY} shared"),
    (prediction.monte_carlo, "mc", ON | {"visit": "first"}, ANY),
    (prediction.monte_carlo, "mc", OFF | {"visit": "every"}, "dense"),
    (prediction.td, "td", ON, "sparse"),
    (prediction.td, "td", OFF, ANY),
    (prediction.n_step_td, "td", ON | {"n": 12}, "sparse"),
    (prediction.n_step_td, "td", OFF | {"n": 3}, f"{ANY} drawn"),
    (prediction.td_lambda, "td", OFF | TRACE, TRACED),
    (prediction.td_lambda, "td", ON | REPLACING, BINARY),
    (prediction.true_online_td, "td", ON | TRUE_ONLINE, f"{LINEAR} lazy"),
    (prediction.batch_monte_carlo, "batch_mc", ON | {"visit": "first"}, LINEAR),
    (prediction.batch_monte_carlo, "batch_mc", OFF | {"visit": "every"}, "dense"),
    (prediction.lstd, "lstd", ON, "sparse"),
    (prediction.lstd, "lstd", OFF | TRACE, LINEAR),
    (prediction.gtd2, "gtd2", OFF | {"beta": 0.1}, LINEAR),
    (prediction.tdc, "tdc", OFF | {"beta": 0.1}, LINEAR),
    (prediction.tdc, "tdrc", OFF | {"beta": 0.1, "penalty": 0.7}, LINEAR),
    *[
        (prediction.gradient_td_lambda, name, OFF | TRACE | {"beta": 0.1}, "dense lazy")
        for name in ("gtd2", "tdc", "tdrc")
    ],
    (prediction.hybrid_td, "htd", OFF | {"beta": 0.1}, "sparse"),
    (prediction.hybrid_td, "htd", OFF | TRACE | {"beta": 0.1}, "dense lazy drawn"),
    (prediction.tree_backup, "tree_backup", OFF | TRACE, "network lazy"),
    (prediction.vtrace, "vtrace", OFF | TRACE, "network lazy"),
    (prediction.vtrace, "vtrace", OFF | {"rho_max": 1}, "dense"),
    (prediction.emphatic_td, "etd", OFF | {"followon_decay": 0.5}, "dense"),
    (prediction.emphatic_td, "etd", OFF, "dense"),
    (prediction.emphatic_td, "etd", OFF | TRACE, TRACED),
]
CASES = [
    pytest.param(box, name, settings, kind, id=f"{name}-{label(settings)}-{kind}")
    for box, name, settings, kinds in BOXES
    for kind in kinds.split()
]


def agent_for(name, settings):
    usual = {"alpha": 0.05, "gamma": 0.9, "epsilon": 0.3}
    taken = catalogue()["agent"][name].parameters()
    return {"name": name} | {key: usual[key] for key in usual if key in taken} | settings


def compare(box, spec, random_start=True):
    """Checks one run, and returns the ways in which its episodes ended."""
    size = weight_count(**spec)
    first = 0.3 * random_numbers(5, size) if random_start else np.zeros(size)
    spec = {"optimizer": "sgd"} | spec
    config = configure(**spec | {"agent": spec["agent"] | {"init_weights": first.tolist()}})
    run, problem = play(config, runs=2)[1], build.problem(config)

    world = World(config, run=1)
    kind = OneHiddenLayer if config.features["name"] == "mlp" else Linear
    settings, features = Settings(config, world), problem.features.for_runs(world.keys)
    values = optimized(kind, config.optimizer, settings)(features, problem.outputs, first)
    average = box(world, values, settings)

    assert abs(values.w - first).max() > 1e-3
    np.testing.assert_allclose(run.arrays["weights"], values.w, rtol=1e-8, atol=1e-9)
    if "end" in run.columns:  # the engine plays the episode out that the budget interrupts
        whole = slice(len(world.lengths) - world.interrupted)
        returns = np.add.reduceat(world.rewards, np.cumsum([0, *world.lengths[:-1]]))
        assert run.columns.get("scored_steps", run.columns["steps"]).tolist() == world.lengths
        assert run.columns["end"][whole].tolist() == world.endings[whole]
        np.testing.assert_allclose(run.columns["return"][whole], returns[whole], atol=1e-12)
    else:
        assert run.steps == world.steps
    if "reward" in run.columns:
        rewards = np.reshape(world.rewards, (-1, config.record_every)).mean(1)
        np.testing.assert_allclose(run.columns["reward"], rewards, atol=1e-12)
        assert run.columns["average_reward"][-1] == pytest.approx(average)
    return set(world.endings)


@pytest.mark.parametrize(("box", "name", "settings", "kind"), CASES)
def test_learner_follows_its_box(box, name, settings, kind):
    continuing = name.startswith("differential")
    spec = {
        "env": random_task(0, ending=0 if continuing else 0.12),
        "features": FEATURES[kind],
        "agent": agent_for(name, settings),
        "max_episode_steps": 7,
        "record_every": 5,
        "seed": 3,
    }
    endings = compare(box, spec | {"episodes": 10}) | compare(box, spec | {"steps": 45})
    assert endings >= ({"truncated"} if continuing else {"terminated", "truncated"})


OPTIMIZERS = [
    {"name": "sgd", "clip": 0.3},
    {"name": "adam"},
    {"name": "adam", "beta1": 0.5, "beta2": 0.9, "eps": 0.01, "clip": 0.3},
    {"name": "rmsprop", "eps": 1e-4},
    {"name": "adagrad", "eps": 1e-4},
]


@pytest.mark.parametrize("optimizer", OPTIMIZERS, ids=label)
@pytest.mark.parametrize(
    ("box", "name", "settings", "kind"),
    [
        (control.sarsa, "sarsa", {"alpha_end": 0.01}, "sparse"),
        (control.sarsa_lambda, "sarsa", TRACE, "lazy"),
        (control.monte_carlo_control, "mc_control", {"visit": "first"}, "network"),
        (prediction.n_step_td, "td", OFF | {"n": 3}, "dense"),
        (replay.q_learning, "dqn", TARGETS, "network"),
        (replay.qrc, "qrc", REPLAY, "network"),
        (replay.tdrc, "tdrc", OFF | {"beta": 0.1}, "dense"),
    ],
    ids=label,
)
def test_optimizer_follows_its_equations(box, name, settings, kind, optimizer):
    spec = {"env": random_task(0, ending=0.12), "features": FEATURES[kind], "episodes": 10}
    compare(box, spec | {"agent": agent_for(name, settings), "optimizer": optimizer})


@pytest.mark.parametrize("kind", ["lazy", "network"])
def test_obgd_follows_its_equations(kind):
    spec = {"env": random_task(0, ending=0.12), "features": FEATURES[kind], "episodes": 10}
    agent = agent_for("sarsa", TRACE | {"alpha": 0.1})
    compare(replay.obgd_sarsa, spec | {"agent": agent, "optimizer": {"name": "obgd", "kappa": 3}})


def test_every_agent_has_a_box():
    online = {name for name, agent in catalogue()["agent"].items() if not agent.learns_from_data}
    assert {name for _, name, _, _ in BOXES} | policy_gradient.BOXES.keys() == online


@pytest.mark.parametrize(
    ("box", "name", "settings"),
    [
        (control.sarsa, "sarsa", {"epsilon": 0}),
        (control.q_learning, "q_learning", {}),
        (control.n_step_sarsa, "sarsa", {"n": 8}),
        (control.sarsa_lambda, "sarsa", REPLACING),
        (control.true_online_sarsa, "sarsa", TRUE_ONLINE),
        (control.monte_carlo_control, "mc_control", {"visit": "every"}),
    ],
    ids=label,
)
def test_long_continuous_episodes_from_tied_values(box, name, settings):
    """Long enough to refill the random streams, fold lazy traces and outgrow episode records."""
    spec = {
        "env": "puddle_world",
        "features": {"name": "tiles", "tilings": 4, "tiles": 4},
        "agent": agent_for(name, settings),
        "max_episode_steps": 230,
        "episodes": 2,
    }
    assert "truncated" in compare(box, spec, random_start=False)


def test_more_episodes_than_one_stock_of_starts():
    spec = {"env": random_task(0, ending=0.9), "agent": agent_for("sarsa", {}), "episodes": 300}
    compare(control.sarsa, spec, random_start=False)
