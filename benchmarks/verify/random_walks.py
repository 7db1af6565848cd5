"""Prediction on the random walks and Boyan's chain."""

from math import sqrt

from benchmarks.verify.checks import EXACT, Rows, Trial, check, read_off, score, where
from benchmarks.verify.rows import exactly, same, to_digits, within

TOLERANCE = 0.01
EARLY_RUNS = 500  # the book's 100 leave about as much noise as that tolerance
# Figure 9.5 is read as one value for three orders whose errors span 0.011, and a single run's
# deviation is 0.035. It takes this many runs to fit the noise into what is left of the tolerance.
BASIS_RUNS = 400


def _lowest_errors(trial: Trial, key: str, published: dict[float, tuple[float, float]]) -> Rows:
    """For each value of `key`, a curve's lowest error and the step size at which it lies."""
    cases = [
        {"agent": {key: value, "alpha": [alpha / 2, alpha, alpha * 1.5]}}
        for value, (_, alpha) in published.items()
    ]
    results = trial.run(cases=cases, runs=EARLY_RUNS)
    for value, (error, alpha) in published.items():
        curve = {key: value} if len(published) > 1 else {}
        rows = where(results.curves, alpha=alpha, **curve)
        runs = rows[rows.episode > 0].groupby("run").rms.mean()
        yield within(f"error of 10 episodes, {key} {value}, alpha {alpha}", error, runs, TOLERANCE)
        tried = where(results.summary, **curve)["agent.alpha"]
        best = min(tried, key=lambda size: score(results, alpha=size, **curve))
        yield same("the best of that step size, half and 1.5 times it", alpha, best)


@check("walk_aggregation", EXACT)
def long_walk(trial: Trial) -> Rows:
    answer = trial.solve()[-1]
    yield to_digits("the first state's value", "-0.92196", answer["values"][0])
    yield to_digits("mean length of an episode", "83.152", answer["mean_length"])
    yield to_digits("the start's share of visits", "0.013692", answer["distribution"][499])
    yield to_digits("RMSVE at zero weights", "0.40544", sqrt(answer["first_msve"]))
    yield to_digits("best weight of the first group", "-0.83005", answer["best_weights"][0])
    yield to_digits("best weight of the last group", "0.83005", answer["best_weights"][-1])
    yield to_digits("RMSVE at the best weights", "0.05438", sqrt(answer["best_msve"]))
    yield to_digits("TD's weight of the first group", "-0.69322", answer["td_weights"][0])
    yield to_digits("TD's weight of the last group", "0.73053", answer["td_weights"][-1])
    yield to_digits("RMSVE at TD's fixed point", "0.11674", sqrt(answer["td_msve"]))


@check("walk_aggregation_n_step", read_off("9.2"))
def figure_9_2(trial: Trial) -> Rows:
    yield from _lowest_errors(trial, "n", {1: (0.353, 0.82), 4: (0.289, 0.41), 16: (0.337, 0.14)})


@check("walk_bases", read_off("9.5"))
def figure_9_5(trial: Trial) -> Rows:
    last = trial.run(runs=BASIS_RUNS).curves.query("episode == 5000")
    published = {"fourier": 0.06, "polynomial": 0.125}
    for (basis, order), runs in last.groupby(["features.name", "features.order"]):
        what = f"RMSVE after 5,000 episodes, {basis}, order {order}"
        yield within(what, published[str(basis)], runs.rmsve, TOLERANCE)


@check("walk_tilings", read_off("9.10"))
def figure_9_10(trial: Trial) -> Rows:
    last = trial.run().curves.query("episode == 5000")
    for tilings, error in {1: 0.116, 50: 0.075}.items():
        runs = last.rmsve[last["features.tilings"] == tilings]
        yield within(f"RMSVE after 5,000 episodes, tilings {tilings}", error, runs, TOLERANCE)


@check("walk_n_step", read_off("7.2"))
def figure_7_2(trial: Trial) -> Rows:
    yield from _lowest_errors(trial, "n", {1: (0.347, 0.82), 4: (0.267, 0.37), 16: (0.312, 0.135)})


@check("walk_lambda", read_off("12.6"))
def figure_12_6(trial: Trial) -> Rows:
    yield from _lowest_errors(trial, "lambda", {0.8: (0.265, 0.3)})


@check("walk_true_online", read_off("12.8"))
def figure_12_8(trial: Trial) -> Rows:
    yield from _lowest_errors(trial, "lambda", {0.8: (0.259, 0.4)})


@check("boyan_batch", EXACT)
def boyan_weights(trial: Trial) -> Rows:
    answer = trial.solve()[-1]
    yield exactly("the best weights", [-24, -16, -8, 0], answer["best_weights"])
    yield exactly("TD's fixed point", [-24, -16, -8, 0], answer["td_weights"])
