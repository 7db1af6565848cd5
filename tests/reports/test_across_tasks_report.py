import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy import stats

import rlexp
from rlexp.analysis import aggregates
from rlexp.cli.commands import app
from rlexp.reports import page

AGENTS = {"name": ["td", "mc"], "alpha": [0.02, 0.3]}
SPEC = {"features": "tabular", "agent": AGENTS, "runs": 4, "episodes": 8}
WALKS = [{"env": {"name": "random_walk", "states": states}} for states in (3, 9)]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(aggregates, "RESAMPLES", 100)
    monkeypatch.setattr(page, "MOST_FIGURES", 0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return lambda spec: rlexp.run(SPEC | spec, out=tmp_path_factory.mktemp("results"), workers=1)


@pytest.fixture(scope="module")
def walks(run):
    return run({"cases": WALKS})


def command(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


def errors(results):
    """Each run's mean error, from the CSVs."""
    keys = ["env.states", "agent.name", "agent.alpha", "run"]
    return results.curves.query("episode > 0").groupby(keys).rmsve.mean().reset_index()


def assert_aggregates(found, runs, pick):
    """`runs` has a column `score`, and `pick` names the columns within which alpha is chosen."""
    runs = runs.assign(worth=-runs.groupby([*pick, "agent.alpha"]).loss.transform("mean"))
    best = runs[runs.worth == runs.groupby(pick).worth.transform("max")]
    for name, some in best.groupby("agent.name"):
        row = found.query("by == 'mean'").set_index("method").loc[name]
        means = some.groupby("env.states").score.mean()
        expected = stats.trim_mean(some.score, 0.25), means.mean(), means.median()
        assert tuple(row[["iqm", "mean", "median"]]) == pytest.approx(expected)
        assert row.iqm_low < row.iqm < row.iqm_high


def test_scores_become_percentiles_and_settings_are_picked_for_each_task(walks, capsys):
    command("report", walks.path)
    found = pd.read_csv(walks.path / "aggregate.csv")
    ends = [name + end for name in ("iqm", "mean", "median") for end in ("", "_low", "_high")]
    assert list(found) == ["method", "by", *ends] and len(found) == 4
    runs = errors(walks)
    worse = runs.groupby("env.states").rmsve.rank(method="min", ascending=False) - 1
    runs = runs.assign(score=worse / 16, loss=runs.rmsve)
    assert_aggregates(found, runs, ["env.states", "agent.name"])
    assert "picked for each task" in capsys.readouterr().out
    assert "picked for each task" in (walks.path / "report.html").read_text("utf-8")
    by_task = (walks.path / "tables/tasks.md").read_text("utf-8")
    assert "| method | random\\_walk, states 3 (rmsve ↓) |" in by_task


def test_a_cases_range_normalizes_and_a_setting_can_be_picked_once(run):
    results = run({"score_range": [1, 0], "cases": [WALKS[0], WALKS[1] | {"score_range": [2, 0]}]})
    runs = errors(results)
    loss = runs.rmsve / np.where(runs["env.states"] == 3, 1, 2)
    runs = runs.assign(score=1 - loss, loss=loss)
    assert_aggregates(rlexp.aggregate(results, pick="once"), runs, ["agent.name"])
    assert "picked once for all tasks" in rlexp.report(results, pick="once").read_text("utf-8")


@pytest.mark.parametrize("ends", [[0, 1], [1, 1], [1], [3, 2, 1]])
def test_a_range_must_run_from_the_worst_to_the_best(run, ends):
    with pytest.raises(rlexp.InputError, match="score_range"):
        run({"cases": WALKS, "score_range": ends})


def test_a_diverged_run_counts_as_the_worst(run):
    cases = [
        {**walk, "label": label, "agent": {"name": "td", "alpha": alpha}}
        for walk in WALKS
        for label, alpha in [("calm", 0.1), ("wild", 1e300)]
    ]
    found = rlexp.aggregate(run({"cases": cases, "score_range": [1, 0]})).set_index("method")
    assert list(found.loc["wild", "mean"]) == [0, 0] and all(found.loc["calm", "mean"] > 0)


def test_a_method_is_known_by_its_agent_where_the_features_follow_the_task(run):
    cases = [WALKS[0], WALKS[1] | {"features": {"name": "aggregation", "groups": 3}}]
    assert set(rlexp.aggregate(run({"cases": cases})).method) == {"td", "mc"}


def test_a_method_that_missed_a_task_is_left_out_and_named(run):
    results = run({"cases": [WALKS[0], WALKS[1] | {"agent": {"name": "td"}}]})
    assert set(rlexp.aggregate(results).method) == {"td"}
    assert "lack of runs on some task: mc." in rlexp.report(results).read_text("utf-8")


def test_one_task_has_no_aggregate(run):
    results = run(WALKS[0])
    with pytest.raises(rlexp.InputError, match="several tasks"):
        rlexp.aggregate(results)
    assert not (rlexp.report(results).parent / "aggregate.csv").exists()


def test_folders_together_equal_one_experiment(run, walks, tmp_path):
    first, second = (run(walk).path for walk in WALKS)
    command("report", first, second, first, "--together", "--out", tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "aggregate.csv"), rlexp.aggregate(walks))
    command("plot", first, second, "--together", "--out", tmp_path, "--kind", "tasks,values")
    assert {path.name for path in tmp_path.glob("*.png")} == {"tasks.png", "values.png"}
    assert not (first / "report.html").exists()
    both = rlexp.load([first, second])
    assert len(both.plot().axes) == 2 and both.values([1], config=-1).shape == (1,)
    with pytest.raises(rlexp.InputError, match="folder of their own"):
        rlexp.report(both)
    with pytest.raises(rlexp.InputError, match="report of its own"):
        rlexp.report(both, out=first)


def test_folders_apart_get_a_report_each(run, tmp_path):
    folders = [run(walk).path for walk in WALKS]
    command("report", *folders, "--out", tmp_path)
    assert len(list(tmp_path.glob("*/report.html"))) == 2


def test_a_filter_leaves_the_full_report_and_figures_alone(run):
    folder = run(WALKS[0]).path
    commands = ["report", folder], ["plot", folder, "--kind", "curves"]
    for words in commands:
        command(*words)
    before = {path: path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}
    for words in commands:
        command(*words, "--where", "agent=td")
    assert [path for path, content in before.items() if path.read_bytes() != content] == []
    assert "only agent=td" in (folder / "tables/ranking-only-agent_td.md").read_text("utf-8")
    assert (folder / "plots/curves-only-agent_td.png").exists()


def test_a_method_keeps_its_colour_in_every_figure(walks):
    def colours(figure):
        entries = zip(figure.legends[0].get_texts(), figure.legends[0].get_lines(), strict=True)
        return {to_hex(line.get_color()) for text, line in entries if "mc" in text.get_text()}

    (colour,) = colours(walks.plot("tasks"))
    alone = rlexp.load(walks.path, where={"agent": "mc", "states": 9})
    for kind in ("curves", "sensitivity", "profiles"):
        assert colours(walks.plot(kind)) == {colour}
    assert {to_hex(line.get_color()) for line in alone.plot().axes[0].lines[:2]} == {colour}
    assert to_hex(walks.plot().axes[0].lines[0].get_color()) != colour
    axes = walks.plot("aggregate").axes[0]
    row = [label.get_text() for label in axes.get_yticklabels()].index("mc")
    assert to_hex(axes.patches[row].get_facecolor()) == colour


def test_a_tuned_folder_counts_beside_an_untuned_one_and_says_so(run, tmp_path):
    agent = {"name": "td", "alpha": {"from": 0.01, "to": 0.5}}
    tuned = rlexp.tune(SPEC | WALKS[0] | {"agent": agent}, trials=4, out=tmp_path / "a", workers=1)
    fixed = run(WALKS[1] | {"agent": {"name": "td", "alpha": 0.1}})
    text = rlexp.report([tuned.path, fixed.path], out=tmp_path / "both").read_text("utf-8")
    assert "on 2 tasks" in text and "picked for each task by `rlexp tune`" in text
