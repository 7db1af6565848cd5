"""`rlexp tune` beside a dense grid over the same ranges: how good a winner, and at what cost."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import rlexp
from benchmarks.timing import table

RANGES = {
    "alpha": {"from": "0.1/8", "to": "2/8", "scale": "log"},
    "lambda": {"from": 0, "to": 0.99},
    "epsilon": {"from": 0, "to": 0.2},
}
GRID = {"alpha": 10, "lambda": 10, "epsilon": 5}
SEARCH_SEEDS = range(5)
JUDGED = {"seed": 12345, "runs": 1000}  # the same fresh runs for every winner


class Outcome(NamedTuple):
    winner: dict
    steps: int
    cpu: float
    seconds: float


def spec_with(settings):
    agent = {"name": "sarsa", "trace": "replacing"} | settings
    size = {"runs": 30, "episodes": 20, "max_episode_steps": 2000}
    return {"env": "mountain_car", "features": "tiles", "agent": agent} | size


def outcome(command, spec):
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "spec.yaml"), Path(folder, "out")
        path.write_text(json.dumps(spec))
        before, began = os.times(), perf_counter()
        arguments = sys.executable, "-m", "rlexp", command, path, "--out", out, "--quiet"
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        seconds, cpu = perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])
        with warnings.catch_warnings(action="ignore"):  # that pruned trials are unfinished
            results, everything = rlexp.load(out), rlexp.load(out, all=True).stored
        (best,) = (record for record in results.stored.records if record.config == results.best())
        infos = (info for one in everything.records for info in everything.run_infos(one).values())
        winner = {key: best.flat[f"agent.{key}"] for key in RANGES}
        steps = [info.steps for info in infos]
        # A run that was stopped leaves no count, so it counts as the longest that there can be.
        stopped = sum(record.runs for record in everything.records) - len(steps)
        longest = spec["episodes"] * spec["max_episode_steps"]
        return Outcome(winner, sum(steps) + stopped * longest, cpu, seconds)


def fresh_scores(winner):
    with tempfile.TemporaryDirectory() as folder:
        return rlexp.run(spec_with(winner) | JUDGED, out=folder).summary.iloc[0]


def rows():
    grid = outcome("run", spec_with({key: RANGES[key] | {"num": GRID[key]} for key in RANGES}))
    target = fresh_scores(grid.winner)
    yield row("grid", grid, target, grid, target)
    for seed in SEARCH_SEEDS:
        found = outcome("tune", spec_with(RANGES) | {"seed": seed})
        yield row(f"tune, seed {seed}", found, fresh_scores(found.winner), grid, target)


def row(name, found, score, grid, target):
    alpha, trace_decay, epsilon = found.winner.values()
    return (
        name,
        f"{8 * alpha:.3g}/8, {trace_decay:.3g}, {epsilon:.3g}",
        f"{score['mean']:.1f} ± {score.mean_high - score['mean']:.1f}",
        f"{score['mean'] / target['mean'] - 1:+.1%}",
        f"{found.steps / 1e6:.1f} M ({found.steps / grid.steps:.1%})",
        f"{found.cpu:.1f} s ({found.cpu / grid.cpu:.0%})",
        f"{found.seconds:.1f} s ({found.seconds / grid.seconds:.0%})",
    )


if __name__ == "__main__":
    header = (
        "",
        "alpha, lambda, epsilon",
        "steps an episode",
        "over the grid's",
        "steps",
        "CPU",
        "time",
    )
    table("Sarsa(λ) on Mountain Car; each winner is scored on 1,000 fresh runs", header, rows())
