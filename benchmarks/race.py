"""Time `rlexp run` beside its peers on the same jobs: whole processes, taken in turn.

Every peer gets every core, and the better of its ways to use them.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.timing import process, rlexp_run, side_by_side, table

PEERS = Path(__file__).parent / "peers"
CORES = sorted(os.sched_getaffinity(0))
REPLAY = "batch_size", "update_every", "buffer", "warmup", "target_every"


@dataclass(frozen=True)
class Job:
    spec: dict  # without its step sizes, runs and budget
    alphas: list
    runs: int
    peers: dict  # the name of each, with its file and its first arguments
    episodes: int = 0
    steps: int = 0

    def rlexp_spec(self):
        size = {key: getattr(self, key) for key in ("runs", "episodes", "steps")}
        agent = self.spec["agent"] | {"alpha": self.alphas}
        return self.spec | {"agent": agent} | {key: value for key, value in size.items() if value}

    def arguments(self, runs):
        """The rest of a peer's command line, for so many of the runs."""
        agent = self.spec["agent"]
        if agent["name"] != "dqn":
            return runs, self.episodes, self.steps, *self.alphas
        layers = ",".join(map(str, self.spec["features"]["layers"]))
        return runs, self.steps, layers, *(agent[key] for key in REPLAY), *self.alphas


def dqn(alphas, steps, layers, replay):
    agent = {"name": "dqn", "gamma": 0.99, "double": False, "loss": "squared", "updates": 1}
    agent |= {"epsilon": 1, "epsilon_end": 0.05, "decay_over": steps // 2}
    agent |= dict(zip(REPLAY, replay, strict=True))
    spec = {"env": "cart_pole", "features": {"name": "mlp", "layers": layers}, "agent": agent}
    return Job(spec, alphas, 30, {"gymnax": ["gymnax_dqn.py"]}, steps=steps)


def single_run(job):
    return replace(job, alphas=job.alphas[:1], runs=1, peers=job.peers | {"SB3": ["sb3_dqn.py"]})


def on_gymnax(learner):
    return {"gymnax": ["gymnax_sarsa.py", learner]}


TILES = {"env": "mountain_car", "features": "tiles", "agent": {"name": "sarsa", "epsilon": 0}}
TRACES = TILES | {"agent": TILES["agent"] | {"lambda": 0.9, "trace": "replacing"}}
FOURIER = {
    "env": "cart_pole",
    "features": {"name": "fourier", "order": 3},
    "agent": {"name": "sarsa", "epsilon": 0.05, "gamma": 0.99},
}
TILE_PEERS = on_gymnax("tiles") | {"Tuned JAX": ["jax_tuned.py"], "C": ["compiled_loop.c"]}
TEXTBOOK = [0.1 / 8, 0.2 / 8, 0.5 / 8]
ACTOR_CRITIC = TILES | {"agent": {"name": "actor_critic", "critic_alpha": "8*alpha"}}
PENDULUM = {
    "env": "pendulum",
    "features": {"name": "tiles", "tilings": 32},
    "agent": ACTOR_CRITIC["agent"] | {"name": "differential_actor_critic", "beta": 2**-6},
}
CAR_PEERS = {"gymnax": ["gymnax_actor_critic.py", "car"]}
PENDULUM_PEERS = {"Tuned JAX": ["gymnax_actor_critic.py", "pendulum"]}  # not a task of gymnax's
JOBS = {
    "small": Job(TILES, [0.5 / 8], 10, TILE_PEERS, episodes=100),
    "textbook": Job(TILES, TEXTBOOK, 100, TILE_PEERS, episodes=500),
    "wide": Job(TILES, [i / 80 for i in range(1, 17)], 128, TILE_PEERS, steps=30_000),
    "traces": Job(TRACES, TEXTBOOK, 100, on_gymnax("traces"), episodes=200),
    "fourier": Job(FOURIER, [0.0005, 0.001, 0.002], 100, on_gymnax("fourier"), steps=30_000),
    "actor_critic": Job(ACTOR_CRITIC, [0.004, 0.008, 0.016], 100, CAR_PEERS, episodes=200),
    "pendulum": Job(PENDULUM, [0.25 / 32], 50, PENDULUM_PEERS, steps=20_000),
    "dqn_small": dqn([1e-3, 3e-4], 20_000, [32, 32], [32, 1, 10_000, 1000, 100]),
    "dqn_large": dqn([2.5e-4], 50_000, [120, 84], [128, 10, 10_000, 10_000, 500]),
}
JOBS |= {f"{name}_single": single_run(JOBS[name]) for name in ("dqn_small", "dqn_large")}
COLUMNS = "gymnax", "Tuned JAX", "C", "SB3"


def best_shot(command, job, uses_every_core):
    """A pinned copy with a share of the runs on each core, or one process if that is quicker."""
    shares = {core: len(range(place, job.runs, len(CORES))) for place, core in enumerate(CORES)}
    copies = [([*command, *job.arguments(runs)], core) for core, runs in shares.items() if runs]
    pinned = side_by_side(copies)
    return min(pinned, process(*command, *job.arguments(job.runs))) if uses_every_core else pinned


def entrants(job, options, folder):
    """A function that times each. C needs a compiler, and SB3 its Python."""
    found = {"rlexp": partial(rlexp_run, job.rlexp_spec())}
    for name, (file, *first) in job.peers.items():
        python = options.sb3 if name == "SB3" else options.peers
        if name == "C" and shutil.which("cc"):
            build = ["cc", "-O3", "-march=native", PEERS / file, "-o", folder / "loop", "-lm"]
            subprocess.run(build, check=True)
            found[name] = partial(best_shot, [folder / "loop"], job, False)
        elif name != "C" and python:
            command = [python, PEERS / file, *first]
            found[name] = partial(best_shot, command, job, name != "Tuned JAX")
    return found


def race(name, job, options):
    with tempfile.TemporaryDirectory() as folder:
        field = entrants(job, options, Path(folder))
        rounds = [{who: run() for who, run in field.items()} for _ in range(options.repeat)]
    times = {who: median(costs[who].seconds for costs in rounds) for who in field}
    ours, memory = times["rlexp"], max(costs["rlexp"].megabytes for costs in rounds)
    peers = [
        f"{times[who]:.2f} s ({times[who] / ours:.2f}x)" if who in times else "" for who in COLUMNS
    ]
    return name, f"{ours:.2f} s", f"{memory:.0f} MB", *peers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--peers", required=True, help="a Python that has jax and gymnax")
    parser.add_argument("--sb3", help="a Python that has stable-baselines3")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    table(
        f"Medians of {options.repeat}; in brackets, how many times as fast rlexp is",
        ["Job", "rlexp", "Largest process", *COLUMNS],
        (race(name, JOBS[name], options) for name in options.jobs or JOBS),
    )


if __name__ == "__main__":
    main()
