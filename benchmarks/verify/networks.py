"""Networks with Adam and replay, beside CleanRL and the Coursera specialization."""

from math import hypot

from benchmarks.verify.checks import SIMULATED, Rows, Trial, check, score
from benchmarks.verify.rows import Row, above, below
from benchmarks.verify.tasks import CLAIM

COURSE = "Coursera's Reinforcement Learning Specialization"
CLEANRL = {"cart_pole": ("488.69 ± 16.11", 300), "Acrobot-v1": ("-91.54 ± 7.20", -200)}


@check("dqn_cart_pole", CLAIM)
def dqn_defaults(trial: Trial) -> Rows:
    """A random policy earns about 22 on CartPole, and -499 on Acrobot."""
    yield above("final return, the low end of its interval", 200, score(trial.run(), "final_low"))
    acrobot = trial.run(env="acrobot", runs=10)
    yield above("the same on Acrobot", -200, score(acrobot, "final_low"))


@check("dqn_cleanrl", "CleanRL's dqn.py, three seeds")
def cleanrl_returns(trial: Trial) -> Rows:
    """Held only to having learned: CleanRL does not say which episodes its means are over."""
    rows = trial.run().summary.itertuples()
    for row, (env, (published, bound)) in zip(rows, CLEANRL.items(), strict=True):
        found = f"{row.final:.1f} ± {row.final_high - row.final:.1f}"
        yield Row(f"final return on {env}", published, found, f"> {bound}", row.final_low > bound)


@check("walk_network", f"{COURSE}, which reads 0.20 and 0.10")
def network_on_the_walk(trial: Trial) -> Rows:
    curves = trial.run().curves
    errors = curves[curves.episode == 1000].groupby("label").rmsve.mean()
    yield below("the network's RMSVE at episode 1,000", 0.23, errors["network with Adam"])
    yield below("that of tiles", 0.12, errors["tiles"])


@check("lunar_lander", f"{SIMULATED}; {COURSE} reads 160")
def lander_returns(trial: Trial) -> Rows:
    """The reference is what `benchmarks/peers/plain_lander.py 30` prints."""
    simulated, margin = 15, 44  # of a 95% interval
    results = trial.run(runs=30)
    found = score(results, "final")
    own_margin = score(results, "final_high") - found
    allowed = hypot(margin, own_margin)
    texts = f"{simulated} ± {margin}", f"{found:.0f} ± {own_margin:.0f}", f"{allowed:.0f}"
    yield Row("mean return of episodes 271 to 300", *texts, abs(found - simulated) <= allowed)
