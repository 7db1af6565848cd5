import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.analysis import curves
from rlexp.analysis.curves import curve, moving_average
from rlexp.results.stored import Stored

CLIFF = {"env": "cliff_walking", "features": "tabular", "agent": {"name": "sarsa", "alpha": 0.5}}


def experiment(folder, spec):
    """The stored results, their one record, and each run's CSV as pandas reads it."""
    rlexp.run(spec, out=folder, workers=1)
    stored = Stored.open(folder)
    return stored, stored.records[0], [pd.read_csv(f) for f in sorted(folder.glob("*/run_*.csv"))]


@pytest.mark.parametrize("rows", [1, 2, 20, 21])
@pytest.mark.parametrize("window", [2, 7, 20, 50, 10**9])
def test_smoothing_leaves_a_straight_line_as_it_is_to_both_ends(window, rows):
    line = -1900 + 7.0 * np.arange(rows)
    np.testing.assert_allclose(moving_average(line, window), line)


@pytest.mark.parametrize("window", [1, 3, 11])
def test_moving_average_equals_pandas_centred_one_and_narrows_at_the_start(window):
    values = np.random.default_rng(0).normal(size=20)
    expected = pd.Series(values).rolling(window, center=True).mean().to_numpy(copy=True)
    for row in range(window // 2):
        line = np.polynomial.Polynomial.fit(range(20 - window, 20), values[-window:], 1)
        expected[row] = values[: 2 * row + 1].mean()
        expected[-1 - row] = np.clip(line(19 - row), min(values[-window:]), max(values[-window:]))
    np.testing.assert_allclose(moving_average(values, window), expected)


def test_one_lucky_last_episode_does_not_end_a_smoothed_curve():
    assert moving_average(np.append(np.zeros(999), 1), 101)[-1] < 0.05


def test_an_even_window_is_centred_too():
    assert moving_average(np.array([0, 0, 8.0, 0, 0]), 2).tolist() == [0, 2, 4, 2, 0]


def test_smoothing_keeps_tiny_errors_after_large_ones():
    assert moving_average(np.array([1e9, 1e-12, 1e-12, 1e-12]), 3)[-1] == 1e-12


def test_a_curve_holds_every_run_however_they_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(curves, "ROWS_AT_ONCE", 12)
    stored, record, runs = experiment(tmp_path, CLIFF | {"runs": 5, "episodes": 6})
    found = curve(stored, record, "return")
    assert (found.x.tolist(), found.unit, found.ragged) == ([1, 2, 3, 4, 5, 6], "episodes", False)
    np.testing.assert_array_equal(found.samples, [run["return"] for run in runs])


def test_a_long_curve_keeps_only_the_points_that_are_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(curves, "MOST_POINTS", 5)
    stored, record, runs = experiment(tmp_path, CLIFF | {"runs": 2, "episodes": 20})
    found = curve(stored, record, "return")
    assert (found.x.tolist(), found.stride) == ([1, 5, 9, 13, 17, 20], 4)
    np.testing.assert_array_equal(found.samples, [run["return"][found.x - 1] for run in runs])
    assert curve(stored, record, "return", span=(2.5, 6)).x.tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("budget", [{"steps": 900}, {"episodes": 8}])
def test_each_step_carries_the_score_of_its_episode(tmp_path, budget):
    spec = CLIFF | budget | {"runs": 4, "max_episode_steps": 110}
    stored, record, runs = experiment(tmp_path, spec)
    by_step = [np.repeat(run["return"], run["steps"]).to_numpy() for run in runs]
    assert len(set(map(len, by_step))) > 1
    shortest = budget.get("steps") or min(map(len, by_step))

    found = curve(stored, record, "return", "steps")
    assert found.ragged == ("episodes" in budget)
    assert found.x.tolist() == list(range(1, shortest + 1))
    np.testing.assert_array_equal(found.samples, [run[:shortest] for run in by_step])
    assert len(curve(stored, record, "return", "episodes").x) == min(map(len, runs))


def test_the_unfinished_episode_of_format_1_is_left_out(tmp_path):
    _, record, _ = experiment(tmp_path, CLIFF | {"runs": 1, "episodes": 1})
    rows = {"episode": [1, 2], "steps": [9, 3], "end": ["terminated", "budget"]}
    run = curves._scored(record, {k: np.array(v) for k, v in rows.items()}, "steps", True, False, 1)
    assert (run.x.tolist(), run.y.tolist()) == ([9], [9])


def test_a_curve_stops_before_the_first_run_diverges(tmp_path):
    agent = {"name": "td", "alpha": 0.1}
    spec = {"env": "baird", "features": "baird", "agent": agent, "runs": 4, "steps": 3000}
    stored, record, runs = experiment(tmp_path, spec)
    rows = min(map(len, runs)) - 1
    assert rows + 1 < max(map(len, runs))

    found = curve(stored, record, "rmsve", "episodes")
    assert found.unit == "steps" and found.x[0] == 0
    np.testing.assert_allclose(found.samples, [run["rmsve"][:rows] for run in runs])
