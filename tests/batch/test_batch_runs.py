"""Collecting, scoring, averagers, and what the data does not cover."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from batch_kit import EVERY_STATE, configure, finish, fit, random_log, saved
from sklearn.neighbors import KNeighborsRegressor

import rlexp
from rlexp.agents.batch import fitted
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.engine.fitting import returns
from rlexp.engine.fitting.collecting import collect
from rlexp.engine.runs import Lane, at_snapshot
from rlexp.experiment.tuning import spread_step_sizes
from rlexp.registry import build
from rlexp.spec.load import load_spec

PUDDLE = {"env": "puddle_world", "data": {"episodes": 20}, "max_episode_steps": 25, "evaluate": 3}
FQI = {"name": "fqi", "gamma": 0.9}
NEIGHBORS, TREES = {"name": "neighbors", "k": 3}, {"name": "trees", "trees": 3}
FROZEN, NETWORK = TREES | {"frozen": True}, {"name": "mlp", "layers": [4], "precision": "float32"}
SBEED = {"name": "sbeed", "gamma": 0.9, "alpha": 0.01, "updates": 20}


def collected(**spec):
    working = collect([Lane(configure(agent=FQI, **spec), run) for run in range(2)])
    try:
        while True:
            next(working)
    except StopIteration as done:
        return done.value


@pytest.mark.parametrize("env", ["cliff_walking", "puddle_world", "CartPole-v1", "chain_walk"])
@pytest.mark.parametrize(("unit", "count"), [("episodes", 37), ("steps", 203)])
def test_each_run_collects_what_was_asked(env, unit, count):
    data, other = collected(env=env, data={unit: count}, features="constant", max_episode_steps=12)
    assert {"episodes": len(data.lengths), "steps": len(data)}[unit] == count
    assert data.lengths.max() == 12 and data.last[data.terminated].all()
    (inner,) = (~data.last).nonzero()
    assert (data.next_observation[:, inner] == data.observation[:, inner + 1]).all()
    assert data.action.tolist() != other.action.tolist()


def test_an_agents_own_columns_are_logged(monkeypatch):
    monkeypatch.setattr(fitted.FQI, "columns", (Column("updated"),))
    spec = {"env": "chain_walk", "data": {"steps": 20}, "features": NETWORK, "iterations": 2}
    assert fit(**spec, agent=FQI | {"updates": 3})[0].columns["updated"].tolist() == [3, 6]


def test_the_behaviour_acts():
    data, _ = collected(env="chain_walk", data={"steps": 50, "behavior": "Right"})
    assert data.action.all()


@pytest.mark.parametrize(
    ("features", "agent"),
    [(NEIGHBORS, FQI), (TREES, FQI), ("fourier", FQI | {"name": "lspi"}), (NETWORK, SBEED)],
    ids=str,
)
def test_a_run_is_the_same_in_any_batch_and_at_its_snapshots(features, agent):
    config = configure(**PUDDLE, features=features, agent=agent, iterations=3, snapshots=[2])
    (alone,) = finish([Lane(config, 1)])
    among = finish([Lane(replace(config, seed=5), 0), Lane(config, 1)])[1]
    ours, theirs = alone.columns | alone.arrays, among.columns | among.arrays
    assert all(ours[name].tobytes() == theirs[name].tobytes() for name in ours)

    (shorter,) = finish(
        [Lane(configure(**PUDDLE, features=features, agent=agent, iterations=2), 1)]
    )
    points = np.random.default_rng(0).random((2, 50))
    then, there = (
        build.learned_agent(config, 1, arrays).predict(points)
        for arrays in (at_snapshot(alone.arrays, 0), shorter.arrays)
    )
    assert (then == there).all()
    assert shorter.columns["return"].tolist() == alone.columns["return"][:2].tolist()


@pytest.mark.parametrize("features", [NEIGHBORS, FROZEN, FROZEN | {"min_leaf": 4}], ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_an_averager_contracts(features, seed):
    change = fit(**PUDDLE, features=features, agent=FQI, seed=seed)[0].columns["change"]
    assert change[-1] > 0 and (change[1:] <= 0.9 * change[:-1] + 1e-12).all()


def test_neighbors_are_scikit_learns():
    (data, _), points = collected(**PUDDLE), np.random.default_rng(0).random((50, 2))
    targets = data.reward
    for _ in range(3):
        models = [
            KNeighborsRegressor(3).fit(
                data.observation.T[data.action == a], targets[data.action == a]
            )
            for a in np.unique(data.action)
        ]
        following = np.max([model.predict(data.next_observation.T) for model in models], 0)
        targets = data.reward + 0.9 * ~data.terminated * following
    _, learned = fit(**PUDDLE, features=NEIGHBORS, agent=FQI, iterations=3)
    expected = np.array([model.predict(points) for model in models])
    assert learned.predict(points.T) == pytest.approx(expected)


def test_stored_trees_find_the_leaves_that_scikit_learn_does():
    config, (data, _) = configure(**PUDDLE, features=TREES, agent=FQI), collected(**PUDDLE)
    forest = build.problem(config).features
    model = forest.regressor(forest, data.action.max() + 1)
    model.begin(data, np.ones(1, np.uint64))
    model.fit(targets := 1e-12 * data.observation.prod(0))
    assert (model.encode(data.states.observation) == model.x).all()
    assert model.on_data().take(data.pair) * 1e12 == pytest.approx(targets * 1e12, abs=1e-7)


def test_played_returns_agree_with_exact_ones(monkeypatch):
    spec = {"env": {"name": "FrozenLake-v1", "from_table": True}, "data": {"episodes": 1500}}
    spec |= {"agent": FQI, "iterations": 8, "record_every": 8, "evaluate": 2000}
    exact = fit(**spec)[0].columns
    monkeypatch.setattr(returns, "MOST_EXACT", 0)
    played = fit(**spec)[0].columns
    assert exact["return"] > 0.2 and played["return"] != exact["return"]
    for name, spread in {"return": 0.5, "discounted_return": 0.15, "steps": 30}.items():
        assert played[name] == pytest.approx(exact[name], abs=4 * spread / 2000**0.5)


@pytest.fixture
def costly(tmp_path):
    """Every step costs. Action 0 is never taken, and on the right half neither is action 1."""
    rng = np.random.default_rng(0)
    x, following = rng.random((2, 600))
    action = np.where(x > 0.5, 2, rng.integers(1, 3, 600))
    log = {"state": x, "action": action, "reward": -1 - 5 * x, "next_state": following}
    return saved(pd.DataFrame(log | {"terminated": False}), tmp_path)


@pytest.mark.parametrize(
    ("features", "agent"),
    [
        *((features, FQI) for features in ("tiles", "rbf", NEIGHBORS, TREES, FROZEN)),
        (NETWORK, FQI | {"updates": 10}),
        *((features, FQI | {"name": "lspi"}) for features in ("aggregation", "polynomial")),
        ("aggregation", SBEED),
    ],
    ids=str,
)
def test_an_unseen_action_does_not_win(costly, features, agent):
    run, learned = fit(data=costly, features=features, agent=agent, iterations=4)
    x = np.linspace(0, 1, 101)
    policy = learned.greedy(x[None])
    assert policy.min() > 0 and (policy[x > 0.6] == 2).all()
    assert run.columns["start_value"][-1] < 0


@pytest.mark.parametrize("name", ["fqi", "lspi"])
def test_neither_a_rare_gap_nor_a_dead_end_is_worth_0(tmp_path, name):
    rows = [(0, 0, -1, 2, False), (0, 1, -2, 1, False), (1, 1, -1, 1, True)]
    log = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "terminated"])
    results = rlexp.run(
        {"data": saved(log, tmp_path), "agent": FQI | {"name": name}}, out=tmp_path / "out"
    )
    assert results.policy([0, 1]).tolist() == [1, 1]
    assert results.values(0) == pytest.approx([-1 + 0.9 * -20, -2.9])
    notes = " ".join(results.notes)
    assert "1 transitions lead to a state in which the data covers no" in notes
    assert "lacks 50.0% of the pairs" in notes and "at 33.3% of its steps" in notes


def test_lspi_stops_at_a_cycle_and_says_so(tmp_path):
    cycles = np.random.default_rng(3).normal(1, size=(6, 3, 2))  # as a third of such features do
    features = {"name": "matrix", "action_rows": cycles.tolist()}
    spec = {"data": saved(random_log(0, 60), tmp_path), "features": features, "iterations": 30}
    results = rlexp.run(spec | {"agent": {"name": "lspi", "gamma": 0.95}}, out=tmp_path / "out")
    assert any("a cycle of 4" in note for note in results.notes)
    assert results.curves.change[-10:].nunique() == 1 and results.curves.change.iloc[-1] > 0


def test_one_file_gives_one_run_and_no_best_policy(tmp_path, costly):
    spec = {
        "data": costly,
        "features": [NEIGHBORS, TREES],
        "agent": FQI,
        "iterations": 2,
        "runs": 2,
    }
    results = rlexp.run(spec, out=tmp_path / "out", workers=1)
    assert results.summary.runs.tolist() == [1, 2] and np.isnan(results.summary.final_low[0])
    assert any("never takes the action 0" in note for note in results.notes)
    with pytest.raises(InputError, match="own estimate"):
        results.best()
    with pytest.raises(InputError, match="own estimate"):
        rlexp.sweep(spec | {"features": "tiles", "agent": SBEED}, out=tmp_path / "sweep")


def test_a_file_is_known_by_its_content(tmp_path):
    log, names = random_log(0), []
    for folder, rows in {"a": log, "b": log, "c": log.assign(reward=log.reward + 1)}.items():
        (tmp_path / folder).mkdir()
        names.append(configure(data=saved(rows, tmp_path / folder), agent=FQI).name)
    assert names[0] == names[1] != names[2]
    results = rlexp.run({"data": saved(log, tmp_path), "agent": FQI}, out=tmp_path / "out")
    values = results.values(EVERY_STATE[0])
    (tmp_path / "log.csv").unlink()
    assert (rlexp.load(tmp_path / "out").values(EVERY_STATE[0]) == values).all()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"data": None}, "learns from `data`"),
        ({"data": {"episodes": 5}}, "never ends"),
        ({"data": {"episodes": 5, "steps": 5}}, "give one of"),
        ({"data": {"steps": 5, "behavior": "up"}}, "no policy 'up'"),
        ({"data": {"steps": 10**7}}, "at most 5,000,000"),
        ({"env": {"name": "FrozenLake-v1", "info": {"prob": "sum"}}}, "remove `info`"),
        ({"steps": 5}, "go under `data`"),
        ({"env": None}, "env: needs a name"),
        ({"agent": {"name": "sarsa", "alpha": 1}}, "learns as it acts"),
        ({"agent": "lspi", "features": "trees"}, "linear values"),
        ({"agent": SBEED, "features": "neighbors"}, "follows gradients"),
        (
            {"agent": {"name": "td", "alpha": 1}, "features": "trees", "data": None, "steps": 5},
            "fitted to",
        ),
    ],
)
def test_refusals(change, complaint):
    spec = {"env": "chain_walk", "data": {"steps": 9}, "agent": "fqi"} | change
    with pytest.raises(InputError, match=complaint):
        configure(**{key: value for key, value in spec.items() if value})


def test_a_sweep_spreads_alpha_only_where_it_is_used():
    agent, data = {"name": "fqi", "alpha": 0.01}, {"steps": 50}
    spec = {"env": "chain_walk", "features": ["tabular", "mlp"], "agent": agent, "data": data}
    entries = spread_step_sizes(load_spec(spec)).entries
    assert [entry.config.features["name"] for entry in entries] == ["tabular"] + ["mlp"] * 5


def test_two_kinds_of_first_weights_are_refused_with_data_as_they_are_online():
    agent = {"name": "lstd", "gamma": 0.9, "init": 1, "init_weights": [0, 0, 0, 1]}
    with pytest.raises(rlexp.InputError, match="not both"):
        load_spec({"env": "chain_walk", "agent": agent, "data": {"steps": 50}})
