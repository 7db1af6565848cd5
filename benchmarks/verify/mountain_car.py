"""Control on Mountain Car. Step sizes are written as 8 alpha, as in the book's figures."""

import numpy as np

import rlexp
from benchmarks.verify.checks import SIMULATED, Rows, Trial, check, read_off, score, where
from benchmarks.verify.rows import above, below, same, to_digits, within, within_percent

WINDOWS = ((45, 55), (90, 110), (450, 500))  # the episodes around those that were read
EARLY_STEP_SIZES = (0.5, 0.758, 1, 1.32)


def _curve(
    results: rlexp.Results, alpha: float, published: tuple[int, ...], percent: float
) -> Rows:
    curves = where(results.curves, alpha=alpha / 8)
    for (first, last), steps in zip(WINDOWS, published, strict=True):
        found = curves.steps[curves.episode.between(first, last)].mean()
        what = f"steps in episodes {first} to {last}, alpha {alpha}/8"
        yield within_percent(what, steps, found, percent)


def _early(results: rlexp.Results, name: str, published: tuple[int, ...], **agent: float) -> Rows:
    for alpha, steps in zip(EARLY_STEP_SIZES, published, strict=True):
        found = score(results, alpha=alpha / 8, **agent)
        yield within_percent(f"mean steps of 50 episodes, {name}, alpha {alpha}/8", steps, found, 4)


@check("mc_sarsa", read_off("10.2"))
def figure_10_2(trial: Trial) -> Rows:
    results = trial.run()
    yield from _curve(results, 0.1, (279, 205, 135), 3)
    yield from _curve(results, 0.2, (210, 167, 125), 3)
    yield from _curve(results, 0.5, (165, 141, 117), 3)


@check("mc_sarsa", SIMULATED)
def sarsa_means(trial: Trial) -> Rows:
    results = trial.run()
    for alpha, steps in {0.1: 202.7, 0.2: 168.9, 0.5: 143.5}.items():
        found = score(results, alpha=alpha / 8)
        yield within_percent(f"mean steps of 500 episodes, alpha {alpha}/8", steps, found, 1)


@check("mc_sarsa", SIMULATED)
def best_step_size(trial: Trial) -> Rows:
    published = {0.75: 138.8, 1: 137.8, 1.25: 139.3, 1.75: 150.1}
    alphas = [f"{alpha}/8" for alpha in sorted([0.25, 0.5, 1.5, *published])]
    results = trial.run(agent={"name": "sarsa", "alpha": alphas, "epsilon": 0})
    for alpha, steps in published.items():
        found = score(results, alpha=alpha / 8)
        yield within_percent(f"mean steps of 500 episodes, alpha {alpha}/8", steps, found, 1)
    best = results.summary.set_index("config")["agent.alpha"][results.best()]
    yield same("the best step size from 0.25/8 to 1.75/8", "1/8", f"{8 * best:g}/8")


@check("mc_agents", SIMULATED)
def agent_means(trial: Trial) -> Rows:
    published = {
        ("sarsa", 0): 283.8,
        ("q_learning", 0): 288.6,
        ("sarsa", 0.1): 296.2,
        ("q_learning", 0.1): 299.3,
        ("expected_sarsa", 0.1): 303.2,
    }
    cases = [{"agent": {"name": name, "epsilon": epsilon}} for name, epsilon in published]
    curves = trial.run(cases=cases, runs=500, episodes=50).curves
    for (name, epsilon), steps in published.items():
        runs = where(curves, name=name, epsilon=epsilon).groupby("run").steps.mean()
        # The agents are at least 3 steps apart, so this tolerance tells them from each other.
        yield within(f"mean steps of 50 episodes, {name}, epsilon {epsilon}", steps, runs, 1.5)


@check("mc_n_step", read_off("10.3"))
def figure_10_3(trial: Trial) -> Rows:
    yield from _curve(trial.run(), 0.3, (129, 119, 109), 4)


@check("mc_n_step_sweep", read_off("10.4"))
def figure_10_4(trial: Trial) -> Rows:
    results = trial.run()
    yield from _early(results, "n 1", (283, 251, 235, 230), n=1)
    yield from _early(results, "n 4", (229, 222, 226, 243), n=4)


@check("mc_lambda", read_off("12.10"))
def figure_12_10(trial: Trial) -> Rows:
    yield from _early(trial.run(), "lambda 0.92", (210, 187, 183, 182), lambda_=0.92)


@check("mc_traces", "Sutton & Barto, Figure 12.11, its order only")
def figure_12_11(trial: Trial) -> Rows:
    best = trial.run().summary.groupby("agent.trace")["mean"].min()
    for better, worse in (("true_online", "replacing"), ("replacing", "accumulating")):
        yield below(
            f"fewest steps with {better} traces, against {worse}", best[worse], best[better]
        )


@check("mc_cost_to_go", "Sutton & Barto, Figure 10.1, its shape only")
def figure_10_1(trial: Trial) -> Rows:
    """The book's run used traces, so its early peaks (4, 27, 46 and 104) are not targets."""
    results = trial.run()
    states = np.stack(np.meshgrid(np.linspace(-1.2, 0.5, 69), np.linspace(-0.07, 0.07, 57)), -1)
    states = states.reshape(-1, 2)
    snapshots = ("428 steps", 12, 104, 1000, 9000)
    costs = [-results.values(states, snapshot=snapshot).max(-1) for snapshot in snapshots]
    rises = np.diff([cost.max() for cost in costs[:-1]])
    yield above("least rise of the peak between snapshots to episode 1,000", 0, rises.min())
    yield within_percent("peak cost-to-go after 9,000 episodes", 120, costs[-1].max(), 10)
    position, velocity = states[costs[-1].argmax()]
    yield below("the peak's distance from the valley's floor", 0.25, abs(position + np.pi / 6))
    yield below("the speed at the peak", 0.02, abs(velocity))


@check("mc_cost_to_go", SIMULATED)
def value_iteration(trial: Trial) -> Rows:
    (answer,) = trial.solve()
    yield to_digits("mean steps of the policy from a grid", "97.8", answer["greedy_mean_steps"])


@check("mc_network", "the spec's own claim, on a seed that it was not tuned on")
def network(trial: Trial) -> Rows:
    curves = trial.run(seed=1).curves
    last = curves[curves.end != "budget"].groupby("run").tail(50).groupby("run")
    learned = (last.steps.mean() < 200) & (last.end.last() != "diverged")
    yield above("share of runs whose last 50 episodes average under 200", 0.5, learned.mean())
