import numpy as np
import pytest
from scipy import stats

from rlexp.analysis.intervals import (
    RESAMPLES,
    bootstrap_interval,
    t_bound,
    t_interval,
    tolerance_interval,
    tolerance_trim,
)
from rlexp.core.errors import InputError


def skewed(*shape):
    return np.random.default_rng(0).exponential(size=shape)


def test_three_constant_runs_have_the_textbook_half_width():
    mean, low, high = t_interval(np.repeat([[0.0], [10.0], [20.0]], 500, axis=1))
    assert mean == pytest.approx(10)
    assert high - mean == pytest.approx(24.84, abs=0.005)
    assert mean - low == pytest.approx(24.84, abs=0.005)


def test_one_run_has_no_t_interval():
    mean, low, high = t_interval(np.array([3.0]))
    assert mean == 3 and np.isnan([low, high]).all()


@pytest.mark.parametrize("runs", [2, 7, 100])
def test_t_interval_equals_scipys(runs):
    samples = skewed(runs, 6)
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    np.testing.assert_allclose(t_interval(samples)[1:], expected)


@pytest.mark.parametrize("shape", [(5,), (31, 6)])
def test_bootstrap_interval_equals_scipys(shape):
    samples = skewed(*shape)
    expected = stats.bootstrap(
        (samples,), np.mean, n_resamples=RESAMPLES, method="percentile", rng=0
    ).confidence_interval
    np.testing.assert_allclose(bootstrap_interval(samples)[1:], expected)


def test_t_interval_covers_the_truth_95_times_in_100():
    trials = 20_000
    _, low, high = t_interval(np.random.default_rng(0).normal(3, 2, (5, trials)))
    error = np.sqrt(0.95 * 0.05 / trials)
    assert ((low < 3) & (high > 3)).mean() == pytest.approx(0.95, abs=4 * error)


@pytest.mark.parametrize("runs", [46, 100, 300])
def test_tolerance_interval_keeps_its_promise_and_could_be_no_narrower(runs):
    trials = 10_000
    samples = skewed(runs, trials)
    error = np.sqrt(0.95 * 0.05 / trials)

    def confidence(low, high):
        return (stats.expon.cdf(high) - stats.expon.cdf(low) >= 0.9).mean()

    assert confidence(*tolerance_interval(samples)[1:]) > 0.95 - 4 * error
    inner = tolerance_trim(runs) + 1
    assert confidence(*np.sort(samples, 0)[[inner, -1 - inner]]) < 0.95


@pytest.mark.parametrize("runs", [1, 45])
def test_tolerance_interval_takes_46_runs(runs):
    with pytest.raises(InputError, match=f"at least 46 runs, not {runs}"):
        tolerance_interval(skewed(runs))


@pytest.mark.parametrize("interval", [t_interval, bootstrap_interval, tolerance_interval])
def test_no_interval_skips_a_run_without_a_score(interval):
    samples = skewed(100, 2)
    samples[7, 0] = np.nan
    assert np.isnan(interval(samples)).tolist() == [[True, False]] * 3


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 29, 100, 2999, 249_999])
def test_the_t_bound_is_scipys(freedom, confidence):
    expected = stats.t.ppf((1 + confidence) / 2, freedom)
    tolerance = 1e-7 if freedom > 1e4 else 1e-9  # a long series gathers rounding errors
    assert t_bound(freedom, confidence) == pytest.approx(expected, rel=tolerance)
