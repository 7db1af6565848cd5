"""Other tasks: exact values from Gymnasium's tables, and that each bundled spec learns."""

from benchmarks.verify.checks import EXACT, Rows, Trial, check, score
from benchmarks.verify.rows import above, exactly, to_digits

CLAIM = "the spec's own claim"


def _learns(trial: Trial, bound: float) -> Rows:
    """The bound is far above what the first episodes earn, and the whole interval must clear it."""
    yield above("final return, the low end of its interval", bound, score(trial.run(), "final_low"))


@check("cliff", EXACT)
def cliff_path(trial: Trial) -> Rows:
    agent = {"name": "q_learning", "alpha": 0.5, "gamma": 1}
    (answer,) = trial.solve(env="CliffWalking-v1", agent=agent)
    yield exactly("optimal value of the start, CliffWalking-v1", -13, answer["optimal_start_value"])
    runs = 10
    results = trial.run(env="CliffWalking-v1", agent=agent, runs=runs, evaluate=1)
    longest = max(results.arrays(run=run)["greedy_steps"][-1] for run in range(runs))
    yield exactly("steps of Q-learning's greedy path, in its worst run", 13, longest)


@check("cliff", "Sutton & Barto, Example 6.6, its order only")
def cliff_returns(trial: Trial) -> Rows:
    results = trial.run()
    q_learning = score(results, "final_high", name="q_learning")
    sarsa = score(results, "final_low", name="sarsa")
    yield above("Sarsa's final return, against Q-learning's", q_learning, sarsa)
    yield above("Q-learning's final return", -60, score(results, "final_low", name="q_learning"))


@check("frozen_lake", EXACT)
def frozen_lake_value(trial: Trial) -> Rows:
    (answer,) = trial.solve()
    yield to_digits("optimal value of the start", "0.542026", answer["optimal_start_value"])


@check("frozen_lake", CLAIM)
def frozen_lake_learns(trial: Trial) -> Rows:
    yield from _learns(trial, 0.65)


@check("cart_pole", CLAIM)
def cart_pole_learns(trial: Trial) -> Rows:
    yield from _learns(trial, 450)


@check("acrobot", CLAIM)
def acrobot_learns(trial: Trial) -> Rows:
    yield from _learns(trial, -120)


@check("puddle_world", CLAIM)
def puddle_world_learns(trial: Trial) -> Rows:
    yield from _learns(trial, -30)


@check("taxi", CLAIM)
def taxi_learns(trial: Trial) -> Rows:
    yield from _learns(trial, 7)


@check("blackjack", CLAIM)
def blackjack_learns(trial: Trial) -> Rows:
    yield from _learns(trial, -0.15)
