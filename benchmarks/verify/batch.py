"""Batch learning: the car on the hill, the chain walk, and what converges."""

import numpy as np

from benchmarks.verify.checks import EXACT, Rows, Trial, check, score, where
from benchmarks.verify.rows import above, below, same, to_digits, within

CLAIM = "the spec's own claim"


@check("car_trees", "Ernst et al. 2005, Table 3, which has one data set and 50 trees")
def car_scores(trial: Trial) -> Rows:
    unscaled = [[-3, 3], [-3, 3]]  # the paper measures plain Euclidean distance
    cases = [
        {"features": {"name": "trees", "trees": 10}, "runs": 5},
        {"features": {"name": "neighbors", "k": 2, "bounds": unscaled}, "runs": 25},
    ]
    size = {"data": {"episodes": 1000}, "iterations": 50, "record_every": 50}
    scores = trial.run(cases=cases, features=None, max_episode_steps=None, **size).curves
    for name, published in {"trees": 0.29, "neighbors": 0.23}.items():
        own = scores[scores["features.name"] == name].discounted_return
        yield within(f"score of {name} from 1,000 episodes", published, own, 0.06)


@check("car_averagers", "Gordon 1995")
def averagers_contract(trial: Trial) -> Rows:
    for name, rows in trial.run().curves.groupby("features.name"):
        ratios = rows.change / rows.groupby("run").change.shift()
        what = f"largest ratio of a change to the last, {name}"
        yield (
            above(what, 1, ratios.max())
            if name == "polynomial"
            else below(what, 0.950001, ratios.max())
        )


@check("chain_lspi", EXACT)
def chain_values(trial: Trial) -> Rows:
    known = {
        4: ("8.1000", 1, "9.1000", "8.6000"),
        20: ("9.0226", 9, "2.8820", "5.4212"),
        50: ("1.5333", 9, "4.8002", "2.3524"),
    }
    for states, (first, state, other, mean) in known.items():
        values = trial.solve(env={"name": "chain_walk", "states": states})[0]["optimal_values"]
        yield to_digits(f"{states} states: optimal value of state 0", first, values[0])
        yield to_digits(f"{states} states: of state {state}", other, values[state])
        yield to_digits(f"{states} states: their mean", mean, float(np.mean(values)))


@check("chain_lspi", "Lagoudakis & Parr 2003, Section 9.1")
def lspi_policy(trial: Trial) -> Rows:
    results = trial.run()
    config = where(results.summary, name="lspi").config.item()
    policy = "".join("LR"[action] for action in results.policy(list(range(20)), config))
    yield same("LSPI's policy in run 0", "L" * 10 + "R" * 10, policy)


@check("sbeed_divergence", EXACT)
def smoothed_chain(trial: Trial) -> Rows:
    chain = {"env": "chain_walk", "features": "tabular", "max_episode_steps": None, "metric": None}
    chain["data"] = {"steps": 400_000}
    for temperature, value, right in [(1, "12.06594", "0.67261"), (0.1, "8.10075", "0.99925")]:
        (answer,) = trial.solve(agent={"name": "sbeed", "temperature": temperature}, **chain)
        place = f"in the chain's state 0 at temperature {temperature}"
        yield to_digits(f"smoothed value {place}", value, answer["smoothed_values"][0])
        yield to_digits(f"probability of right {place}", right, answer["smoothed_policy"][0][1])
    values = {1: 12.06594, 0.5: 11.9805, 0: 11.9357}
    steps = {"alpha": 1, "alpha_end": 0.01, "batch_size": 256, "updates": 300}
    agent = {"name": "sbeed", "temperature": 1, "eta": [*values], **steps}
    results = trial.run(agent=agent, iterations=20, runs=3, **chain)
    for row, (eta, value) in enumerate(values.items()):
        learned = [results.values(0, row, run) for run in range(3)]
        yield within(f"sbeed's value there at temperature 1, eta {eta}", value, learned, 0.03)


@check("sbeed_divergence", CLAIM)
def sbeed_settles(trial: Trial) -> Rows:
    results = trial.run()
    yield above("final error of fqi", 10, score(results, "final", name="fqi"))
    yield below("final error of sbeed", 1, score(results, "final_high", name="sbeed"))


@check("sbeed_network", CLAIM)
def sbeed_balances(trial: Trial) -> Rows:
    found = score(trial.run(), "final_low", name="sbeed")
    yield above("sbeed's final steps, the low end of their interval", 180, found)
