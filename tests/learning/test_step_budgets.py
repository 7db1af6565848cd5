"""The episode in which a budget of steps ends is played out, and only the budget is scored."""

import numpy as np
import pandas as pd
import pytest
from learning_kit import configure, label, mdp, play

import rlexp
from rlexp.core import limits
from rlexp.engine import rows
from rlexp.engine.batch import Batch, Lane


def of_each_step(results, run, budget):
    """The return of the episode that each of the first steps belongs to, from the CSV alone."""
    table = pd.read_csv(results.path / results.summary.config[0] / f"run_{run:04d}.csv")
    return np.repeat(table["return"], table["steps"]).to_numpy()[:budget], table


@pytest.mark.parametrize(
    ("env", "agent"),
    [
        ("cart_pole", {"name": "sarsa", "alpha": "0.5/8"}),
        ("cliff_walking", {"name": "mc_control", "alpha": 0.1}),
        ("puddle_world", {"name": "q_learning", "alpha": 0.02, "buffer": 20, "batch_size": 2}),
    ],
    ids=label,
)
def test_scores_are_those_of_the_same_runs_given_longer(tmp_path, env, agent):
    spec = {"env": env, "agent": agent, "runs": 4, "max_episode_steps": 70, "metric": "return"}
    short = rlexp.run(spec | {"steps": 200}, out=tmp_path / "short", workers=1)
    long = rlexp.run(spec | {"steps": 400, "snapshots": [200]}, out=tmp_path / "long", workers=1)
    returns = np.array([of_each_step(long, run, 200)[0] for run in range(4)])
    assert short.summary["mean"][0] == pytest.approx(returns.mean())
    assert short.summary["final"][0] == pytest.approx(returns[:, 180:].mean())

    tables = [of_each_step(short, run, 200)[1] for run in range(4)]
    assert [table.scored_steps.sum() for table in tables] == [200] * 4
    assert max(table.steps.sum() for table in tables) > 200
    for run in range(4):
        np.testing.assert_array_equal(short.weights(run=run), long.weights(run=run, snapshot=200))


def test_visits_and_snapshots_stop_at_the_budget():
    spec = {"env": "cliff_walking", "agent": {"name": "sarsa", "alpha": 0.1}, "steps": 5}
    (run,) = play(configure(**spec, visits=True, snapshots=["1 episode"]))
    assert run.steps > 5 and run.arrays["visits"].sum() == 5
    assert np.isnan(run.arrays["snapshots"]).all()


def test_the_limit_on_rows_holds(monkeypatch):
    agent = {"name": "sarsa", "alpha": 0.1}
    with pytest.raises(rlexp.InputError, match="2,000,000 rows"):
        configure(env=mdp([[0, 0, "end", 1, 1]], [1]), agent=agent, steps=3_000_000)
    usually_one_step = mdp([[0, 0, "end", 0.9, 1], [0, 0, 0, 0.1, 1]], [1])
    monkeypatch.setattr(limits, "ROWS", 100)
    with pytest.raises(rlexp.RunError, match="100 rows"):
        play(configure(env=usually_one_step, agent=agent, steps=150))


def test_rows_that_outgrow_memory_come_back_whole_even_after_a_resume(tmp_path, monkeypatch):
    env = mdp([[0, 0, "end", 0.7, 1], [0, 0, 0, 0.3, 2]], [1])
    config = configure(env=env, agent={"name": "sarsa", "alpha": 0.1}, steps=1500)
    lanes = [Lane(config, run) for run in range(3)]
    in_memory = Batch(lanes).run()

    monkeypatch.setattr(rows, "MEMORY_BYTES", 0)
    batch = Batch(lanes, spill=tmp_path / "rows")
    for _ in range(8):
        batch.loop.advance(128)
    left, saved = batch.save()
    saved = {name: array.copy() for name, array in saved.items()}
    batch.loop.advance(500)  # work that an interruption loses
    assert (tmp_path / "rows").stat().st_size
    for resumed, whole in zip(Batch(left, saved, tmp_path / "rows").run(), in_memory, strict=True):
        np.testing.assert_equal(resumed.columns, whole.columns)
