"""Scores, and a run's weights, values and policy, from Python."""

import numpy as np
import pytest
from scipy import stats

import rlexp

CAR = {"env": "mountain_car", "agent": {"name": "sarsa", "alpha": "0.5/8"}, "runs": 3}


@pytest.fixture
def run(tmp_path):
    return lambda spec: rlexp.run(spec, out=tmp_path, workers=1)


def assert_estimates(row, by, scores):
    expected = (
        np.mean(scores),
        *stats.t.interval(0.95, len(scores) - 1, np.mean(scores), stats.sem(scores)),
    )
    np.testing.assert_allclose([row[by], row[f"{by}_low"], row[f"{by}_high"]], expected, rtol=1e-9)


def test_scores_by_episode_and_nothing_is_printed(run, capfd):
    results = run(CAR | {"episodes": 20})
    steps = results.curves.pivot(index="run", columns="episode", values="steps").to_numpy()
    assert_estimates(results.summary.iloc[0], "mean", steps.mean(1))
    assert_estimates(results.summary.iloc[0], "final", steps[:, -2:].mean(1))
    assert capfd.readouterr() == ("", "")


def test_a_run_is_not_flattered_by_leaving_out_the_episode_that_it_is_stuck_in(run):
    rows = [[0, 0, "end", 0.9, 1], [0, 0, 1, 0.1, 0], [1, 0, 1, 1, -1]]
    spec = {"env": {"name": "mdp", "start": [1, 0], "transitions": rows}, "runs": 1, "steps": 300}
    results = run(spec | {"agent": {"name": "sarsa", "alpha": 0.1}, "max_episode_steps": 500})
    assert results.curves.end.tolist()[-2:] == ["terminated", "truncated"]
    assert results.summary.final[0] == -499


def test_row_zero_counts_in_no_score(run):
    results = run({"env": "boyan_chain", "agent": {"name": "td", "alpha": 0.1}, "episodes": 10})
    errors = results.curves.pivot(index="run", columns="episode", values="rmsve").to_numpy()
    assert errors.shape == (30, 11)
    assert_estimates(results.summary.iloc[0], "mean", errors[:, 1:].mean(1))
    assert_estimates(results.summary.iloc[0], "final", errors[:, -1])


def test_weights_values_and_policy_at_the_end_and_at_snapshots(run):
    spec = CAR | {"features": {"name": "fourier", "order": 1}, "max_episode_steps": 100}
    short = run(spec | {"episodes": 2}).weights(run=1)
    results = run(spec | {"episodes": 4, "snapshots": [2, "200 steps"]})
    np.testing.assert_array_equal(results.weights(run=1, snapshot=2), short)
    np.testing.assert_array_equal(results.weights(run=1, snapshot="200 steps"), short)
    # In the corner where both scaled coordinates are 0, every Fourier feature is 1.
    expected = results.weights().reshape(3, 4).sum(1)
    np.testing.assert_allclose(results.values([-1.2, -0.07]), expected)
    np.testing.assert_allclose(results.values([[-5, -5]] * 2), [expected] * 2)
    assert results.policy([-1.2, -0.07]) == expected.argmax()
    for attempt in (
        lambda: results.values([0]),
        lambda: results.weights(run=3),
        lambda: results.weights("x"),
        lambda: results.best("last"),
    ):
        with pytest.raises(rlexp.InputError):
            attempt()


def test_slow_growth_is_pointed_out_before_it_counts_as_divergence(run):
    results = run(
        {
            "env": "baird",
            "agent": {"name": ["td", "tdc"], "alpha": 0.005, "beta": 0.05},
            "steps": 1000,
        }
    )
    assert [*results.summary.diverged] == [0, 0]
    assert [note.split(":")[0] for note in results.notes if "growing" in note] == ["td"]
    assert any("off-policy" in note for note in results.notes)


def test_slow_growth_is_pointed_out_in_episodic_control_too(run):
    env = {"name": "mdp", "start": [1, 0], "transitions": [[0, 0, 1, 1, 0], [1, 0, "end", 1, 1]]}
    agent, features = (
        {"name": "sarsa", "alpha": [0.1, 0.44]},
        {"name": "matrix", "rows": [[1], [2]]},
    )
    results = run({"env": env, "features": features, "agent": agent, "runs": 1, "episodes": 200})
    assert not results.summary.diverged.any()
    assert [note.split(":")[0] for note in results.notes if "diverging" in note] == ["alpha 0.44"]


def test_states_of_a_grid_by_number_or_by_coordinates(run):
    results = run(CAR | {"env": "cliff_walking", "episodes": 3})
    by_number = results.values([36, 25])
    assert by_number.shape == (2, 4) and by_number.all()
    np.testing.assert_array_equal(results.values([(3, 0), (2, 1)]), by_number)
    np.testing.assert_array_equal(results.values((3, 0)), by_number[0])
    with pytest.raises(rlexp.InputError, match="coordinates"):
        results.values((4, 0))


def test_softmax_makes_one_configuration_of_every_epsilon(run):
    agent = CAR["agent"] | {"epsilon": [0, 0.3], "temperature": 1}
    results = run(CAR | {"agent": agent, "steps": 5})
    assert len(results.summary) == 1 and any("place of epsilon" in note for note in results.notes)


def test_one_policy_written_in_two_ways_is_on_policy(run):
    agent = {
        "name": "td",
        "alpha": 0.1,
        "policy": "uniform",
        "behavior": {"table": [[0.5] * 2] * 7},
    }
    assert not any(
        "off-policy" in n for n in run({"env": "baird", "agent": agent, "steps": 5}).notes
    )


@pytest.mark.parametrize("agent", ["batch_mc", "lstd"])
def test_least_squares_bootstraps_a_cut_episode_from_its_own_fit(run, agent):
    env = {"name": "mdp", "start": [1], "transitions": [[0, 0, 0, 1, 1]]}
    spec = {"env": env, "agent": {"name": agent, "gamma": 0.9}, "max_episode_steps": 5}
    np.testing.assert_allclose(run(spec | {"runs": 1, "episodes": 3}).weights(), [1 / (1 - 0.9)])


@pytest.mark.parametrize(
    ("agent", "optimizer", "advice"),
    [
        ({"name": "sarsa", "alpha": 1}, "sgd", ["alpha 1/8?"]),
        ({"name": "sarsa", "alpha": 1}, "obgd", []),
        ({"name": "reinforce", "alpha": 1}, "sgd", []),
        ({"name": "actor_critic", "alpha": 0.01, "critic_alpha": 1}, "sgd", ["critic_alpha 1/8?"]),
    ],
)
def test_only_a_step_that_overshoots_a_value_is_called_too_large(run, agent, optimizer, advice):
    spec = {"env": "mountain_car", "agent": agent, "optimizer": optimizer, "runs": 1}
    notes = run(spec | {"episodes": 1, "max_episode_steps": 2}).notes
    assert [note.split("Did you mean ")[1] for note in notes if "tilings" in note] == advice


def test_a_greedy_score_that_measures_the_time_limit_is_pointed_out(run):
    results = run(CAR | {"episodes": 1, "max_episode_steps": 20, "evaluate": 2})
    assert any(
        "in 3 of 3 runs the greedy policy's episodes were truncated" in n for n in results.notes
    )


def test_least_squares_on_many_features_of_which_few_are_seen(run):
    rows = [[state, 0, state + 1, 1, 1] for state in range(99)] + [[99, 0, "end", 1, 1]]
    env = {"name": "mdp", "start": [0] * 90 + [1] + [0] * 9, "transitions": rows}
    results = run({"env": env, "agent": {"name": "lstd", "init": 3}, "runs": 2, "episodes": 2})
    np.testing.assert_allclose(results.weights(), [3] * 90 + [*range(10, 0, -1)])
