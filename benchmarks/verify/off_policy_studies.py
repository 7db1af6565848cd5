"""Two published comparisons of off-policy prediction methods."""

import numpy as np

import rlexp
from benchmarks.verify.checks import EXACT, SIMULATED, Rows, Trial, check
from benchmarks.verify.rows import Row, exactly, to_digits, within

# The best mean RMSVE at lambda 0 and at lambda 1.
COLLISION = {
    "TD": (0.323, 0.104),
    "TDC": (0.343, 0.104),
    "GTD2": (0.338, 0.115),
    "HTD": (0.330, 0.118),
    "TDRC": (0.324, 0.104),
    "ETD": (0.125, 0.104),
    "ETD with β 0.5": (0.178, 0.104),
    "Tree Backup": (0.323, 0.161),
    "V-trace": (0.323, 0.161),
}
# The best mean RMSPBE on tabular and on dependent features. GTD2's needs its beta tuned.
ADAGRAD = {
    "tdc": (0.062, 0.034),
    "htd": (0.047, 0.026),
    "td": (0.045, 0.025),
    "vtrace": (0.058, 0.038),
    "tdrc": (0.047, 0.027),
}


def _scores_of_runs(results: rlexp.Results, config: str, metric: str) -> np.ndarray:
    rows = results.curves
    return rows[(rows.config == config) & (rows.step > 0)].groupby("run")[metric].mean().to_numpy()


@check("collision", EXACT)
def collision_task(trial: Trial) -> Rows:
    (answers,) = trial.solve(agent={"name": "td", "alpha": 0.01}, cases=None, runs=1)
    yield exactly("true values", 0.9 ** np.arange(7, -1, -1), answers["values"])
    share = np.multiply(35, answers["distribution"])
    yield exactly("35 times the distribution", [2, 4, 6, 8, 8, 4, 2, 1], share)
    yield to_digits("RMSVE at the first weights", "0.68908", answers["first_msve"] ** 0.5)


@check("collision", f"{SIMULATED} of Ghiassian & Sutton (2021)")
def collision_study(trial: Trial) -> Rows:
    best = trial.run().summary.groupby(["label", "agent.lambda"])["mean"].min()
    for label, errors in COLLISION.items():
        for lambda_, error in enumerate(errors):
            found, what = best[label, lambda_], f"best mean RMSVE, {label}, lambda {lambda_}"
            holds = bool(abs(found - error) <= 0.015)
            yield Row(what, f"{error:g}", f"{found:.4g}", "0.015", holds)


@check("collision", f"{SIMULATED} of Ghiassian & Sutton (2021)")
def collision_many_runs(trial: Trial) -> Rows:
    """At lambda 0 the error varies so much with the features that 50 runs give only ±0.05."""
    results = trial.run(agent={"name": "td", "alpha": 1 / 32}, cases=None, runs=1000)
    runs = _scores_of_runs(results, results.summary.config.item(), "rmsve")
    yield within("mean RMSVE of 1,000 runs, TD, lambda 0", COLLISION["TD"][0], runs, 0.015)


@check("walk_adagrad", f"{SIMULATED} of Ghiassian et al. (2020), Table 1")
def adagrad_table(trial: Trial) -> Rows:
    results = trial.run()
    for name, errors in ADAGRAD.items():
        for label, error in zip(("tabular", "dependent"), errors, strict=True):
            tried = results.summary.query("label == @label and `agent.name` == @name")
            runs = _scores_of_runs(results, tried.config[tried["mean"].idxmin()], "rmspbe")
            yield within(f"best mean RMSPBE, {name}, {label}", error, runs, 0.003)
