import io
import shutil
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from scipy import stats

import rlexp
from rlexp.plots.kinds import plots, render
from rlexp.plots.options import Options
from rlexp.results.stored import Stored

HOSTILE = ["_a $x_{ $", r"<b> 5% \$"]
WALK = {"env": {"name": "random_walk", "states": 5}, "features": "tabular", "episodes": 12}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return lambda spec: rlexp.run(spec, out=tmp_path_factory.mktemp("results"), workers=1)


@pytest.fixture(scope="module")
def walk(run):
    return run(WALK | {"agent": {"name": "td", "alpha": ["0.5/8", "1/8", "2/8"]}, "runs": 4})


@pytest.fixture(scope="module")
def sweep(run):
    """Step size 50 diverges, and 2.2 blows up short of that."""
    agent = {"name": "td", "alpha": [0.05, 0.1, 0.2, 0.3, 2.2, 50], "n": [1, 2]}
    return run(WALK | {"agent": agent, "runs": 3, "episodes": 6})


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def legend(figure):
    return [" ".join(text.get_text().split()) for text in figure.legends[0].get_texts()]


def crosses(axes):
    return [x for line in axes.lines if line.get_marker() == "x" for x in line.get_xdata()]


def test_curves_show_the_mean_in_its_t_interval(walk):
    figure = walk.plot()
    first = walk.curves[walk.curves["config"] == walk.summary["config"][0]]
    errors = first.pivot(index="run", columns="episode", values="rmsve").to_numpy()
    np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), errors.mean(0))
    band = figure.axes[0].collections[0].get_paths()[0].vertices
    expected = stats.ttest_1samp(errors[:, 12], 0).confidence_interval()
    np.testing.assert_allclose(np.unique(band[band[:, 0] == 12, 1]), expected)
    assert legend(figure)[:3] == ["alpha 0.5/8", "alpha 1/8", "alpha 2/8"]
    assert "Mean of 4 runs, with a 95% t interval." in words(figure)


@pytest.mark.parametrize(
    ("options", "said", "bands"),
    [
        ({"band": "bootstrap"}, "95% bootstrap interval", 3),
        ({"band": "runs"}, "over each run", 0),
        ({"band": "none"}, "Mean of 4 runs.", 0),
        ({"smooth": 5}, "Moving average of 5 recorded rows", 3),
        ({"x": "steps"}, "recorded by episodes only", 3),
    ],
)
def test_a_figure_states_how_it_was_made(walk, options, said, bands):
    figure = walk.plot(**options)
    assert said in words(figure)
    assert len(figure.axes[0].collections) == bands


def test_one_run_has_no_band_and_steps_have_a_log_axis(run):
    agent = {"name": "sarsa", "alpha": "0.5/8"}
    spec = {"env": "mountain_car", "features": "tiles", "agent": agent, "max_episode_steps": 200}
    figure = run(spec | {"runs": 1, "episodes": 4}).plot(smooth=3)
    (axes,) = figure.axes
    assert not axes.collections and axes.get_yscale() == "log"
    assert list(axes.lines[0].get_ydata()) == [200] * 4
    assert "One run. Moving average of 3 episodes." in words(figure)


def test_an_unfinished_experiment_says_how_many_runs_it_has(walk, tmp_path):
    folder = shutil.copytree(walk.path, tmp_path / "copy")
    cut, empty = (folder / name for name in walk.summary["config"][:2])
    (cut / "run_0001.csv").write_bytes((cut / "run_0001.csv").read_bytes()[:-9])
    shutil.rmtree(empty)
    with pytest.warns(UserWarning):
        figure = rlexp.load(folder).plot()
    assert legend(figure)[:2] == ["alpha 0.5/8 (3 of 4 runs)", "alpha 2/8"]
    assert "Unfinished: 7 of 12 runs are there." in words(figure)


def test_divergence_is_marked_on_a_log_axis_and_brings_the_weights_figure(run, walk):
    agent = {"name": "td", "alpha": 0.1}
    results = run({"env": "baird", "features": "baird", "agent": agent, "runs": 2, "steps": 3000})
    figure = results.plot()
    assert legend(figure)[0] == "td (2 of 2 diverged)"
    assert figure.axes[0].get_yscale() == "log"
    assert crosses(figure.axes[0]) == [figure.axes[0].lines[0].get_xdata()[-1]]
    assert "weight_norm" in [plot.name for plot in plots(Stored.open(results.path), Options())]


def test_each_reference_level_is_drawn_once(run):
    spec = {
        "env": {"name": "random_walk", "states": 1000, "jump": 100},
        "features": {"name": "aggregation", "groups": 10},
        "agent": {"name": "td", "alpha": [0.1, 0.2]},
    }
    (axes,) = run(spec | {"runs": 2, "episodes": 2}).plot().axes
    levels = [line.get_ydata()[0] for line in axes.lines[2:]]
    assert levels == pytest.approx([0.11674, 0.05438], abs=1e-5)
    assert axes.get_ylim()[0] < 0.05438


def test_continuing_tasks_show_the_optimal_gain_and_the_greedy_policy(run):
    agent = {"name": "differential_sarsa", "alpha": 0.1, "beta": 0.1}
    spec = {"env": "two_loops", "features": "tabular", "agent": agent, "snapshots": [50]}
    results = run(spec | {"runs": 3, "steps": 300, "evaluate": 50})
    assert "optimal gain: 0.4" in legend(results.plot("average_reward"))
    played = [results.arrays(run=number)["greedy_reward"] for number in range(3)]
    (line,) = results.plot("greedy").axes[0].lines
    np.testing.assert_allclose(line.get_ydata(), np.mean(played, 0))


def test_sensitivity_keeps_its_shape_when_settings_blow_up(sweep):
    figure = sweep.plot("sensitivity")
    (axes,) = figure.axes
    table = sweep.summary
    np.testing.assert_allclose(axes.lines[0].get_ydata(), table[table["agent.n"] == 1]["mean"])
    assert table["mean"].max() > 10 and axes.get_ylim()[1] < 2
    assert sorted(crosses(axes)) == sorted(table[table["diverged"] > 0]["agent.alpha"])
    assert legend(figure) == ["n 1", "n 2", "diverged", "off the scale"]


def test_a_heat_map_crosses_out_what_diverged(sweep):
    axes = sweep.plot("heatmap").axes[0]
    assert len(crosses(axes)) == (sweep.summary["diverged"] > 0).sum() > 0
    assert f"{sweep.summary['mean'].min():.3g}" in [text.get_text() for text in axes.texts]


def test_of_too_many_curves_the_best_are_shown(sweep):
    figure = sweep.plot()
    table = sweep.summary
    best = table.loc[table.groupby("agent.n")["mean"].idxmin()]
    expected = {f"alpha {alpha:g}, n {n:g}" for alpha, n in best[["agent.alpha", "agent.n"]].values}
    assert set(legend(figure)[:2]) == expected
    assert "2 of 12 settings" in words(figure)


def test_the_distribution_has_a_dot_for_each_run(walk):
    dots = [line.get_xdata() for line in walk.plot("distribution").axes[1].lines]
    assert np.shape(dots) == (3, 4)
    np.testing.assert_allclose(np.mean(dots, 1), walk.summary["final"])


def test_different_budgets_never_share_a_figure(run):
    results = run(WALK | {"agent": {"name": "td", "alpha": 0.1}, "runs": 2, "episodes": [3, 5]})
    assert list(results.figures("curves")) == ["curves-episodes_3", "curves-episodes_5"]


@pytest.mark.parametrize("kind", ["curves", "sensitivity", "distribution"])
def test_users_text_stays_text_when_they_save_a_figure(run, kind):
    cases = [{"label": label, "agent": {"n": n}} for n, label in enumerate(HOSTILE, 1)]
    agent = {"name": "td", "alpha": [0.1, 0.2]}
    results = run(WALK | {"agent": agent, "cases": cases, "runs": 2})
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        results.plot(kind, title="../$n^{ $").savefig(image, format="svg")
    shown = "".join(ElementTree.fromstring(image.getvalue()).itertext())
    assert [text for text in [*HOSTILE, "../$n^{ $"] if text not in shown] == []


def test_figures_leave_matplotlib_alone_and_print_nothing(walk, capfd):
    with matplotlib.rc_context({"font.size": 31, "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        figures = walk.figures()
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert all(figure.canvas.manager is None for figure in figures.values())
    assert figures["curves"]._repr_png_().startswith(b"\x89PNG")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("file_format", ["svg", "pdf"])
def test_a_figure_has_the_same_bytes_on_any_day(walk, monkeypatch, file_format):
    (plot,) = plots(Stored.open(walk.path), Options(), ["curves"])
    first = render(plot, file_format)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    assert render(plot, file_format) == first


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"kind": "curvs"}, "there are: .*curves"),
        ({"kind": "heatmap"}, "no heatmap figure fits"),
        ({"band": "tolerance"}, "at least 46 runs, not 4"),
        ({"band": "sd"}, "band is one of"),
        ({"smoth": 3}, "did you mean smooth"),
        ({"smooth": 0.9}, "number of rows"),
        ({"x": "time"}, "episodes or steps"),
        ({"dims": (1, 1)}, "two different dimensions"),
        ({"run": -1}, "from 0"),
    ],
)
def test_bad_options_get_a_clear_error(walk, options, said):
    with pytest.raises(rlexp.InputError, match=said):
        walk.plot(**options)


def test_two_discounts_share_their_curves_and_a_level_of_zero_is_named_below_a_log_axis(run):
    agent = {"name": "td", "alpha": 0.1, "expected": True, "gamma": [0.5, 0.9]}
    results = run({"env": "baird", "agent": agent, "runs": 1, "steps": 200})
    (figure,) = results.figures("curves").values()
    assert legend(figure) == ["gamma 0.5", "gamma 0.9"]
    assert figure.axes[0].get_yscale() == "log"
    assert "Best possible is 0, which is off the axis." in words(figure)


def test_positive_returns_keep_a_linear_axis(run):
    steps = [[0, 0, "end", 1, 1], [0, 1, "end", 1, 100]]
    env = {"name": "mdp", "start": [1], "transitions": steps}
    agent = {"name": "sarsa", "alpha": 0.1, "epsilon": 1}
    (axes,) = run({"env": env, "agent": agent, "runs": 1, "episodes": 30}).plot().axes
    assert set(axes.lines[0].get_ydata()) == {1, 100}
    assert axes.get_yscale() == "linear"


def test_reference_levels_say_whose_they_are_and_of_many_the_lowest_is_drawn(run):
    def reference_levels(groups):
        features = {"name": "aggregation", "groups": groups}
        agent = {"name": "oracle", "alpha": 0.01}
        return legend(run(WALK | {"features": features, "agent": agent, "runs": 1}).plot())

    # One weight leaves the values' spread: sqrt(2 * (1/9 * 4/9 + 2/9 * 1/9)).
    assert reference_levels([1, 5])[2:] == [
        "best possible (groups 1): 0.3849",
        "best possible (groups 5): 0",
    ]
    assert reference_levels([1, 2, 3, 5])[4:] == ["best possible (the lowest of 4): 0"]


def test_a_curve_that_explodes_leaves_the_axis_to_the_others(run):
    results = run(WALK | {"agent": {"name": "td", "alpha": [0.1, 3]}, "runs": 3, "episodes": 100})
    (axes,) = results.plot().axes
    (cross,) = (line for line in axes.lines if line.get_marker() == "x")
    assert axes.lines[1].get_ydata().max() > 100 and cross.get_ydata()[0] == axes.get_ylim()[1] < 2


def test_a_step_size_that_follows_the_tilings_keeps_its_place_and_spelling(run):
    spec = {"env": "mountain_car", "features": {"name": "tiles", "tilings": [3, 8]}, "runs": 1}
    spec |= {"episodes": 1, "max_episode_steps": 5}
    alphas = ["0.1/tilings", "0.5/tilings"]
    axes = run(spec | {"agent": {"name": "sarsa", "alpha": alphas}}).plot("heatmap").axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == alphas
    assert "heatmap" not in run(spec | {"agent": {"name": "sarsa", "alpha": alphas[0]}}).figures()


def test_weights_that_overflow_still_have_their_figure(run):
    results = run(WALK | {"agent": {"name": "td", "alpha": 1e300}, "runs": 2})
    assert "2 of 2 diverged" in words(results.plot("weight_norm"))
