"""Policy-gradient agents against their boxes, finite differences and exact gradients."""

import numpy as np
import pytest
import textbook_policy_gradient as textbook
from learning_kit import (
    ACTIONS,
    STATES,
    configure,
    label,
    learn,
    matrix,
    mdp,
    play,
    random_numbers,
    random_task,
    weight_count,
)
from scipy import stats
from test_batch_invariance import check
from textbook_optimizers import Optimizer
from textbook_world import Linear, OneHiddenLayer, Settings, World

import rlexp
from rlexp.agents.distributions import Categorical, Frame, Gaussian
from rlexp.core.clock import Clock
from rlexp.core.randomness import run_keys
from rlexp.core.spaces import Space
from rlexp.exact.policy_gradient import policy_gradient
from rlexp.exact.policy_iteration import PolicyIteration
from rlexp.registry import build

TILES = {"name": "tiles", "tilings": 3, "tiles": 2}
FEATURES = {
    "sparse": TILES,
    "hashed": TILES | {"hash_size": 2},  # three tiles, so two always collide
    "lazy": TILES | {"tiles": 90},
    "dense": {"name": "fourier", "order": 1},
    "network": {"name": "mlp", "layers": [4], "activation": "tanh"},
}
BY_ACTION = {"name": "matrix", "action_rows": random_numbers(2, STATES, ACTIONS, 4).tolist()}
CAR = {"name": "mountain_car", "continuous": True}
CRITIC = {"critic_alpha": 0.1}
AGENTS = [
    {"name": "reinforce", "gamma": 0.9},
    {"name": "reinforce", "gamma": 0.9, "entropy": 0.3, "alpha_end": 0.01} | CRITIC,
    {"name": "actor_critic", "gamma": 0.9, "init": 1} | CRITIC,
    {"name": "actor_critic", "gamma": 0.9, "lambda": 0.8, "entropy": 0.3, "alpha_end": 0.01},
    {"name": "differential_actor_critic", "beta": 0.1} | CRITIC,
    {"name": "differential_actor_critic", "lambda": 0.8, "entropy": 0.3, "unbiased": True},
]
PUSHED = """
import numpy as np, rlexp

@rlexp.register("pushed")
class Pushed(rlexp.Environment):
    ends: bool = rlexp.param(True, "Whether leaving the line ends the episode")
    space = rlexp.Space.box({"x": (-1, 1)})
    actions, action_space = (), rlexp.Space.box({"push": (-1, 3), "cost": (0, 0.5)})

    def setup(self):
        self.episodic = self.ends

    def start(self, u):
        return u - 0.5

    def step(self, state, action, u):
        assert (action.T == action.T.clip([-1, 0], [3, 0.5])).all()
        x = 0.5 * state + 0.3 * action[:1]
        return x, -x[0] ** 2 - action[1], (x[0] > 1) & self.ends
"""


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    """A plugin's task with two continuous actions, in a box that is off centre."""
    path = tmp_path_factory.mktemp("plugin") / "pushed.py"
    path.write_text(PUSHED)
    return lambda ends: {"plugins": [str(path)], "env": {"name": "pushed", "ends": ends}}


def with_random_weights(spec):
    first = 0.3 * random_numbers(5, weight_count(**spec))
    return configure(**spec | {"agent": spec["agent"] | {"init_weights": first.tolist()}})


def fresh_agent(config, runs):
    return build.agent([config] * len(runs), build.problem(config), Clock(run_keys(0, runs)))


def compare(spec):
    """Checks one run, and returns the ways in which its episodes ended."""
    config = with_random_weights({"max_episode_steps": 7, "record_every": 5} | spec)
    run, problem = play(config, runs=2)[1], build.problem(config)
    first, world = fresh_agent(config, [1]).arrays(np.array([0])), World(config, run=1)
    p = Settings(config, world)
    kind = OneHiddenLayer if config.features["name"] == "mlp" else Linear
    learned = {"weights": kind(problem.features, problem.outputs, p.init_weights)}
    if p.critic_alpha:
        learned["critic"] = kind(problem.features, 1, first["critic"][0])
        assert learned["critic"](problem.env.start(np.full((1, 1), 0.5))) == pytest.approx(
            p.init, 0.05
        )
    policy = textbook.Softmax if problem.env.actions else textbook.Gaussian
    average = textbook.BOXES[p.name](
        world,
        policy(world, learned["weights"], p),
        learned.get("critic"),
        p,
        Optimizer(config.optimizer).step,
        Optimizer(config.optimizer).step,
    )
    assert run.arrays.keys() - {"clipped"} == learned.keys()
    for name, values in learned.items():
        assert abs(values.w - first[name][0]).max() > 1e-3
        np.testing.assert_allclose(run.arrays[name], values.w, rtol=1e-7, atol=1e-9)
    if average is not None:
        assert run.columns["average_reward"][-1] == pytest.approx(average)
    return set(world.endings)


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize("agent", AGENTS, ids=label)
def test_agent_follows_its_box(agent, kind, pushed):
    ends = "gamma" in agent
    spec = {"features": FEATURES[kind], "agent": agent | {"alpha": 0.05}}
    finite = {"env": random_task(0, ending=0.12 * ends), "episodes": 8}
    endings = compare(spec | finite) | compare(spec | pushed(ends) | {"steps": 45})
    assert endings >= ({"terminated", "truncated"} if ends else {"truncated"})


@pytest.mark.parametrize("agent", AGENTS[1:4:2], ids=label)
@pytest.mark.parametrize(
    "keys", [{"discount_updates": False}, {"sigma": 0.3}, {"variance_scaling": False}], ids=label
)
def test_options_follow_their_equations(agent, keys, pushed):
    compare(
        pushed(True) | {"features": TILES, "agent": agent | {"alpha": 0.02} | keys, "episodes": 5}
    )


@pytest.mark.parametrize("agent", AGENTS[1:4:2], ids=label)
@pytest.mark.parametrize("kind", ["lazy", "network"])
def test_actor_and_critic_each_have_an_optimizer(agent, kind):
    spec = {"env": random_task(0, ending=0.12), "features": FEATURES[kind], "episodes": 8}
    compare(spec | {"agent": agent | {"alpha": 0.02}, "optimizer": {"name": "adam", "eps": 1e-4}})


def test_three_actions_and_features_of_actions():
    compare(
        {"env": "pendulum", "features": TILES, "agent": AGENTS[4] | {"alpha": 0.1}, "steps": 40}
    )
    spec = {"env": random_task(0, ending=0.12), "features": BY_ACTION, "episodes": 8}
    compare(spec | {"agent": AGENTS[0] | {"alpha": 0.1, "entropy": 0.1}})


@pytest.mark.parametrize("kind", ["sparse", "dense", "network"])
@pytest.mark.parametrize("agent", AGENTS[1::2], ids=label)
def test_a_gaussian_is_the_same_in_any_batch(agent, kind, pushed):
    spec = pushed("gamma" in agent) | {"features": FEATURES[kind], "max_episode_steps": 9}
    check(configure(**spec, agent=agent | {"alpha": 0.02, "sigma": 0.7}, steps=30, snapshots=[11]))


@pytest.mark.parametrize("kind", ["sparse", "hashed", "dense", "network"])
@pytest.mark.parametrize("env", ["mountain_car", CAR], ids=["softmax", "gaussian"])
def test_gradients_match_finite_differences(env, kind):
    agent = {"name": "reinforce", "alpha": 1, "sigma": 0.6, "variance_scaling": False}
    config = with_random_weights(
        {"env": env, "features": FEATURES[kind], "agent": agent, "steps": 1}
    )
    theta, h = np.array(config.agent["init_weights"]), 1e-6
    steps = h * np.vstack([np.zeros(len(theta)), np.eye(len(theta)), -np.eye(len(theta))])
    lanes = fresh_agent(config, [0] * len(steps))
    lanes.load({"weights": theta + steps})
    states = np.array([[-0.3], [0.02]]).repeat(len(steps), 1)
    action = lanes.act(states)[..., :1].repeat(len(steps), -1)
    policy = lanes.policy.distribution
    if env == CAR:
        normal = stats.norm(policy.mu[0], policy.sigma[0])
        log_pi, entropy = normal.logpdf(action[0]), normal.entropy()
    else:
        log_pi, entropy = np.log(policy.pi[action[0]]), stats.entropy(policy.pi)
    for f, slope in ((log_pi, policy.log_slope(action)), (entropy, policy.entropy_slope())):
        lanes.actor.w[:] = lanes.actor.gradient(lanes.policy.x, slope).as_vector(lanes.actor.w)
        gradient = lanes.arrays(np.array([0]))["weights"][0]
        lanes.load({"weights": theta + steps})
        assert abs(gradient).max() > 0.01
        np.testing.assert_allclose(
            gradient, np.subtract(*f[1:].reshape(2, -1)) / (2 * h), atol=1e-8
        )


def start_value(task, h, gamma):
    """Of the softmax of preferences [A, S], from the task's rows alone."""
    pi, P, r = np.exp(h) / np.exp(h).sum(0), np.zeros((STATES, STATES)), np.zeros(STATES)
    for state, action, to, probability, reward in task["transitions"]:
        r[state] += pi[action, state] * probability * reward
        if to != "end":
            P[state, to] += pi[action, state] * probability
    return task["start"] @ np.linalg.solve(np.eye(STATES) - gamma * P, r)


@pytest.mark.parametrize("baseline", [{}, {"critic_alpha": 1e-9, "init": 0.5}], ids=label)
def test_the_mean_update_of_reinforce_is_the_policy_gradient(baseline):
    task, X, gamma, alpha = random_task(1, ending=0.3), random_numbers(1, STATES, 3), 0.7, 1e-7
    theta, h = random_numbers(2, ACTIONS * 3), 1e-6

    def J(theta):
        return start_value(task, theta.reshape(ACTIONS, 3) @ X.T, gamma)

    exact = np.array([J(theta + d) - J(theta - d) for d in h * np.eye(len(theta))]) / (2 * h)
    agent = {"name": "reinforce", "alpha": alpha, "gamma": gamma, "init_weights": theta.tolist()}
    ends = learn(600, env=task, features=matrix(X), agent=agent | baseline, episodes=150)
    updates = (ends - theta) / (alpha * 150)
    error = stats.sem(updates)
    assert (abs(updates.mean(0) - exact) < 4 * error).all()
    assert error.max() < 0.03 * abs(exact).max()

    pi = Categorical(theta.reshape(ACTIONS, 3) @ X.T).pi
    table = build.problem(
        configure(env=task, agent=agent | {"init_weights": None}, steps=1)
    ).env.mdp
    value, slope = policy_gradient(PolicyIteration(table), pi, gamma)
    assert value == pytest.approx(J(theta))
    np.testing.assert_allclose((slope @ X).ravel(), exact, atol=1e-8)


def test_step_t_counts_by_gamma_to_the_t_and_by_the_return_from_t():
    rows = [[s, a, s + 1 if s < 2 else "end", 1, (1, 2, 8)[s]] for s in range(3) for a in (0, 1)]
    agent = {"name": "reinforce", "alpha": 1, "gamma": 0.5}
    (theta,) = learn(env=mdp(rows, [1, 0, 0]), features="tabular", agent=agent, episodes=1)
    returns, slope = np.array([1 + 1 + 2, 2 + 4, 8]), 0.5
    np.testing.assert_allclose(abs(theta.reshape(2, 3)), [slope * returns * [1, 0.5, 0.25]] * 2)


def test_a_softmax_of_huge_preferences():
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        policy = Categorical(np.array([[999.0, 1000], [1001, -1000], [1002, 0]]))
        assert np.isfinite(policy.entropy_slope()).all()
    np.testing.assert_allclose(
        policy.pi.T, [[0.03511903, 0.25949646, 0.70538451], [1, 0, 0]], atol=1e-8
    )


def test_a_spread_that_is_pushed_for_long_stays_within_bounds():
    frame = Frame.of(Space.box({"a": (-np.inf, np.inf)}))
    policy = Gaussian(np.array([[0, 0], [-1e300, 1e300]]), frame, np.array(2.0), False)
    np.testing.assert_allclose(policy.sigma, [[0.2, 3.8]])
    assert np.isfinite(policy.log_slope(np.ones((1, 2)))).all()


def test_a_gaussian_draws_normal_actions():
    frame = Frame.of(Space.box({"a": (0, 4)}))
    policy = Gaussian(np.array([[0.5], [0]]), frame, np.array(0.3), True)
    actions = policy.sample(np.random.default_rng(0).random((2, 5000)))[0]
    assert stats.kstest(actions, stats.norm(3, 0.3).cdf).pvalue > 0.01


def test_the_gradient_uses_the_action_before_clipping():
    """Every action lies far past the box. Clipped, all would move the mean in the same way."""
    agent = {"name": "actor_critic", "alpha": 1e-3, "init_weights": [50, 0]}
    means = learn(400, env=CAR, features="constant", agent=agent, episodes=1, max_episode_steps=1)[
        :, 0
    ]
    assert stats.kstest((means - 50) / 1e-3, "norm").pvalue > 0.01


def test_the_actor_goes_on_learning_where_nothing_ends():
    agent = {"name": "actor_critic", "alpha": 0.1, "gamma": 0.5}
    early, late = (learn(env="two_loops", agent=agent, steps=steps) for steps in (200, 400))
    assert abs(late - early).max() > 0.01


def test_results_give_the_critic_and_the_policy(tmp_path):
    agent = {"name": "actor_critic", "alpha": 1e-12, "init": -3, "init_weights": [0, np.log(3)]}
    spec = {"env": "short_corridor", "agent": agent, "runs": 20, "episodes": 1, "evaluate": 100}
    results = rlexp.run(spec, out=tmp_path / "softmax", workers=1)
    assert results.values([0, 2]) == pytest.approx([-3, -3])
    assert results.probabilities(1) == pytest.approx([0.25, 0.75])
    assert results.policy([0, 1]).tolist() == [1, 1]
    played = [results.arrays(run=run)["greedy_return"][0] for run in range(20)]
    assert abs(np.mean(played) - (2 * 0.75 - 4) / (0.75 * 0.25)) < 4 * stats.sem(played) < 2

    agent = {"name": "reinforce", "alpha": 1e-12, "init_weights": [0.25, 7, 0.25, 7, 0, 0, 0, 0]}
    spec = {"env": CAR, "features": {"name": "aggregation", "groups": 2}, "agent": agent}
    results = rlexp.run(
        spec | {"runs": 1, "episodes": 1, "max_episode_steps": 5}, out=tmp_path / "car", workers=1
    )
    assert results.policy([[-1, -0.05], [-1, 0.05]]) == pytest.approx(np.array([[0.25], [1]]))
    with pytest.raises(rlexp.InputError, match="learns no values"):
        results.values([0, 0])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"env": "pendulum", "agent": {"name": "reinforce", "gamma": 0.9}}, "never ends"),
        ({"env": CAR, "agent": {"name": "sarsa"}}, "needs discrete actions"),
        ({"env": CAR, "agent": {"name": "td"}}, "needs discrete actions"),
        ({"env": CAR, "agent": {"name": "reinforce", "init": 1}}, "critic_alpha"),
        ({"env": CAR, "agent": {"name": "reinforce", "init_weights": [0]}}, "need 1296"),
        ({"env": random_task(0, 0.1), "features": BY_ACTION, "agent": AGENTS[2]}, "need `rows`"),
        ({"env": CAR, "agent": AGENTS[3], "optimizer": "obgd"}, "entropy"),
        ({"env": CAR, "features": TILES | {"wrap": [2]}, "agent": AGENTS[0]}, "0 to 1"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(rlexp.InputError, match=message):
        configure(**spec | {"agent": spec["agent"] | {"alpha": 0.1}}, steps=10)
