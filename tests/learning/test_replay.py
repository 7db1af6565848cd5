"""Small cases, worked by hand, that implementations of replay and optimizers often get wrong."""

import numpy as np
import pytest
from learning_kit import configure, label, learn, matrix, mdp, play, random_numbers, random_task

import rlexp
from rlexp.agents.base import Transition
from rlexp.approximators.directions import DenseGradient
from rlexp.approximators.optimizers import Adam
from rlexp.core.arrays import NO_LANES
from rlexp.engine.batch import Batch, Lane
from rlexp.registry import build

REPLAY = {"name": "q_learning", "buffer": 50, "batch_size": 8}
TASK = {"env": random_task(1, ending=0.15), "episodes": 20, "max_episode_steps": 6}


def agent_of(**spec):
    return Batch([Lane(configure(**spec), run) for run in range(2)]).loop.agent


def test_a_truncated_step_is_stored_with_its_real_next_state():
    """The line is 0, 1, 2, 3, 3, ...; an episode starts in 0 or 3, and pays 1 on every step."""
    rows = [[state, 0, min(state + 1, 3), 1, 1] for state in range(4)]
    agent = REPLAY | {"alpha": 0.5, "gamma": 0.5}
    weights = learn(env=mdp(rows, [0.5, 0, 0, 0.5]), agent=agent, steps=600, max_episode_steps=3)
    np.testing.assert_allclose(weights, 2, atol=1e-3)

    rows[0][4] = -9  # a next start in place of state 3 would now show in state 2
    weights = learn(env=mdp(rows, [0.5, 0, 0, 0.5]), agent=agent, steps=600, max_episode_steps=3)
    np.testing.assert_allclose(weights[0], [-8, 2, 2, 2], atol=1e-2)


def test_a_reward_on_the_terminal_step_is_learned():
    env = mdp([[0, 0, 1, 1, 0], [1, 0, "end", 1, 1]], [1, 0])
    weights = learn(env=env, agent=REPLAY | {"alpha": 0.5, "gamma": 0.5}, episodes=60)
    np.testing.assert_allclose(weights[0], [0.5, 1], atol=1e-4)


def test_the_target_weights_move_only_when_they_are_renewed():
    agent = REPLAY | {"alpha": 0.1, "target_every": 7, "update_every": 3}
    batch = Batch([Lane(configure(**TASK, agent=agent), 0)])
    learner, expected = batch.loop.agent, 0
    for step in range(1, 30):
        before = learner.values.w.copy()
        batch.loop.advance(1)
        assert (learner.values.w != before).any() == (step % 3 == 0)
        expected = learner.values.w.copy() if step % 7 == 0 else expected
        assert (learner.rule.targets.weights == expected).all()


@pytest.mark.parametrize("features", ["tiles", "fourier", "mlp"])
@pytest.mark.parametrize("name", ["q_learning", "expected_sarsa", "td"])
def test_a_buffer_of_one_is_the_online_learner(name, features):
    agent = {"name": name, "alpha": 0.02, "alpha_end": 0.01, "gamma": 0.9}
    online = learn(3, **TASK, features=features, agent=agent)
    replayed = learn(3, **TASK, features=features, agent=agent | {"buffer": 1, "batch_size": 1})
    assert abs(online).max() > 0.01
    np.testing.assert_allclose(replayed, online, atol=1e-10)


@pytest.mark.parametrize(("added", "stored"), [(3, range(3)), (1500, range(1495, 1500))])
def test_only_real_transitions_are_drawn_and_evenly(added, stored):
    agent = agent_of(**TASK, agent=REPLAY | {"alpha": 0.1, "buffer": 5, "batch_size": 100})
    state, action = np.zeros((1, 2), int), np.zeros(2, int)
    for reward in range(added):
        step = Transition(state, action, reward + 0.5, state, NO_LANES, NO_LANES, NO_LANES)
        agent.replay.add(step, state, state, np.ones(2), None)
    drawn = [agent.replay.minibatch(agent.replay.sample()).reward for _ in range(50)]
    rewards, counts = np.unique(drawn, return_counts=True)
    assert rewards.tolist() == [reward + 0.5 for reward in stored]
    mean = 10_000 / len(stored)
    assert abs(counts - mean).max() < 4 * mean**0.5


def test_the_huber_loss_bounds_an_update_and_never_drops_it():
    agent = {"name": "td", "alpha": 1, "loss": "huber"}
    steps = [
        learn(env=mdp([[0, 0, "end", 1, r]], [1]), agent=agent, episodes=1) for r in (0.5, 100)
    ]
    assert [step.item() for step in steps] == [0.5, 1]


@pytest.mark.parametrize("reward", [1e-3, -5, 1e6])
def test_adams_first_step_is_alpha(reward):
    spec = {"env": mdp([[0, 0, "end", 1, reward]], [1]), "episodes": 1, "optimizer": "adam"}
    step = learn(**spec, agent={"name": "td", "alpha": 0.1}).item()
    assert step == pytest.approx(0.1 * reward / (abs(reward) + 1e-8), rel=1e-12)


def test_adam_keeps_still_in_a_lane_that_idles():
    adam, g = Adam(np.zeros((2, 3))), DenseGradient(random_numbers(0, 2, 3))
    adam.apply(np.array([0.1, 0.1]), g)
    names = "w", "m", "v", "m_weight", "v_weight", "updates"
    before = [getattr(adam, name).copy() for name in names]
    adam.apply(np.array([0.1, 0.0]), g)
    for name, old in zip(names, before, strict=True):
        assert (getattr(adam, name)[0] != old[0]).all() and (getattr(adam, name)[1] == old[1]).all()


@pytest.mark.parametrize("agent", [{"name": "sarsa"}, REPLAY], ids=label)
def test_adam_on_tiles_equals_adam_on_their_dense_matrix(agent):
    spec = TASK | {"agent": agent | {"alpha": 0.01, "epsilon": 1}, "optimizer": "adam"}
    tiles = {"name": "tiles", "tilings": 3, "tiles": 2}
    rows = build.problem(configure(**spec, features=tiles)).features.matrix(np.arange(5)[None])
    dense = learn(3, **spec, features=matrix(rows.toarray()))
    np.testing.assert_allclose(learn(3, **spec, features=tiles), dense, atol=1e-9)


def test_the_moments_of_a_dead_unit_never_become_subnormal():
    adam, alpha = Adam(np.zeros((2, 4), np.float32), beta2=0.9), np.full(2, 0.1)
    adam.apply(alpha, DenseGradient(np.ones((2, 4), np.float32)))
    for _ in range(1200):
        adam.apply(alpha, DenseGradient(np.zeros((2, 4), np.float32)))
        for moment in adam.m, adam.v:
            assert ((moment == 0) | (moment >= np.finfo(np.float32).tiny)).all()


@pytest.mark.parametrize(
    ("env", "features"),
    [
        ("cart_pole", {"name": "mlp", "layers": [5, 4]}),
        ("cart_pole", {"name": "mlp", "layers": [3], "activation": "tanh"}),
        ("cart_pole", {"name": "fourier", "order": 1}),
        ("mountain_car", {"name": "tiles", "tilings": 2, "tiles": 2}),
        ("cliff_walking", {"name": "mlp", "layers": [2]}),
    ],
    ids=label,
)
def test_minibatch_gradients_match_finite_differences(env, features):
    values = agent_of(env=env, features=features, agent=REPLAY | {"alpha": 1}, steps=1).values
    values.w[:] = w = random_numbers(0, *values.w.shape)
    inputs = values.inputs(values.features.spread()[:, :14]).reshape(-1, 2, 7).swapaxes(0, 1)
    errors = random_numbers(1, 2, values.outputs, 7)

    def total(weights):
        return (errors * values.forward(inputs, weights).values).sum((1, 2))

    slopes = [(total(w + nudge) - total(w - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(w.shape[1])]
    gradient = values.forward(inputs).backward(errors).as_vector(w)
    np.testing.assert_allclose(gradient, np.transpose(slopes), atol=1e-7)


def test_dqn_is_q_learning_with_presets():
    dqn = configure(env="cart_pole", agent={"name": "dqn", "alpha": 0.01, "warmup": 9}, steps=30)
    spelled = {key: dqn.settings[key] for key in ("env", "features", "optimizer", "steps")}
    q_learning = configure(**spelled, agent=dqn.agent | {"name": "q_learning"})
    weights = [play(config)[0].arrays["weights"] for config in (dqn, q_learning)]
    assert weights[0].dtype == np.float32 and dqn.optimizer["name"] == "adam"
    np.testing.assert_array_equal(*weights)


def test_a_diverging_network_is_a_result():
    agent = {"name": "dqn", "alpha": 1e6, "warmup": 0}
    (run,) = play(configure(env="cart_pole", agent=agent, optimizer="sgd", steps=1000))
    assert run.diverged and run.columns["end"][-1] == "diverged"


@pytest.mark.parametrize(
    ("agent", "optimizer", "reason"),
    [
        ({"name": "lstd"}, "adam", "takes no optimizer"),
        ({"name": "td", "lambda": 0.5, "trace": "true_online"}, "adam", "holds alpha itself"),
        ({"name": "tdc"}, "obgd", "corrects it"),
        ({"name": "dqn"}, "obgd", "minibatch"),
        ({"name": "q_learning", "lambda": 0.5, "buffer": 9}, "sgd", "one-step"),
        ({"name": "q_learning", "batch_size": 4}, "sgd", "from a `buffer`"),
        ({"name": "td", "double": True}, "sgd", "no next action"),
    ],
    ids=label,
)
def test_what_makes_no_sense_is_refused_with_the_reason(agent, optimizer, reason):
    alpha = {} if agent["name"] == "lstd" else {"alpha": 0.1}
    with pytest.raises(rlexp.InputError, match=reason):
        configure(**TASK, agent=agent | alpha, optimizer=optimizer)
