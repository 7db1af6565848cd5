"""Whole processes and whole calls, as a user waits for them."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import rlexp
from benchmarks.race import JOBS, PEERS
from benchmarks.timing import RLEXP, process, rlexp_run, seconds, table

TEXTBOOK = JOBS["textbook"].rlexp_spec()


def typical(measure, repeat=5):
    return median(measure().seconds for _ in range(repeat))


def single_run():
    steps = 100_000
    plain = typical(lambda: process(sys.executable, PEERS / "plain_loop.py", steps), 3)
    spec = JOBS["small"].rlexp_spec() | {"steps": steps}
    del spec["episodes"]

    def row(runs):
        ours = typical(lambda: rlexp_run(spec | {"runs": runs}), 3)
        return runs, f"{ours:.2f} s", f"{plain * runs:.2f} s", f"{ours / plain / runs:.2f}"

    header = ["Runs", "rlexp", "A plain loop, run after run", "Ratio"]
    table(f"Sarsa for {steps:,} steps", header, map(row, (1, 2, 4)))


def commands():
    numpy = typical(lambda: process(sys.executable, "-c", "import numpy"), 15)
    with tempfile.TemporaryDirectory() as folder:
        done, many, walk = Path(folder, "done"), Path(folder, "many"), Path(folder, "walk.yaml")
        process(RLEXP, "run", "mc_sarsa", "--out", done)
        rlexp_run(TEXTBOOK | {"runs": 3334}, out=many)
        walk.write_text(
            "env: {name: random_walk, states: 10000, jump: 100}\n"
            "features: {name: aggregation, groups: 100}"
        )
        cases = {
            "`rlexp --help`": ("--help",),
            "`rlexp list`": ("list",),
            "`rlexp run mc_sarsa`, finished": ("run", "mc_sarsa", "--out", done),
            "`rlexp solve`, Mountain Car": ("solve", "mc_sarsa"),
            "`rlexp solve`, 10,000 states": ("solve", walk),
            "`rlexp plot`, mc_sarsa": ("plot", done),
            "`rlexp report`, mc_sarsa": ("report", done),
            "`rlexp plot`, 10,000 runs": ("plot", many),
            "`rlexp report`, 10,000 runs": ("report", many),
        }
        calls = {
            "`rlexp.run`, finished": lambda: rlexp.run("mc_sarsa", out=done),
            "`rlexp.solve`, 10,000 states": lambda: rlexp.solve(walk),
            "`rlexp.load(...).curves`, mc_sarsa": lambda: rlexp.load(done).curves,
            "`rlexp.load(...).curves`, 10,000 runs": lambda: rlexp.load(many).curves,
            "`Results.figures`, mc_sarsa": lambda: rlexp.load(done).figures(),
            "`rlexp.report`, mc_sarsa": lambda: rlexp.report(done),
        }

        def rows():
            yield '`python -c "import numpy"`', f"{numpy:.3f}", ""
            for name, arguments in cases.items():
                costs = [process(RLEXP, *arguments) for _ in range(3)]
                yield name, f"{median(c.seconds for c in costs):.3f}", f"{costs[0].megabytes:.0f}"
            for name, call in calls.items():
                yield name, f"{median(seconds(call) for _ in range(3)):.3f}", ""

        table("Commands and calls, medians", ["", "Seconds", "Peak MB"], rows())


def _timed(title, cases):
    def rows():
        base = None
        for name, (spec, *options) in cases.items():
            cost = rlexp_run(spec, *options)
            base = base or cost.seconds
            yield name, f"{cost.seconds:.1f}", f"{cost.seconds / base:.2f}", f"{cost.megabytes:.0f}"

    table(title, ["", "Seconds", "Relative", "Peak MB"], rows())


def with_agent(spec, **keys):
    return spec | {"agent": spec["agent"] | keys}


def workers():
    wide = JOBS["wide"].rlexp_spec()
    _timed("Workers, on `wide`", {"Two": (wide, "--workers", 2), "One": (wide, "--workers", 1)})


def sweeps():
    base = with_agent(TEXTBOOK, alpha=["0.1/tilings", "0.2/tilings", "0.5/tilings"]) | {
        "episodes": 100
    }
    layouts = {"name": "tiles", "tilings": [5, 8, 13], "tiles": [6, 8]}
    cases = {
        "3 step sizes, 100 runs of 100 episodes": (base,),
        "And one slow step size, 0.02/8": (
            with_agent(base, alpha=[*base["agent"]["alpha"], "0.02/8"]),
        ),
        "That slow one alone": (with_agent(base, alpha="0.02/8"),),
        "By 3 agents": (with_agent(base, name=["sarsa", "expected_sarsa", "q_learning"]),),
        "By 6 tile layouts": (base | {"features": layouts},),
        "By 100 values of epsilon, 1 run each": (
            with_agent(base, epsilon={"from": 0.001, "to": 0.1, "num": 100}) | {"runs": 1},
        ),
    }
    _timed("Sweeps", cases)
