import numpy as np
import pytest
from scipy import stats

from rlexp.analysis import aggregates
from rlexp.analysis.aggregates import Runs, bootstrap, improvement, iqm, mean, median, profile


def method(scores, seeds=0):
    """`scores` is [tasks, runs]."""
    return [Runs(np.asarray(task, float), seeds) for task in scores]


def test_the_interquartile_mean_by_hand():
    scores = [[0, 1, 2, 3, 100], [4, 5, 10, 20, 50]]
    assert bootstrap(iqm, method(scores))[0] == pytest.approx((2 + 3 + 4 + 5 + 10 + 20) / 6)


@pytest.mark.parametrize("shape", [(2, 2), (3, 7), (5, 12)])
def test_estimates_equal_scipys_even_with_ties(shape, monkeypatch):
    monkeypatch.setattr(aggregates, "RESAMPLES", 10)
    x, y = np.random.default_rng(0).integers(6, size=(2, *shape))
    assert bootstrap(iqm, method(x))[0] == pytest.approx(stats.trim_mean(x.ravel(), 0.25))
    assert bootstrap(mean, method(x))[0] == pytest.approx(x.mean())
    assert bootstrap(median, method(x))[0] == pytest.approx(np.median(x.mean(1)))
    wins = stats.mannwhitneyu(x, y, axis=1).statistic / shape[1] ** 2
    assert bootstrap(improvement, method(x), method(y))[0] == pytest.approx(wins.mean())
    levels = np.array([-1, 0, 2.5, 3, 5])
    shares = bootstrap(lambda sample: profile(levels, sample), method(x))[0]
    assert shares == pytest.approx([(x > level).mean() for level in levels])


def test_the_interval_equals_scipys_stratified_one():
    scores = np.random.default_rng(0).lognormal([[0], [1], [2]], 1, (3, 20))
    theirs = stats.bootstrap(
        tuple(scores),
        lambda *tasks, axis: stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis),
        method="percentile",
        rng=1,
    ).confidence_interval
    assert bootstrap(iqm, method(scores))[1:] == pytest.approx(theirs, abs=0.03 * np.ptp(theirs))


def test_intervals_cover_a_known_truth(monkeypatch):
    monkeypatch.setattr(aggregates, "RESAMPLES", 300)
    random, trials = np.random.default_rng(0), 300
    centres = [[-1], [0], [1]]  # symmetric, so the true IQM is 0
    found = [bootstrap(iqm, method(random.normal(centres, 1, (3, 30)))) for _ in range(trials)]
    covered = sum(low < 0 < high for _, low, high in found)
    assert stats.binomtest(covered, trials, 0.95).pvalue > 0.01


def test_methods_that_share_seeds_are_resampled_together():
    luck = np.random.default_rng(0).normal(size=(3, 20))

    def lead(seeds):
        return bootstrap(lambda x, y: iqm(x) - iqm(y), method(luck + 0.1), method(luck, seeds))

    assert lead(seeds=0) == pytest.approx([0.1, 0.1, 0.1])
    assert lead(seeds=1)[1] < 0


def test_a_task_with_more_runs_weighs_no_more():
    assert bootstrap(iqm, method([[0] * 90, [1] * 10]))[0] == pytest.approx(0.5)


def test_one_run_has_no_interval():
    assert np.isnan(bootstrap(mean, method([[1], [2]]))[1:]).all()
