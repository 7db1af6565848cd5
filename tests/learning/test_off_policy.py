"""Features that each run draws, the off-policy tasks, and named policies."""

from itertools import combinations

import numpy as np
import pytest
from learning_kit import configure, learn, matrix, play, random_policy, random_task
from scipy import stats

import rlexp
from rlexp.core.randomness import run_keys
from rlexp.registry import build
from rlexp.solutions.reference_levels import reference_levels

TD = {"name": "td", "alpha": 0.05}
COLLISION = {"env": "collision", "agent": TD, "steps": 200}
WALK = {"name": "random_walk", "states": 3, "controlled": True}
RIGHTWARD = {"table": [[0.4, 0.6]] * 3}


def rows_of(config, run):
    problem = build.problem(config).of_run(run_keys(config.seed, run))
    return problem.features.matrix(np.arange(problem.env.space.states)[None])


def test_every_choice_of_active_features_is_as_likely():
    features = build.problem(configure(**COLLISION)).features
    drawn = features.for_runs(run_keys(0, np.arange(500))).table.reshape(-1, 3)
    subsets, counts = np.unique(np.sort(drawn), axis=0, return_counts=True)
    assert subsets.tolist() == [*map(list, combinations(range(6), 3))]
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("agent", [TD, TD | {"buffer": 9}, {"name": "lstd"}], ids=str)
def test_a_run_learns_and_is_scored_as_with_its_features_written_out(agent):
    config = configure(**COLLISION | {"agent": agent})
    assert not np.array_equal(rows_of(config, 1), rows_of(config, 2))
    for number, run in enumerate(play(config, 3)):
        written = configure(
            **COLLISION | {"agent": agent}, features=matrix(rows_of(config, number))
        )
        for name, column in play(written, 3)[number].columns.items():
            np.testing.assert_allclose(run.columns[name], column, atol=1e-7)


@pytest.mark.parametrize("agent", ["lstd", "fqi"])
def test_a_batch_learner_fits_its_runs_own_features(agent, tmp_path):
    spec = {"env": "collision", "agent": agent, "data": {"episodes": 30}, "runs": 2}
    spec |= {"iterations": 3} if agent == "fqi" else {}
    written = spec | {"features": matrix(rows_of(configure(**COLLISION), 1))}
    own = rlexp.run(spec, out=tmp_path / "drawn", workers=1)
    same = rlexp.run(written, out=tmp_path / "written", workers=1)
    np.testing.assert_allclose(own.values(range(8), run=1), same.values(range(8), run=1), atol=1e-5)


def test_values_answers_and_levels_are_those_of_each_runs_features(tmp_path):
    spec = COLLISION | {"runs": 3}
    results, (answers,) = rlexp.run(spec, out=tmp_path, workers=1), rlexp.solve(spec)
    true, share = 0.9 ** np.arange(7, -1, -1), np.array([2, 4, 6, 8, 8, 4, 2, 1]) / 35
    best = []
    for run in range(3):
        X, root = rows_of(configure(**spec), run), np.sqrt(share)
        learned = results.values(np.arange(8), run=run).ravel()
        np.testing.assert_allclose(learned, X @ results.weights(run=run))
        fit = np.linalg.lstsq(root[:, None] * X, root * true)[0]
        best.append(np.linalg.norm(root * (X @ fit - true)))
    np.testing.assert_allclose(answers["best_rmsve_by_run"], best, atol=1e-9)
    levels = reference_levels(results.stored, results.stored.records[0])
    assert levels["best possible"] == pytest.approx(np.mean(best))
    assert levels["TD's fixed point"] == pytest.approx(np.mean(answers["td_rmsve_by_run"]))


def test_tree_backup_and_vtrace_agree_only_under_a_deterministic_target():
    def difference(**spec):
        agent = spec.pop("agent", {}) | {"alpha": 0.05, "lambda": 0.9, "gamma": 0.9}
        one, other = (
            learn(**spec, agent=agent | {"name": name}, steps=200)
            for name in ("tree_backup", "vtrace")
        )
        return abs(one - other).max()

    policies = {"policy": random_policy(3), "behavior": random_policy(4)}
    assert difference(env="collision") == 0
    assert difference(env=random_task(0, ending=0.1), agent=policies) > 0.01


def test_hybrid_td_is_td_on_policy():
    spec = {"env": "boyan_chain", "episodes": 10}
    agent = TD | {"lambda": 0.7}
    hybrid = learn(**spec, agent=agent | {"name": "htd"})
    np.testing.assert_allclose(hybrid, learn(**spec, agent=agent))


def test_a_controlled_walk_has_the_gamblers_ruin_values():
    spec = {"env": WALK, "agent": TD | {"policy": RIGHTWARD}}
    wins = (1 - (2 / 3) ** np.arange(1, 4)) / (1 - (2 / 3) ** 4)
    np.testing.assert_allclose(rlexp.solve(spec)[0]["values"], 2 * wins - 1)
    jumping = {"name": "random_walk", "states": 9, "jump": 3, "controlled": [False, True]}
    plain, controlled = rlexp.solve({"env": jumping, "agent": TD})
    np.testing.assert_allclose(plain["values"], controlled["values"], atol=1e-12)


def test_a_policy_is_shown_by_its_name_which_changes_no_folder(tmp_path):
    spec = {"env": WALK, "steps": 10, "runs": 2}
    named = RIGHTWARD | {"name": "rightward"}
    assert (
        configure(**spec, agent=TD | {"policy": named}).name
        == configure(**spec, agent=TD | {"policy": RIGHTWARD}).name
    )
    policies = [named, {"table": [[0.9, 0.1]] * 3}, "uniform"]
    results = rlexp.run(spec | {"agent": TD | {"policy": policies}}, out=tmp_path, workers=1)
    first, second, third = results.summary["agent.policy"]
    assert (first, second[:7], third) == ("rightward", "table #", "uniform")
    titles = [record.title(["agent.policy", "agent.behavior"]) for record in results.stored.records]
    assert titles[0] == "policy rightward, behavior rightward"
    assert not set("{[") & set("".join(titles))


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"features": {"name": "random_binary", "active": 7}}, "at most `size`"),
        ({"env": "mountain_car", "features": "random_binary"}, "need a discrete task"),
        ({"agent": TD | {"expected": True}}, "the same features in every run"),
        ({"agent": TD | {"policy": {"name": "mine"}}}, "the table needs 8 rows"),
        ({"agent": TD | {"policy": {"table": "forward!"}}}, "the table needs 8 rows"),
        ({"agent": TD | {"policy": {"name": [[1]]}}}, "must be text"),
    ],
)
def test_what_cannot_work_is_refused(changes, complaint):
    with pytest.raises(rlexp.InputError, match=complaint):
        configure(**COLLISION | changes)
