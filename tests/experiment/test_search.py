"""`rlexp tune`, on tasks whose best settings are known."""

import json
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import rlexp
from rlexp.cli.commands import app
from rlexp.cli.terminal import progress_display
from rlexp.experiment.runner import Session
from rlexp.spec.load import load_spec

# One step pays 1, so after two episodes from 0, the error is (1 - alpha)², and alpha 1 is best.
ONE_STEP = {"name": "mdp", "start": [1], "transitions": [[0, 0, "end", 1, 1]]}
WIDE = {"from": 0.01, "to": 1000, "scale": "log"}


def spec(alpha=WIDE, **keys):
    agent = {"name": "td", "alpha": alpha} | keys.pop("agent", {})
    return {"env": ONE_STEP, "agent": agent, "episodes": 4, "runs": 3} | keys


def said(tmp_path, source, *options):
    (tmp_path / "spec.yaml").write_text(json.dumps(source))
    arguments = [
        "tune",
        tmp_path / "spec.yaml",
        "--out",
        tmp_path / "out",
        "--workers",
        1,
        *options,
    ]
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return rlexp.tune(spec(runs=9), trials=45, out=tmp_path_factory.mktemp("found"), workers=1)


def test_it_finds_the_best_and_learns_to_avoid_what_diverges(found):
    trials = found.trials
    assert trials[trials.won]["agent.alpha"].item() == pytest.approx(1, abs=0.25)
    diverged = trials.diverged
    assert diverged[:16].sum() >= 3 and diverged[32:].sum() <= 1
    assert trials.score[diverged].isna().all()
    assert pd.read_csv(found.path / "trials.csv").config.equals(trials.config)


def test_better_trials_get_more_runs(found):
    scores = found.trials.drop_duplicates("config").groupby("runs").score
    assert scores.size()[9] == 5 and scores.size()[3] == 10
    assert scores.max()[9] <= scores.min()[3] and scores.max()[3] <= scores.min()[1]


def test_the_quoted_score_is_from_fresh_seeds(found):
    (record,) = rlexp.load(found.path).stored.records
    assert record.flat["seed"] >= 2**63 and record.config not in set(found.trials.config)
    assert found.confirmed.runs.tolist() == [9]


def test_a_search_that_is_stopped_carries_on_with_nothing_computed_twice(tmp_path, monkeypatch):
    walk = spec({"from": 0.01, "to": 1}, env={"name": "random_walk", "states": 5})
    whole = rlexp.tune(walk, trials=20, out=tmp_path / "whole", workers=2)
    compute, batches = Session._compute, []

    def stopping(self, wanted, prunings):
        batches.append(None if len(batches) == 1 else [*wanted])
        if batches[-1] is None:
            raise KeyboardInterrupt
        return compute(self, wanted, prunings)

    monkeypatch.setattr(Session, "_compute", stopping)
    with pytest.raises(KeyboardInterrupt):
        rlexp.tune(walk, trials=20, out=tmp_path / "stopped", workers=1)
    for _ in range(2):
        resumed = rlexp.tune(walk, trials=20, out=tmp_path / "stopped", workers=1)
    runs = [run for batch in batches for run in batch or ()]
    assert len(runs) == len(set(runs)) == len([*tmp_path.glob("whole/*/run_*.csv")])
    assert resumed.trials.equals(whole.trials) and resumed.summary.equals(whole.summary)


def test_every_method_gets_the_same_trials_and_best_yaml_holds_the_winners(tmp_path):
    alpha = {"from": "0.1/tilings", "to": "1/tilings"}
    cases = [
        {"label": "007", "agent": {"name": "tdc", "beta": {"from": "alpha/8", "to": "alpha"}}},
        {"agent": {"name": "td", "n": {"from": 1, "to": 8, "scale": "log"}}},
        {"agent": {"name": "mc", "alpha": 0.1}},
    ]
    features = {"name": "tiles", "tilings": {"from": 1, "to": 4}}
    source = spec(alpha, env={"name": "random_walk", "states": 5}, features=features, cases=cases)
    results = rlexp.tune(source, trials=4, confirm=0, out=tmp_path, workers=1)
    assert results.trials.groupby("method").size().tolist() == [4, 4, 4]
    best = load_spec(tmp_path / "best.yaml").entries
    assert [entry.config.name for entry in best] == results.trials.query("won").config.tolist()
    assert [entry.config.name for entry in best] == results.summary.config.tolist()
    first, won = best[0].config, results.trials.query("won").iloc[0]
    assert first.agent["alpha"] == won["agent.alpha*tilings"] / first.features["tilings"]
    assert first.agent["beta"] == won["agent.beta/alpha"] * first.agent["alpha"]
    assert best[0].label == "007"


def test_best_yaml_finds_the_specs_plugin_and_keeps_its_kwargs(tmp_path, pytestconfig):
    plugin = pytestconfig.rootpath / "docs" / "plugins" / "slow_target.py"
    (tmp_path / "mine.py").write_bytes(plugin.read_bytes())
    (tmp_path / "spec.yaml").write_text(
        "plugins: mine.py\nsteps: 9\nruns: 1\n"
        "env: {name: FrozenLake-v1, kwargs: {is_slippery: false, map_name: '4x4'}}\n"
        "agent: {name: slow_target, alpha: 0.1, tau: {from: 0.1, to: 1}}\n"
    )
    results = rlexp.tune(tmp_path / "spec.yaml", trials=1, confirm=0, out=tmp_path / "a", workers=1)
    (best,) = load_spec(tmp_path / "a" / "best.yaml").entries
    assert best.config.name == results.summary.config.item()


def test_an_edge_is_named_unless_the_key_can_go_no_further(tmp_path):
    text = said(tmp_path, spec({"from": 0.001, "to": 0.1}), "--trials", 24)
    assert "On 3 fresh seeds" in text and "lies at the edge" in text
    steps = [[0, 0, 1, 1, 0], [1, 0, "end", 1, 1]]  # a longer trace only helps
    agent = {"lambda": {"from": 0, "to": 1}}
    env = {"name": "mdp", "start": [1, 0], "transitions": steps}
    text = said(tmp_path, spec(0.5, env=env, agent=agent), "--trials", 24)
    assert "lambda 1\n" in text and "lies at the edge" not in text


def test_a_method_whose_trials_all_diverge_has_no_winner_and_hides_no_other(tmp_path):
    cases = [{"label": "wild", "agent": {"alpha": {"from": 1e6, "to": 1e7}}}, {"label": "tame"}]
    text = said(tmp_path, spec({"from": 0.1, "to": 1}, cases=cases), "--trials", 3)
    assert "No trial of wild has a score" in text and "trials for tame" in text
    assert [entry.label for entry in load_spec(tmp_path / "out" / "best.yaml").entries] == ["tame"]
    assert len(rlexp.load(tmp_path / "out").stored.distinct) == 2


def test_check_takes_overrides_and_ranges_to_search():
    def check(assignment):
        return CliRunner().invoke(app, ["check", "cliff", "--set", assignment])

    assert "No fault" in check("agent.alpha=0.1:1").stdout
    assert "greater than 0" in str(check("agent.alpha=-1").exception)


@pytest.mark.parametrize(
    ("source", "keywords", "reason"),
    [
        (spec(0.1), {}, "nothing to search"),
        (spec(), {"trials": 0}, "from 1 to"),
        (spec(), {"by": "best"}, "'mean' or 'final'"),
        (spec(runs=100_000), {}, "limit"),
        (spec(episodes={"from": 1, "to": 9}), {}, "episodes: it is not a setting of the learner"),
        (spec(seed={"from": 1, "to": 9}), {}, "seed: it is not a setting of the learner"),
        (spec(agent={"lambda": {"from": 0, "to": 1.5}}), {}, "lambda: must be at most 1"),
    ],
)
def test_what_cannot_be_searched_is_refused_before_any_run(tmp_path, source, keywords, reason):
    with pytest.raises(rlexp.InputError, match=reason):
        rlexp.tune(source, out=tmp_path / "out", **keywords)
    assert not (tmp_path / "out").exists()


def test_a_sweep_keeps_a_multiple_through_spreading_and_extending(tmp_path):
    source = spec(1 / 32, agent={"name": "tdc", "beta": "alpha/2"})
    results = rlexp.sweep(source, extend=True, confirm=2, out=tmp_path, workers=1)
    agents = [record.settings["agent"] for record in results.stored.records]
    assert [agent["alpha"] for agent in agents] == [2.0**k for k in range(-7, 2)]
    assert all(agent["beta"] == agent["alpha"] / 2 for agent in agents)
    assert "agent.beta" not in results.summary and results.confirmed["agent.alpha"].item() == 1


def test_a_sweep_abandons_what_has_diverged_and_run_completes_it(tmp_path, monkeypatch):
    monkeypatch.setattr("rlexp.experiment.work.GRACE_SECONDS", 0)
    monkeypatch.setattr("rlexp.engine.batch.BLOCK_SECONDS", 0)  # a tick at a time
    source = spec([0.1, 2.5], env={"name": "random_walk", "states": 5}, runs=8, episodes=40)
    swept = rlexp.sweep(source, out=tmp_path / "sweep", workers=1)
    sound, lost = swept.summary.runs
    assert sound == 8 and 0 < lost < 8 and not any("Unfinished" in note for note in swept.notes)
    assert rlexp.sweep(source, out=tmp_path / "sweep", workers=1).summary.equals(swept.summary)
    files = {}
    for name in ("sweep", "run"):
        assert rlexp.run(source, out=tmp_path / name, workers=1).summary.runs.tolist() == [8, 8]
        files[name] = [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}/*/run_*"))]
    assert files["sweep"] == files["run"]


def test_the_time_left_follows_the_latest_pace_of_this_round(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr("rlexp.cli.terminal.monotonic", lambda: now[0])
    with progress_display() as show:
        for now[0], done, total in [(4, 300, 300), (4, 0, 100), (9, 50, 100), (14, 55, 100)]:
            show(done, total, 0)
    assert re.findall(r"(\d+) s left", capsys.readouterr().err) == ["5", "45"]


def test_the_figure_has_every_trial_in_a_panel_for_each_key(found):
    (axes,) = found.plot("search").axes
    drawn = {float(x) for line in axes.lines for x in line.get_xdata()}
    assert drawn == set(found.trials["agent.alpha"]) and axes.get_xscale() == "log"
