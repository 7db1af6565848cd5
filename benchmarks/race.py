"""Time `rlexp run` beside its peers on the same jobs: whole processes, taken in turn."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.timing import process, rlexp_run, table

PEERS = Path(__file__).parent / "peers"
TILES = {"env": "mountain_car", "features": "tiles", "agent": {"name": "sarsa", "epsilon": 0}}
LEARNERS = {
    "tiles": TILES,
    "traces": TILES | {"agent": TILES["agent"] | {"lambda": 0.9, "trace": "replacing"}},
    "fourier": {
        "env": "cart_pole",
        "features": {"name": "fourier", "order": 3},
        "agent": {"name": "sarsa", "epsilon": 0.05, "gamma": 0.99},
    },
}
JOBS = {
    "small": ("tiles", [0.5 / 8], {"runs": 10, "episodes": 100}),
    "textbook": ("tiles", [0.1 / 8, 0.2 / 8, 0.5 / 8], {"runs": 100, "episodes": 500}),
    "wide": ("tiles", [i / 80 for i in range(1, 17)], {"runs": 128, "steps": 30_000}),
    "traces": ("traces", [0.1 / 8, 0.2 / 8, 0.5 / 8], {"runs": 100, "episodes": 200}),
    "fourier": ("fourier", [0.0005, 0.001, 0.002], {"runs": 100, "steps": 30_000}),
}


def spec_of(job):
    learner, alphas, size = JOBS[job]
    spec = LEARNERS[learner]
    return spec | size | {"agent": spec["agent"] | {"alpha": alphas}}


def entrants(job, python, compiled):
    learner, alphas, size = JOBS[job]
    arguments = size["runs"], size.get("episodes", 0), size.get("steps", 0), *alphas

    def jax(*command):
        """XLA's threads sometimes cost more than they give, so JAX gets the better of the two."""
        return lambda: min(process(python, *command, one_core=pin) for pin in (False, True))

    found = {
        "rlexp": lambda: rlexp_run(spec_of(job)),
        "gymnax": jax(PEERS / "gymnax_sarsa.py", learner, *arguments),
    }
    if learner == "tiles":
        found["tuned JAX"] = jax(PEERS / "jax_tuned.py", *arguments)
        if compiled:
            found["C"] = lambda: process(compiled, *arguments)
    return found


def race(job, python, compiled, repeat):
    field = entrants(job, python, compiled)
    rounds = [{name: run() for name, run in field.items()} for _ in range(repeat)]
    times = {name: median(costs[name].seconds for costs in rounds) for name in field}
    ours = times["rlexp"]
    peers = [
        f"{times[name]:.2f} s ({times[name] / ours:.2f}x)" if name in times else ""
        for name in ("gymnax", "tuned JAX", "C")
    ]
    return job, f"{ours:.2f} s", f"{rounds[0]['rlexp'].megabytes:.0f} MB", *peers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--peers", required=True, help="a Python that has jax and gymnax")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compiled = shutil.which("cc") and Path(folder, "compiled_loop")
        if compiled:
            build = ["cc", "-O3", "-march=native", PEERS / "compiled_loop.c", "-o", compiled, "-lm"]
            subprocess.run(build, check=True)
        table(
            f"Medians of {options.repeat}; in brackets, how many times as fast rlexp is",
            ["Job", "rlexp", "Peak memory", "gymnax", "Tuned JAX", "C, one core"],
            (race(job, options.peers, compiled, options.repeat) for job in options.jobs or JOBS),
        )


if __name__ == "__main__":
    main()
