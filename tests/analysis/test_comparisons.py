from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from rlexp.analysis.comparisons import MOST_RANKS, rankings
from rlexp.analysis.paired import Difference, holm
from rlexp.reports.wording import caveats, headline, sentence
from rlexp.results.records import Record
from rlexp.results.run_files import RunInfo
from rlexp.results.stored import Stored


def config(scores, name="sarsa", alpha=0.1, n=1, seed=0, label=None, episodes=10):
    """`scores` has one number, or a mean and a final one, for each run. NaN is a diverged run."""
    settings = {
        "env": {"name": "task"},
        "features": {"name": "tabular"},
        "agent": {"name": name, "alpha": alpha, "n": n},
        "seed": seed,
        "episodes": episodes,
        "evaluate": 0,
        "record_every": None,
    }
    written = dict.fromkeys(["agent.name", "agent.alpha", "agent.n", "seed", "episodes"], "")
    runs = scores if isinstance(scores, dict) else dict(enumerate(scores))
    run_infos = {
        run: RunInfo(0, bool(np.isnan(pair).any()), 1, 1, 0, 0.0, {"return": tuple(pair)})
        for run, score in runs.items()
        for pair in [np.resize(score, 2)]
    }
    return Record(
        f"{settings}{label}", settings, len(runs), "return", True, label, written
    ), run_infos


def experiment(*configs):
    known = {record.config: run_infos for record, run_infos in configs}
    return Stored(Path(), {"confirmations": {}}, [record for record, _ in configs], known)


def names(ranking):
    return [ranking.group.name(summary) for summary in ranking.summaries]


def only_comparison(first, second):
    ranking = rankings(experiment(config(first, "a"), config(second, "b")))[0]
    (comparison,) = ranking.comparisons
    return comparison, sentence(ranking, comparison)


@pytest.mark.parametrize("runs", [2, 5, 100])
def test_a_difference_equals_scipys(runs):
    first, second = np.random.default_rng(runs).normal([[0.5], [0]], 1, (2, runs))
    ours, theirs = Difference.between(first, second), stats.ttest_rel(first, second)
    assert ours.p == pytest.approx(theirs.pvalue, rel=1e-10)
    # Through the p-value at each end, since SciPy 1.15's own interval is less exact than this.
    low, high = (stats.ttest_1samp(first - second, end) for end in ours.estimate[1:])
    assert low.statistic > 0 > high.statistic
    assert (low.pvalue, high.pvalue) == pytest.approx((0.05, 0.05), rel=1e-10)


def test_holm_by_hand():
    p = [0.01, 0.04, 0.03, 0.005]  # sorted, they are multiplied by 4, 3, 2 and 1, and never fall
    assert holm(p, 4) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(p, 6) == pytest.approx([0.05, 0.12, 0.12, 0.03])
    assert holm([np.nan, 0.7, 0.6], 2) == pytest.approx([np.nan, 1, 1], nan_ok=True)


@pytest.mark.parametrize(
    "settings",
    [
        [{"seed": seed} for seed in range(4)],
        [{"seed": seed} for seed in range(12)],  # the luckiest meets the others
        [{"name": "tuned", "alpha": alpha} for alpha in range(1, 12)] + [{"name": "untuned"}],
    ],
    ids=["all pairs", "leader", "tuned"],
)
def test_few_reports_find_a_difference_among_equals(settings):
    rng, reports, wrong = np.random.default_rng(0), 300, 0
    for _ in range(reports):
        stored = experiment(*(config(rng.normal(size=(6, 2)), **one) for one in settings))
        verdicts = {one.verdict for ranking in rankings(stored) for one in ranking.comparisons}
        wrong += verdicts != {"not distinguishable"}
    assert wrong <= stats.binom.ppf(0.99, reports, 0.05)


def test_the_correction_counts_the_pairs_that_tuning_might_have_chosen():
    scores = np.random.default_rng(0).normal([[3], [1], [1], [0]], 1, (4, 10))
    tuned = (config(scores[alpha], "a", alpha) for alpha in range(3))
    ranking = rankings(experiment(*tuned, config(scores[3], "b")))[0]
    p = stats.ttest_rel(scores[0], scores[3]).pvalue
    assert ranking.comparisons[0].p_holm == pytest.approx(p * 3 * 2)  # for two scores


@pytest.mark.parametrize(("effect", "level"), [(0.2, 0.05), (0.5, 0.05 / 12), (1, 0.05 / 1000)])
def test_the_runs_needed_have_the_promised_power(effect, level):
    rng = np.random.default_rng(0)
    pilot = stats.zscore(rng.normal(size=4), ddof=1) + effect
    needed = Difference.between(pilot, np.zeros(4)).runs_needed(level)
    p = stats.ttest_1samp(rng.normal(effect, 1, (4000, needed)), 0, axis=1).pvalue
    assert (p <= level).mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ([{"alpha": 1}, {"alpha": 2}], ["alpha 2", "alpha 1"]),
        (
            [{"n": n, "alpha": alpha} for n in (1, 4) for alpha in (1, 2)],
            ["alpha 2, n 4", "alpha 2, n 1"],
        ),
        ([{"name": name, "n": n} for name in "ab" for n in (1, 4)], ["b, n 4", "a, n 4"]),
        (
            [{"label": "x", "n": 1}, {"label": "x", "n": 2}, {"label": "y", "n": 3}],
            ["y, n 3", "x, n 2"],
        ),
        (
            [{"name": name, "seed": seed} for name in "ab" for seed in (0, 1)],
            ["b, seed 1", "b, seed 0", "a, seed 1", "a, seed 0"],
        ),
    ],
)
def test_who_the_methods_are(settings, expected):
    stored = experiment(*(config([score], **one) for score, one in enumerate(settings)))
    assert names(rankings(stored)[0]) == expected


def test_each_score_has_its_own_winner_and_each_budget_its_own_ranking():
    stored = experiment(config([(2, 0)], "a"), config([(1, 3)], "b"), config([9], "c", episodes=20))
    assert list(map(names, rankings(stored))) == [["a", "b"], ["b", "a"], ["c"], ["c"]]


def test_hundreds_of_methods_make_few_pairs():
    stored = experiment(*(config([score, score + 1], alpha=score) for score in range(300)))
    ranking = rankings(stored)[0]
    assert len(ranking.comparisons) == MOST_RANKS - 1
    assert ranking.family == 300 * 299
    assert "edge of its range for alpha 299" in caveats(stored, ranking)[0]


def test_unequal_runs_are_paired_by_their_numbers():
    first, second = {0: 100, 2: 1.0, 3: 2.1, 5: 2.9}, {1: 0, 2: 5, 3: 6, 5: 7}
    comparison, said = only_comparison(first, second)
    assert comparison.difference.p == pytest.approx(stats.ttest_rel([1, 2.1, 2.9], [5, 6, 7])[1])
    assert said == "a is worse than b, by 4.00 ± 0.25."


@pytest.mark.parametrize(
    ("first", "second", "verdict", "words"),
    [
        ([1, 2], [9, np.nan], "untested", "b diverged in 1 of 2 runs"),
        ([1, 2], [], "untested", "b has no finished run"),
        ([2], [1], "untested", "at least 2 runs"),
        ([0.3, 2], [0.3, 2], "identical", "the same as b in all 2 runs"),
        ([0.1 + 0.2] * 30, [0.3] * 30, "identical", "the same as b"),
        ([-13] * 2, [-15] * 2, "not distinguishable", "about 7 runs"),  # 2^-6 < 0.05 / 2 < 2^-5
        ([-13] * 7, [-15] * 7, "better", "by 2."),
        ([1, 2], [2, 1], "not distinguishable", "no number of runs"),
    ],
)
def test_awkward_scores(first, second, verdict, words):
    comparison, said = only_comparison(first, second)
    assert comparison.verdict == verdict
    assert words in said


def test_nothing_leads_when_everything_diverged():
    stored = experiment(config([np.nan], "a"), config([np.nan], "b"))
    assert headline(stored, rankings(stored)[0]) == "No configuration has a score."
