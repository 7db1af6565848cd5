from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.cli.commands import app
from rlexp.reports import page

PLUGINS = Path(__file__).parents[2] / "docs/plugins"
CLIFF = {"env": "cliff_walking", "runs": 2, "episodes": 3, "max_episode_steps": 30}


def command(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


@pytest.fixture(scope="module")
def tidbd(tmp_path_factory):
    agents = [{"name": "tidbd", "alpha": 0.05, "theta": [0, 1]}, {"name": "td", "alpha": 0.05}]
    spec = {"env": {"name": "random_walk", "states": 5}, "agent": agents, "runs": 3, "episodes": 6}
    spec["plugins"] = [str(PLUGINS / "tidbd.py")]
    return rlexp.run(spec, out=tmp_path_factory.mktemp("tidbd"), workers=1)


@pytest.fixture(scope="module")
def column(tidbd):
    return tidbd.stored.records[0].columns[-1]


def test_a_plugins_column_is_drawn_under_its_label(tidbd, column):
    rows = tidbd.curves.query("`agent.theta` == 1").groupby("episode")[column.name].mean()
    with pytest.warns(UserWarning, match="1 of 3 configurations do not log"):
        asked = tidbd.plot(metric=column.name)
    for figure in (asked, tidbd.plot("logged")):
        assert figure.axes[0].get_ylabel() == column.label
        np.testing.assert_allclose(figure.axes[0].lines[1].get_ydata(), rows)


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_plugins_column_is_ranked_in_files_of_its_own(tidbd, column, monkeypatch):
    monkeypatch.setattr(page, "MOST_FIGURES", 0)
    command("report", tidbd.path, "--metric", column.name)
    command("plot", tidbd.path, "--metric", column.name, "--kind", "curves")
    row = pd.read_csv(tidbd.path / f"comparisons-{column.name}.csv").iloc[0]
    means = tidbd.curves.query("episode > 0").groupby("config")[column.name].mean()
    assert row.difference == pytest.approx(means[row.first_config] - means[row.second_config])
    assert (row.metric, row.difference > 0) == (column.name, column.maximize)
    assert (tidbd.path / f"plots/curves-{column.name}.png").exists()
    assert not (tidbd.path / "report.html").exists()


def test_another_metric_has_its_own_direction_and_an_unknown_one_is_refused(tmp_path):
    spec = CLIFF | {"agent": {"name": "sarsa", "alpha": [0.1, 0.5]}}
    results = rlexp.run(spec, out=tmp_path, workers=1)
    assert rlexp.compare(results, metric="steps").task[0].endswith("steps (lower is better)")
    with pytest.raises(rlexp.InputError, match=r"there are: steps, return$"):
        rlexp.compare(results, metric="end")


def test_an_agent_with_arrays_of_its_own_has_its_values_and_policy_drawn(tmp_path):
    spec = CLIFF | {"agent": {"name": "double_q", "alpha": 0.5}, "snapshots": [1, 2]}
    results = rlexp.run(spec | {"plugins": [str(PLUGINS / "double_q.py")]}, out=tmp_path, workers=1)
    drawn = results.plot("policy").axes[1].images[0].get_array().ravel()
    expected = results.values(np.arange(48)).max(1)
    assert expected.min() < 0
    np.testing.assert_allclose(drawn.compressed(), expected[~drawn.mask])
    assert len(results.plot("snapshots").axes) == 3


def test_a_network_in_single_precision_is_drawn_without_a_warning(tmp_path):
    spec = CLIFF | {"agent": {"name": "dqn", "alpha": 0.001}, "runs": 1, "episodes": 1}
    assert rlexp.run(spec, out=tmp_path, workers=1).plot("policy").axes[1].images
