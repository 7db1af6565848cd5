"""The cost of one step: the time of `rlexp.run`, files included, over the steps that it took."""

import random
import tempfile

import gymnasium

import rlexp
from benchmarks.timing import seconds, table
from rlexp.registry.catalogue import catalogue
from rlexp.spec.reference import sections

SIZES = {1: 5000, 30: 5000, 300: 4000, 3000: 2000}  # runs, and the steps of each
ROWS = {"record_every": 100}  # as in a run of 100,000 steps
SARSA = {"name": "sarsa", "alpha": "0.5/8", "epsilon": 0}
CAR = {"env": "mountain_car", "features": "tiles", "agent": SARSA}
ACTOR_CRITIC = {"name": "actor_critic", "alpha": "0.05/8", "critic_alpha": "0.1/8"}
WALK = {"env": "random_walk", "features": "tabular"}
CART_POLE_BOUNDS = [[-2.4, 2.4], [-3, 3], [-0.21, 0.21], [-3.5, 3.5]]


def car(features="tiles", **agent):
    return CAR | {"features": features, "agent": SARSA | agent}


def nanoseconds(spec, runs, steps, workers=1):
    with tempfile.TemporaryDirectory() as out:
        rlexp.run(spec | {"runs": 1, "steps": 5}, out=out, workers=1)  # imports and exact values
        spec = spec | {"runs": runs, "steps": steps}
        taken = seconds(rlexp.run, spec, out=out, workers=workers)
        if rlexp.load(out).summary.diverged.any():
            raise SystemExit(f"runs that diverge stop early, which would flatter {spec}")
    return taken / (runs * steps) * 1e9


def ratios():
    walk = WALK | ROWS
    cases = {
        "Sarsa with tiles": (CAR, 1),
        "Q-learning": (car(name="q_learning"), 1.6),
        "Expected Sarsa": (car(name="expected_sarsa"), 1.6),
        "Fourier features, order 3": (car({"name": "fourier", "order": 3}, alpha=0.002), 3),
        "Sarsa, n = 8": (car(n=8, alpha="0.3/8"), 2.5),
        "Accumulating traces, lambda 0.9": (car(alpha="0.1/8", **{"lambda": 0.9}), 3),
        "Replacing traces": (car(trace="replacing", **{"lambda": 0.9}), 3),
        "True online traces": (car(trace="true_online", **{"lambda": 0.9}), 3),
        "Watkins's Q(0.9)": (car(name="q_learning", trace="replacing", **{"lambda": 0.9}), 3),
        "Monte Carlo control": (car(name="mc_control", alpha="0.01/8"), 3.5),
        "The same, cut at 1,000 steps": (
            car(name="mc_control", alpha="0.01/8") | {"max_episode_steps": 1000},
            3.5,
        ),
        "Softmax actor-critic": (CAR | {"agent": ACTOR_CRITIC}, 2.5),
        "The same with traces, lambda 0.9": (CAR | {"agent": ACTOR_CRITIC | {"lambda": 0.9}}, 5),
        "Tabular TD(0), random walk": (walk | {"agent": {"name": "td", "alpha": 0.1}}, 1),
        "Tabular Monte Carlo, random walk": (walk | {"agent": {"name": "mc", "alpha": 0.01}}, 3),
    }

    def rows():
        bases = None
        for name, (spec, target) in cases.items():
            costs = [min(nanoseconds(spec, 1000, 20_000, n) for _ in range(2)) for n in (2, 1)]
            bases = bases or costs
            both = zip(costs, bases, strict=True)
            yield name, *(f"{cost:.0f} ({cost / base:.2f}x)" for cost, base in both), f"{target}x"

    header = ["Learner", "Two workers", "One worker", "Target"]
    table(
        "1,000 runs of 20,000 steps, the better of two: ns a step, and relative to Sarsa",
        header,
        rows(),
    )


def _by_size(title, cases):
    rows = (
        [name, *(f"{nanoseconds(spec | ROWS, *size):,.0f}" for size in SIZES.items())]
        for name, spec in cases.items()
    )
    table(
        f"{title}: ns a step on one worker",
        ["", *(f"{runs:,} run{'s' * (runs > 1)}" for runs in SIZES)],
        rows,
    )


def agents():
    cases = {}
    for section, members in sections(catalogue()).items():
        for name, part in members.items() if section.endswith("agents") else ():
            keys = part.parameters()
            if "gamma" not in keys:
                task = {"env": "access_control", "features": "tabular"}
            else:
                task = WALK if "policy" in keys else CAR
            agent = {"name": name} | ({"alpha": 1e-4} if "alpha" in keys else {})
            cases[f"{name}, {task['env']}"] = task | {"agent": agent}
    cases["sarsa, softmax"] = car(temperature=1)
    cases["sarsa, decaying epsilon"] = car(epsilon=0.2, epsilon_end=0)
    cases["sarsa, n 100"] = car(n=100, alpha=0.001)
    cases["sarsa, lambda 0.3"] = car(**{"lambda": 0.3})
    cases["q_learning, lambda 0.9, epsilon 0.1"] = car(
        name="q_learning", epsilon=0.1, trace="replacing", **{"lambda": 0.9}
    )
    cases["tdc, expected, baird"] = {
        "env": "baird",
        "agent": {"name": "tdc", "alpha": 0.005, "expected": True},
    }
    _by_size("Agents", cases)


def features():
    on_car = {
        "tiles, 8 tilings": "tiles",
        "tiles, 7 tilings of 5 x 11": {"name": "tiles", "tilings": 7, "tiles_per_dim": [5, 11]},
        "tiles, 31 tilings": {"name": "tiles", "tilings": 31},
        **{
            name: name
            for name in ("constant", "aggregation", "polynomial", "fourier", "rbf", "mlp")
        },
        "fourier, order 7": {"name": "fourier", "order": 7},
    }
    cases = {name: car(setting, alpha=0.001) for name, setting in on_car.items()}
    cases["tiles, 4 dimensions"] = car({"name": "tiles", "tiles": 4}) | {"env": "cart_pole"}
    cases["hashed tiles, 4 dimensions"] = car({"name": "tiles", "hash_size": 4096}) | {
        "env": "cart_pole"
    }
    cases["fourier, 4 dimensions"] = car("fourier", alpha=0.001, gamma=0.99) | {"env": "cart_pole"}
    td = {"agent": {"name": "td", "alpha": 0.01}}
    cases["tabular, 1,000 states"] = td | {
        "env": {"name": "random_walk", "states": 1000, "jump": 100}
    }
    cases["boyan"] = td | {"env": "boyan_chain"}
    cases["baird"] = {"env": "baird", "agent": td["agent"] | {"policy": "uniform"}}
    cases["matrix"] = td | {
        "env": "random_walk",
        "features": {"name": "matrix", "rows": [[1, state / 19] for state in range(19)]},
    }
    _by_size("Features", cases)


def tasks():
    agent = {"name": "sarsa", "alpha": 0.01, "gamma": 0.99}
    names = [name for name in catalogue()["env"] if name not in ("mdp", "gymnasium")]
    cases = {name: {"env": name, "agent": agent} for name in names}
    for name in ("cart_pole", "acrobot"):
        cases[name]["features"] = {"name": "tiles", "tiles": 4}
    rows = [[0, action, "end", 1, action] for action in range(50)]
    cases["mdp: 50 actions, one-step episodes"] = {
        "env": {"name": "mdp", "start": [1], "transitions": rows},
        "agent": agent,
    }
    cases["Taxi-v4 from its table"] = {
        "env": {"name": "Taxi-v4", "from_table": True},
        "agent": agent,
    }
    _by_size("Tasks, with Sarsa", cases)


def _bare(name, count, steps):
    """Stepping and resetting the environments, with random actions drawn beforehand."""
    envs = [gymnasium.make(name) for _ in range(count)]
    actions = random.choices(range(envs[0].action_space.n), k=steps)
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    for action in actions:
        for env in envs:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()


def through_gymnasium():
    small = {"name": "tiles", "tiles": 4}
    cases = {
        "MountainCar-v0": ("tiles", "mountain_car", "tiles"),
        "CartPole-v1": (small | {"bounds": CART_POLE_BOUNDS}, "cart_pole", small),
        "Acrobot-v1": (small | {"hash_size": 4096}, "acrobot", small),
        "CliffWalking-v1": ("tabular", "cliff_walking", "tabular"),
        "Taxi-v4": ("tabular", {"name": "Taxi-v4", "from_table": True}, "tabular"),
        "Blackjack-v1": ("tabular", None, None),
    }

    def rows():
        agent = {"agent": {"name": "sarsa", "alpha": 0.01}}
        for name, (features, twin, twins_features) in cases.items():
            bare = seconds(_bare, name, 100, 2000) / 200_000 * 1e9
            ours = nanoseconds(agent | {"env": name, "features": features}, 100, 2000)
            row = [name, f"{bare:,.0f}", f"{ours:,.0f} ({ours / bare:.2f}x)"]
            if twin:
                native = nanoseconds(
                    agent | {"env": twin, "features": twins_features}, 1000, 10_000
                )
            yield *row, f"{native:,.0f} ({ours / native:.0f} times as fast)" if twin else ""

    header = ["Task", "Bare", "Sarsa through Gymnasium, 100 runs", "Native, 1,000 runs"]
    table("Gymnasium: ns a step", header, rows())
