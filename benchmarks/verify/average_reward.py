"""Tasks that never end."""

import numpy as np

from benchmarks.verify.checks import EXACT, Rows, Trial, check, score
from benchmarks.verify.rows import exactly, same, to_digits, within_percent

HUB, LOOPS = 0, ("left", "right")


@check("two_loops_values", "Alberta CMPUT 397, Control with Approximation, its worked example")
def hub_values(trial: Trial) -> Rows:
    published = {"left": (0.2, [0.4, 1.4]), "right": (0.4, [-1.8, -0.8])}
    for answer in trial.solve():
        policy = answer["agent.policy"]
        gain, hub = published[policy]
        yield exactly(f"gain of going {policy}", gain, answer["gain"])
        found = answer["differential_action_values"][HUB]
        yield exactly(f"the hub's action values, going {policy}", hub, found)


@check("two_loops", EXACT)
def loop_choice(trial: Trial) -> Rows:
    yield exactly(
        "the gamma above which right is better", 2**-0.25, trial.solve()[-1]["critical_gamma"]
    )
    results = trial.run()
    runs = dict(zip(results.summary.label, results.summary.runs, strict=True))
    for label, loop in {
        "gamma 0.8": "left",
        "gamma 0.9": "right",
        "average reward": "right",
    }.items():
        chosen = {LOOPS[int(results.policy(HUB, label, run))] for run in range(runs[label])}
        yield same(f"the loop that every run learns, {label}", loop, " or ".join(sorted(chosen)))


@check("access_control", EXACT)
def figure_10_5(trial: Trial) -> Rows:
    """The book's 2.31 is one reading of a noisy estimate, so the target is the exact best."""
    (answer,) = trial.solve()
    yield to_digits("the optimal gain", "2.74764", answer["optimal_gain"])
    yield to_digits("the best gain at epsilon 0.1", "2.64689", answer["epsilon_gain"])
    accepts = np.reshape(answer["optimal_policy"], (11, 4))  # by free servers, then payment
    yield same(
        "free servers at which a payment of 1 is taken", [], accepts[:, 0].nonzero()[0].tolist()
    )
    yield same("fewest free servers at which 2 is taken", 4, accepts[:, 1].argmax())
    earned = score(trial.run(), "final")
    yield within_percent("differential Sarsa's final reward a step", 2.647, earned, 3)


@check("average_estimates", "Sutton & Barto, Exercises 10.6 and 10.7, solved exactly")
def rings(trial: Trial) -> Rows:
    published = {
        (1, 0): (1 / 2, [1 / 4, -1 / 4]),
        (0, 0, 1): (1 / 3, [-1 / 3, 0, 1 / 3]),
    }
    for rewards, (gain, values) in published.items():
        size = len(rewards)
        steps = [[state, 0, (state + 1) % size, 1, pay] for state, pay in enumerate(rewards)]
        ring = {"name": "mdp", "start": [1] + [0] * (size - 1), "transitions": steps}
        (answer,) = trial.solve(env=ring, agent="differential_td", cases=None, metric=None)
        yield exactly(f"gain of a ring of {size}", gain, answer["gain"])
        yield exactly("its differential values", values, answer["differential_values"])
