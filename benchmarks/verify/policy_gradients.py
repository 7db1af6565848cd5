"""Agents that learn a policy."""

import numpy as np
from scipy import stats

from benchmarks.verify.checks import EXACT, SIMULATED, Rows, Trial, check, score
from benchmarks.verify.rows import Row, above, to_digits, within_percent

SPANS = (41, 60), (91, 110), (191, 210), (391, 410), (901, 1000), (1, 1000)  # of episodes
STUCK = 50  # truncated episodes
COURSE = "the Reinforcement Learning Specialization's grader, and an independent simulation"
ROW = 10  # steps
BANDS = {
    1000: (-1.415, -1.074),
    2000: (-1.341, -0.890),
    5000: (-0.102, -0.011),
    10_000: (-0.023, -0.012),
    20_000: (-0.016, -0.009),
}


@check("corridor_reinforce", EXACT)
def corridor_optimum(trial: Trial) -> Rows:
    answer = trial.solve()[0]
    yield to_digits("the best probability of going right", "0.585786", answer["best_policy"][0][1])
    yield to_digits("its return", "-11.656854", answer["best_policy_start_value"])


def _corridor(trial: Trial, name: str, agent: dict, simulated: list[float]) -> Rows:
    """As in the simulation, runs that collapse into always going right are left out.

    Its time limit was 1,000 steps and this one is 500, which halves the time that those runs take.
    """
    first = {"name": "reinforce", "init_weights": [1.472, -1.472]}
    results = trial.run(agent=first | agent, cases=None, runs=400, max_episode_steps=500)
    curves = results.curves
    truncated = (curves.end == "truncated").groupby(curves.run).transform("sum")
    by_episode = curves[truncated <= STUCK].groupby("episode")["return"].mean()
    for (start, end), expected in zip(SPANS, simulated, strict=True):
        found = by_episode.loc[start:end].mean()
        yield within_percent(f"{name}: return in episodes {start} to {end}", expected, found, 5)


@check("corridor_reinforce", SIMULATED)
def figure_13_1(trial: Trial) -> Rows:
    yield from _corridor(
        trial, "2^-12", {"alpha": 2**-12}, [-30.6, -21.1, -15.4, -12.7, -11.8, -15.3]
    )


@check("corridor_baseline", SIMULATED)
def figure_13_2_without(trial: Trial) -> Rows:
    yield from _corridor(trial, "2^-13", {"alpha": 2**-13}, [-45, -31.5, -21.9, -15.6, -12.4, -19])


@check("corridor_baseline", SIMULATED)
def figure_13_2_with(trial: Trial) -> Rows:
    agent = {"alpha": 2**-9, "critic_alpha": 2**-6}
    yield from _corridor(trial, "baseline", agent, [-14.3, -12.4, -12, -12, -12.1, -12.9])


@check("pendulum", COURSE)
def swing_up(trial: Trial) -> Rows:
    """A few runs in a thousand never swing up, which makes the mean's interval wide."""
    rewards = trial.run(record_every=ROW).curves.pivot(index="step", columns="run", values="reward")
    totals = ROW * rewards.sum()
    reach = stats.t.ppf(0.975, len(totals) - 1) * totals.sem()
    found, holds = f"{totals.mean():.0f} ± {reach:.0f}", abs(totals.mean() + 5272) <= reach
    yield Row("total reward", "-5272", found, "95% interval", bool(holds))
    averages = rewards.ewm(alpha=1 - 0.99**ROW).mean()  # unbiased, with a step size of 0.01
    for step, (low, high) in BANDS.items():
        median = averages.loc[step].median()
        what = f"the median run's average reward at step {step:,}"
        yield Row(what, f"{low} to {high}", f"{median:.4g}", "", bool(low <= median <= high))


@check("mc_gaussian", "rlexp's own target")
def gaussian_car(trial: Trial) -> Rows:
    curves = trial.run().curves
    late = curves[curves.episode > 90].groupby("run").end
    arrivals = late.agg(lambda ends: np.all(ends == "terminated")).sum() / curves.run.nunique()
    yield above("share of runs that reach the goal in all their last 10 episodes", 0.9, arrivals)


@check("gaussian_pendulum", "rlexp's own target")
def gymnasium_pendulum(trial: Trial) -> Rows:
    yield above("final return on Pendulum-v1", -400, score(trial.run(), "final"))
