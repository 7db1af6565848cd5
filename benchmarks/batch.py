"""Batch learning, as whole processes: beside MushroomRL on the car, and on logs of growing size.

Each side has one process, and both collect, fit, and score their last policy from 289 states.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import process, rlexp_run, table

PEER = Path(__file__).parent / "peers" / "mushroom_batch.py"
EPISODES, ITERATIONS, RUNS = 1000, 20, 1
JOBS = {  # the agent, its features, and the key that sizes them
    "neighbors": ("fqi", "neighbors", "k", 2),
    "lspi": ("lspi", "fourier", "order", 3),
    "trees": ("fqi", "trees", "trees", 10),
}
LOG_ROWS = 10**4, 10**5, 10**6


def race(job, python):
    agent, features, key, size = JOBS[job]
    spec = {"env": "car_on_hill", "data": {"episodes": EPISODES}, "agent": agent, "runs": RUNS}
    spec |= {"features": {"name": features, key: size}, "iterations": ITERATIONS}
    if job == "neighbors":
        spec["features"]["bounds"] = [[-3, 3], [-3, 3]]  # unscaled, as the peer has them
    last_only = rlexp_run(spec | {"record_every": ITERATIONS}, "--workers", 1).cpu_seconds
    every = rlexp_run(spec, "--workers", 1).cpu_seconds
    theirs = process(python, PEER, job, EPISODES, ITERATIONS, RUNS, size).cpu_seconds
    return job, f"{theirs:.1f}", f"{last_only:.1f}", f"{theirs / last_only:.1f}x", f"{every:.1f}"


def on_a_log(rows):
    """Episodes of 100 steps, on a random walk in the plane."""
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(rows // 100, 101, 2)).cumsum(1)
    state, following = walks[:, :-1].reshape(-1, 2), walks[:, 1:].reshape(-1, 2)
    ends = np.arange(rows) % 100 == 99
    log = np.column_stack([state, rng.integers(2, size=rows), rng.random(rows), following, ends])
    header = "state_0,state_1,action,reward,next_state_0,next_state_1,terminated"
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "log.csv"), log, "%.6g", ",", header=header, comments="")
        spec = {"data": {"file": str(path)}, "agent": "fqi", "iterations": ITERATIONS}
        costs = rlexp_run(spec, "--dry-run"), rlexp_run(spec, "--workers", 1)
    return f"{rows:,}", *(f"{c.cpu_seconds:.1f} s, {c.megabytes:.0f} MB" for c in costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join([*JOBS, "logs"]))
    parser.add_argument("--peer", required=True, help="a Python that has mushroom-rl")
    options = parser.parse_args()
    jobs = options.jobs or [*JOBS, "logs"]
    if races := [job for job in jobs if job != "logs"]:
        table(
            f"CPU seconds for {EPISODES:,} episodes and {ITERATIONS} iterations",
            ["Job", "MushroomRL", "rlexp", "As fast", "rlexp, scoring every iteration"],
            (race(job, options.peer) for job in races),
        )
    if "logs" in jobs:
        header = ["Rows", "Reading and checking", "With fqi on neighbours"]
        table("CPU time and memory on a CSV", header, map(on_a_log, LOG_ROWS))


if __name__ == "__main__":
    main()
