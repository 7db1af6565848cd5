"""`rlexp tune` stops the trials that have already lost."""

import pytest
from typer.testing import CliRunner

import rlexp
from rlexp.cli.commands import app
from rlexp.experiment.runner import Session

# The more it explores, the longer a walk along the cliff takes.
CLIFF = {
    "env": "cliff_walking",
    "agent": {"name": "q_learning", "alpha": 0.5, "epsilon": {"from": 0, "to": 1}},
    "metric": "steps",
    "episodes": 8,
    "runs": 18,
    "max_episode_steps": 800,
}
TRIALS, FIRST_ROUND, FIRST_RUNS = 20, 16, 2


def tune(out, spec=CLIFF, **keywords):
    return rlexp.tune(spec, out=out, **{"trials": TRIALS, "confirm": 0, "workers": 1} | keywords)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rlexp.engine.batch.BLOCK_SECONDS", 0)  # so it stops as early as it can
        return tune(tmp_path_factory.mktemp("found"))


def test_a_trial_is_pruned_if_whole_runs_would_take_over_twice_the_best_so_far(found, tmp_path):
    epsilons = found.trials["agent.epsilon"]
    agent = CLIFF["agent"] | {"epsilon": sorted(set(epsilons))}
    whole = rlexp.run(CLIFF | {"agent": agent, "runs": FIRST_RUNS}, out=tmp_path, workers=1).summary
    steps = epsilons.map(whole.set_index("agent.epsilon")["mean"])
    limits = [2 * steps[:FIRST_ROUND].min()] * FIRST_ROUND + [2 * steps.min()] * 4
    assert found.trials.pruned.equals(steps > limits) and 3 <= found.trials.pruned.sum() <= 12
    assert found.trials.score.isna().equals(found.trials.pruned)
    assert not found.trials.diverged.any()


def test_pruned_runs_are_not_finished(found):
    counts = [len([*found.path.glob(f"{name}/*.csv")]) for name in found.trials.config]
    pruned = [count for count, lost in zip(counts, found.trials.pruned, strict=True) if lost]
    assert sum(pruned) < len(pruned) * FIRST_RUNS / 2


@pytest.mark.parametrize(("keys", "workers"), [({}, 3), ({"evaluate": 1}, 1)])
def test_the_search_is_the_same_whenever_its_trials_are_stopped(found, tmp_path, keys, workers):
    other = tune(tmp_path, CLIFF | keys, workers=workers)
    assert other.trials.drop(columns="config").equals(found.trials.drop(columns="config"))


def test_the_same_command_starts_no_pruned_trial_again(found, monkeypatch):
    before = found.trials
    monkeypatch.setattr(Session, "_compute", lambda *_: pytest.fail("it computed runs"))
    assert tune(found.path).trials.equals(before)


@pytest.mark.parametrize(
    ("keys", "by"), [({}, "final"), ({"metric": "return"}, "mean"), ({"env": "cart_pole"}, "mean")]
)
def test_nothing_is_pruned_where_a_long_run_could_still_win(tmp_path, keys, by):
    trials = tune(tmp_path, CLIFF | {"runs": 1, "episodes": 3} | keys, by=by, trials=8).trials
    assert trials.score.notna().all() and not trials.pruned.any()


def test_clean_leaves_no_folder_of_a_pruned_trial(tmp_path):
    trials = tune(tmp_path, CLIFF | {"runs": 1}, trials=8).trials
    assert trials.pruned.any()
    CliRunner().invoke(app, ["clean", str(tmp_path), "--yes"], catch_exceptions=False)
    assert [name for name in trials.config if (tmp_path / name).exists()] == [
        *trials.query("won").config
    ]
