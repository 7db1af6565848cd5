"""Baird's example, and other tasks on which learning can diverge."""

import numpy as np

from benchmarks.verify.checks import EXACT, Rows, Trial, check, score, where
from benchmarks.verify.rows import above, below, exactly, same, to_digits, within
from rlexp import Floats

WORKED = "Stanford CS234, Lecture 5, its worked update"


def _expected_weights(trial: Trial, upper: str, seventh: str, eighth: str) -> Rows:
    w = trial.run().weights("expected")
    farthest = w[abs(w[:6] - float(upper)).argmax()]
    yield to_digits("w1 to w6 after 1,000 expected updates", upper, farthest)
    yield to_digits("w7 after 1,000 expected updates", seventh, w[6])
    yield to_digits("w8 after 1,000 expected updates", eighth, w[7])


def _expected_error(trial: Trial, step: int) -> float:
    rows = trial.run().curves.query(f"label == 'expected' and step == {step}")
    return float(rows.rmsve.item())


def _one_update(trial: Trial, next_state: int | str, agent: str, **budget: int) -> Floats:
    """The weights after a single step from the first state, from weights that are all 1."""
    transitions = [[0, 0, next_state, 1, 0], *([state, 0, "end", 1, 0] for state in range(1, 7))]
    return trial.run(
        env={"name": "mdp", "start": [1, 0, 0, 0, 0, 0, 0], "transitions": transitions},
        agent={"name": agent, "alpha": 0.5, "gamma": 0.9, "init_weights": [1] * 8},
        runs=1,
        snapshots=None,
        **{"episodes": None, **budget},
    ).weights()


@check("baird_td", EXACT)
def figure_11_2(trial: Trial) -> Rows:
    yield to_digits("RMSVE at the first weights", "5.3184", _expected_error(trial, 0))
    yield from _expected_weights(trial, "114.434", "6.850", "335.001")
    yield same("solve finds TD stable", False, trial.solve()[0]["td_stable"])


@check("baird_tdc", EXACT)
def figure_11_5(trial: Trial) -> Rows:
    yield from _expected_weights(trial, "2.135", "6.628", "-2.338")
    yield to_digits("RMSVE after 1,000 expected updates", "1.935", _expected_error(trial, 1000))


@check("baird_emphatic", EXACT)
def figure_11_6(trial: Trial) -> Rows:
    w = trial.run().weights("expected")
    yield exactly("13 times w1 to w6", np.full(6, 22), 13 * w[:6])
    yield exactly("13 times w7 and w8", [88, -44], 13 * w[6:])
    yield exactly("RMSVE after 1,000 expected updates", 0, _expected_error(trial, 1000))


@check("baird_episodic", WORKED)
def monte_carlo_update(trial: Trial) -> Rows:
    w = _one_update(trial, "end", "mc", episodes=1)
    yield exactly("w1 and w8 after a return of 0 from the first state", [-2, -0.5], w[[0, 7]])
    yield exactly("the other weights", np.ones(6), w[1:7])


@check("baird_episodic", WORKED)
def td_update(trial: Trial) -> Rows:
    w = _one_update(trial, 6, "td", steps=1)
    yield exactly("w1 and w8 after a step to the lower state", [0.7, 0.85], w[[0, 7]])
    yield exactly("the other weights", np.ones(6), w[1:7])


@check("q_divergence", "Sutton & Barto, Sections 11.2 and 11.7")
def greedy_gq(trial: Trial) -> Rows:
    results = trial.run()
    for name, share in {"q_learning": 1, "greedy_gq": 0}.items():
        diverged = score(results, "diverged", name=name) / score(results, "runs", name=name)
        yield exactly(f"share of runs that diverge, {name}", share, diverged)
    yield below("Greedy-GQ's last weight, from 1", 0.1, score(results, "final", name="greedy_gq"))


@check("deadly_triad", "Sutton & Barto, Section 11.3")
def triad(trial: Trial) -> Rows:
    summary = trial.run().summary
    for label, diverged, runs in zip(summary.label, summary.diverged, summary.runs, strict=True):
        yield exactly(
            f"share of runs that diverge, {label}", int(label == "all three"), diverged / runs
        )


@check("convergence_table", "Stanford CS234, Lecture 5, its table of control methods")
def convergence(trial: Trial) -> Rows:
    results = trial.run()
    moments = range(500, 1000, 10)
    for config, label, name, runs, diverged in results.summary[
        ["config", "label", "agent.name", "runs", "diverged"]
    ].to_numpy():
        cell, diverges = f"{label} {name}", (label, name) == ("linear", "q_learning")
        yield exactly(f"share of runs that diverge, {cell}", int(diverges), diverged / runs)
        if diverges:
            continue
        actions = [[results.policy(1, config, run, at) for at in moments] for run in range(runs)]
        flips = np.count_nonzero(np.diff(actions)) / runs
        what = f"late changes of policy in a run, {cell}"
        if label == "tabular":
            yield exactly(what, 0, flips)
        else:
            yield above(what, 1, flips)


@check("random_actions", EXACT)
def optimal_values_from_random_actions(trial: Trial) -> Rows:
    results = trial.run()
    optimal = trial.solve()[0]["optimal_action_values"]
    random = trial.solve(agent={"name": "td", "alpha": 0.1, "gamma": 0.9})[0]["action_values"]
    for name, values in {"q_learning": optimal, "sarsa": random}.items():
        config = where(results.summary, name=name).config.item()
        learned = [results.values(2, config, run)[1] for run in range(10)]
        yield within(f"value of right in the middle, {name}", values[2][1], learned, 0.03)
