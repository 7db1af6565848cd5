"""Two published comparisons of off-policy prediction methods."""

import numpy as np

import rlexp
from benchmarks.verify.checks import EXACT, SIMULATED, Rows, Trial, check
from benchmarks.verify.rows import exactly, to_digits, within

# The best mean RMSVE and the log₂ of its step size, at lambda 0 and at lambda 1.
COLLISION = {
    "TD": ({"name": "td"}, (0.323, -5), (0.104, -9)),
    "TDC": ({"name": "tdc"}, (0.343, -5), (0.104, -9)),
    "GTD2": ({"name": "gtd2"}, (0.338, -5), (0.115, -8)),
    "HTD": ({"name": "htd"}, (0.330, -5), (0.118, -9)),
    "TDRC": ({"name": "tdrc"}, (0.324, -5), (0.104, -9)),
    "ETD": ({"name": "etd"}, (0.125, -9), (0.104, -9)),
    "ETD, β 0.5": ({"name": "etd", "followon_decay": 0.5}, (0.178, -7), (0.104, -9)),
    "Tree Backup": ({"name": "tree_backup"}, (0.323, -5), (0.161, -6)),
    "V-trace": ({"name": "vtrace"}, (0.323, -5), (0.161, -6)),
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


@check("collision", f"{SIMULATED}, at its best step sizes")
def collision_study(trial: Trial) -> Rows:
    """At lambda 0 the error varies so much with the features that 50 runs are too few."""
    cases, expected = [], {}
    for name, (agent, *by_lambda) in COLLISION.items():
        for lambda_, (error, power) in enumerate(by_lambda):
            label = f"{name}, lambda {lambda_}, alpha 1/{2**-power}"
            cases.append({"label": label, "agent": agent | {"lambda": lambda_, "alpha": 2**power}})
            expected[label] = error
    results = trial.run(agent=None, cases=cases, runs=600)
    for label, config in zip(results.summary.label, results.summary.config, strict=True):
        runs = _scores_of_runs(results, config, "rmsve")
        yield within(f"mean RMSVE, {label}", expected[label], runs, 0.015)


@check("walk_adagrad", f"{SIMULATED} of Ghiassian et al. (2020), Table 1")
def adagrad_table(trial: Trial) -> Rows:
    results = trial.run()
    for name, errors in ADAGRAD.items():
        for label, error in zip(("tabular", "dependent"), errors, strict=True):
            tried = results.summary.query("label == @label and `agent.name` == @name")
            runs = _scores_of_runs(results, tried.config[tried["mean"].idxmin()], "rmspbe")
            yield within(f"best mean RMSPBE, {name}, {label}", error, runs, 0.003)
