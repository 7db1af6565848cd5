"""The example plugins, their place in a run's identity, and the checks of faulty ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import rlexp

EXAMPLES = Path(__file__).parents[2] / "docs" / "plugins"


@pytest.fixture
def spec(tmp_path):
    """The examples, copied so that a test can edit them."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    return {
        "plugins": [tmp_path / name for name in ("slow_target.py", "haar.py", "windy_line.py")],
        "env": "windy_line",
        "features": "haar",
        "agent": {"name": "slow_target", "alpha": 0.05},
        "runs": 3,
        "episodes": 30,
    }


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_checker_takes_a_spec_that_evaluates():
    agent = {"name": "sarsa", "alpha": 0.1}
    rlexp.check({"env": "cliff_walking", "agent": agent, "episodes": 5, "evaluate": 2})


def test_the_examples_pass_the_checker_and_learn(tmp_path):
    rlexp.check(EXAMPLES / "windy.yaml")
    results = rlexp.run(EXAMPLES / "windy.yaml", out=tmp_path, workers=1)
    row = results.summary.set_index("agent.tau").loc[0.1]
    assert row.final > -40  # going straight takes about 26 steps
    assert (results.policy([[0.3], [0.6], [0.9]], row.config) == 1).all()


def test_target_weights_that_follow_at_once_give_q_learning_on_a_task_without_ties(spec, tmp_path):
    """Its greedy choice is the next state's best, so only the order of picking A' can differ."""
    shared = {"alpha": 0.05, "epsilon": 1}
    spec["agent"] = [{"name": "slow_target", "tau": 1} | shared, {"name": "q_learning"} | shared]
    results = rlexp.run(
        spec | {"episodes": 3, "max_episode_steps": 99}, out=tmp_path / "out", workers=1
    )
    assert results.weights(0).any()
    np.testing.assert_allclose(results.weights(0), results.weights(1), atol=1e-10)


def test_a_plugins_trace_and_random_numbers_need_no_code_for_resets(tmp_path):
    (tmp_path / "mine.py").write_text("""
import rlexp

@rlexp.register("my_sarsa")
class MySarsa(rlexp.Control):
    jitter: rlexp.Floats = rlexp.param(0.0, "Noise on the step size")

    def setup(self):
        self.add_trace()
        self.noise = self.random("jitter")

    def update(self, step):
        value, gradient = self.values.at(step.x, step.action)
        self.z.decay(0.5 * self.gamma)
        self.z.add(gradient, 1 + self.jitter * self.noise.draw()[0])
        self.z.add_to_weights(step.alpha * (step.target - value))
""")
    agent = {"name": ["sarsa", "my_sarsa"], "alpha": 0.02, "lambda": 0.5, "jitter": [0, 0.1]}
    spec = {"plugins": [tmp_path / "mine.py"], "env": "mountain_car", "agent": agent, "runs": 1}
    spec |= {"episodes": 3, "max_episode_steps": 100}
    rlexp.check(spec)
    results = rlexp.run(spec, out=tmp_path / "out", workers=1)
    np.testing.assert_array_equal(results.weights(0), results.weights(1))
    assert not np.array_equal(results.weights(0), results.weights(2))


def test_a_plugins_parameters_are_validated_and_listed(spec, cli):
    with pytest.raises(rlexp.InputError, match=r"agent\.tau: must be at most 1"):
        rlexp.run(spec | {"agent": {"name": "slow_target", "alpha": 0.1, "tau": 2}})
    assert "How fast the target" in cli("list", "slow_target", "--plugin", "slow_target.py").stdout


def test_changed_code_is_a_new_configuration_but_spares_built_in_ones(spec, tmp_path):
    spec |= {"env": "random_walk", "features": ["haar", "tabular"], "episodes": 2}
    spec["agent"] = {"name": "td", "alpha": 0.1}
    old = rlexp.run(spec, out=tmp_path / "out", workers=1)
    edit(tmp_path / "haar.py", "1.0, -1.0", "2.0, -2.0")
    new = rlexp.run(spec, out=tmp_path / "out", workers=1)
    assert [*(old.summary.config == new.summary.config)] == [False, True]
    assert not np.array_equal(old.weights(0), new.weights(0))
    assert len(rlexp.load(tmp_path / "out", all=True).summary) == 3
    with pytest.raises(rlexp.InputError, match="moved or changed"):
        old.values([0], config=0)


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("windy_line.py", "0.2 * u", "0.2 * u[0]", r"start must give states as float \(1, 13\)"),
        ("windy_line.py", "position[0] >= 1", "position >= 1", "terminations as bool"),
        ("windy_line.py", "self.wind * u", "self.wind * u.mean()", "other results among other"),
        (
            "windy_line.py",
            "        position =",
            "        state += 0.01\n        position =",
            "changes its arg",
        ),
        ("windy_line.py", "import rlexp", "import rlexp\n1 / 0", "line 6: ZeroDivisionError"),
        (
            "haar.py",
            "1 + self.space",
            "2 + self.space",
            r"as float \(13, 9\), not float64 \(13, 8\)",
        ),
        ("haar.py", '"haar"', '"tiles"', "two parts are registered"),
        ("slow_target.py", "step.alpha * delta", "step.alpha * delta.mean()", "lanes leak"),
        (
            "slow_target.py",
            "* delta",
            "* delta * __import__('random').random()",
            "one try to the next",
        ),
        (
            "slow_target.py",
            "self.slow = ",
            "self.table = self.alpha[:1]; self.slow = ",
            "one row for each lane",
        ),
    ],
)
def test_the_checker_finds(spec, tmp_path, file, old, new, complaint):
    edit(tmp_path / file, old, new)
    with pytest.raises(rlexp.InputError, match=complaint):
        rlexp.check(spec)


def test_one_configuration_that_raises_spares_the_others(spec, tmp_path, cli):
    failure = "if (self.tau == 0.5).any() and not __import__('os').path.exists('mended'): 1 / 0"
    edit(
        tmp_path / "slow_target.py",
        "w = self.values.w\n",
        f"w = self.values.w\n        {failure}\n",
    )
    command = "run", "windy.yaml", "--set", "agent.tau=0.1,0.5,1", "--runs", "2", "--episodes", "2"
    failed = cli(*command, code=1)
    assert failed.stderr.count("ZeroDivisionError") == 1 and "slow_target.py" in failed.stderr
    assert len([*tmp_path.glob("results/windy/*/run_*.csv")]) == 6
    (tmp_path / "mended").touch()
    assert "2 runs in" in cli(*command).stderr


def test_a_plugin_that_prints_or_exits(spec, tmp_path, capsys):
    edit(tmp_path / "haar.py", "import rlexp", "import rlexp\nprint('hello')")
    edit(tmp_path / "slow_target.py", "w = self.values.w\n", "raise SystemExit(0)\n")
    for workers in (1, 2):
        with pytest.raises(rlexp.RunError, match="SystemExit"):
            rlexp.run(spec, out=tmp_path / "out", workers=workers)
    assert capsys.readouterr() == ("", "hello\nhello\n")
    edit(tmp_path / "haar.py", "print('hello')", "raise SystemExit(0)")
    with pytest.raises(rlexp.InputError, match=r"haar\.py, line \d+: SystemExit"):
        rlexp.check(spec)


def test_a_module_in_a_package_beside_the_spec(tmp_path):
    package = tmp_path / "my_tasks"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "task.py").write_text(
        "import rlexp\nfrom .rewards import LAST\n"
        "@rlexp.register('one')\nclass One(rlexp.FiniteTask):\n"
        "    def setup(self): self.define([(0, 0, -1, 1, LAST)], [1])\n"
    )
    (tmp_path / "spec.yaml").write_text("{plugins: [my_tasks.rewards, my_tasks.task], env: one}")
    for reward in (2, 3):
        (package / "rewards.py").write_text(f"LAST = {reward}")
        assert rlexp.solve(tmp_path / "spec.yaml")[0]["values"] == [reward]


def test_a_plugins_own_column_is_logged_scored_and_is_all_that_it_adds(tmp_path):
    agent = {"name": ["tidbd", "td"], "alpha": 0.05, "lambda": 0.5, "theta": [0, 1]}
    spec = {"plugins": [EXAMPLES / "tidbd.py"], "env": "random_walk", "runs": 2, "episodes": 9}
    results = rlexp.run(spec | {"agent": agent}, out=tmp_path, workers=1)
    np.testing.assert_allclose(results.weights(0), results.weights(2), atol=1e-12)
    scored = spec | {"agent": agent | {"name": "tidbd"}, "metric": "mean_alpha"}
    fixed, adapted = rlexp.run(scored, out=tmp_path, workers=1).summary["final"]
    assert fixed == pytest.approx(0.05) and abs(adapted - 0.05) > 1e-5


def test_an_agent_with_its_own_policy_and_named_arrays(tmp_path):
    """Action 1 pays 1 and action 0 nothing, so the greedy policy would earn exactly 1."""
    env = {"name": "mdp", "start": [1], "transitions": [[0, a, "end", 1, a] for a in (0, 1)]}
    agent = {"name": "double_q", "alpha": 1, "temperature": 1}
    spec = {"plugins": [EXAMPLES / "double_q.py"], "env": env, "agent": agent, "runs": 2}
    spec |= {"episodes": 60, "snapshots": [1], "evaluate": 1000}
    rlexp.check(spec)
    results = rlexp.run(spec, out=tmp_path, workers=1)
    arrays, softmax = results.arrays(), np.e / (1 + np.e)
    assert (
        arrays["first"].tolist()
        == arrays["second"].tolist()
        == results.values(0).tolist()
        == [0, 1]
    )
    assert results.probabilities(0) == pytest.approx([1 - softmax, softmax])
    assert results.policy([0]) == [1] and results.values(0, snapshot=1).sum() <= 0.5
    assert arrays["greedy_return"][-1] == pytest.approx(softmax, abs=4 * 0.014)


def test_state_in_containers_a_key_named_behavior_and_a_trace_with_restart(tmp_path):
    (tmp_path / "mine.py").write_text("""
import numpy as np, rlexp

@rlexp.register("mine")
class Mine(rlexp.Control):
    behavior: str = rlexp.param("calm", "Means nothing to rlexp")
    columns = (rlexp.Column("paid", aggregate="sum"), rlexp.Column("rate", aggregate="mean"))

    def setup(self):
        self.add_trace()
        self.kept = {"ones": [np.ones(len(self.alpha))]}

    def restart(self, lanes):
        pass

    def update(self, step):
        self.paid = self.rate = step.reward
        value, gradient = self.values.at(step.x, step.action)
        self.z.decay(0.9 * self.gamma)
        self.z.add(gradient, self.kept["ones"][0])
        self.z.add_to_weights(step.alpha * (step.target - value))
""")
    agent = {"name": ["sarsa", "mine"], "alpha": 0.1, "lambda": 0.9}
    spec = {"plugins": [tmp_path / "mine.py"], "env": "cliff_walking", "agent": agent, "runs": 2}
    spec |= {"episodes": 4, "max_episode_steps": 30}
    rlexp.check(spec)
    results = rlexp.run(spec, out=tmp_path / "out", workers=1)
    np.testing.assert_array_equal(results.weights(0), results.weights(1))
    rows = results.curves.dropna(subset="paid")
    assert len(rows) == 8 and (rows.paid == rows["return"]).all()
    np.testing.assert_allclose(rows.rate, rows["return"] / rows.steps)


def test_an_optimizer_and_an_approximator_from_a_plugin(tmp_path):
    (tmp_path / "mine.py").write_text("""
import numpy as np, rlexp

@rlexp.register("momentum")
class Momentum(rlexp.Optimizer):
    beta: rlexp.Floats = rlexp.param(0.5, "How slowly the velocity forgets")

    def setup(self):
        self.velocity = np.zeros_like(self.w)

    def change(self, g, alpha):
        self.velocity = self.beta * self.velocity + g
        return alpha * self.velocity

class Exponential(rlexp.Approximator):
    def of(self, x):
        return np.exp(self.w.T)

    def at(self, x, action):
        return np.exp(self.w[:, 0]), rlexp.DenseGradient(np.exp(self.w))

    @classmethod
    def tabulate(cls, features, outputs, weights, x):
        return np.exp(weights)[:, :, None] * x.T

@rlexp.register("positive")
class Positive(rlexp.Features):
    approximator, linear, size = Exponential, False, 1

    def setup(self):
        pass

    def encode(self, points):
        return np.ones((points.shape[1], 1))
""")
    env = {"name": "mdp", "start": [1], "transitions": [[0, 0, "end", 1, 2]]}
    spec = {"plugins": [tmp_path / "mine.py"], "env": env, "features": "positive", "episodes": 2}
    spec |= {"agent": {"name": "td", "alpha": 0.1}, "optimizer": "momentum", "runs": 1}
    rlexp.check(spec)
    w = 0.1 + 0.1 * (0.5 + (2 - np.exp(0.1)) * np.exp(0.1))
    assert rlexp.run(spec, out=tmp_path / "out", workers=1).values(0) == pytest.approx(np.exp(w))
