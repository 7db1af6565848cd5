import argparse
import subprocess
import sys

from benchmarks.speed import commands, growth, learners, steps

SUITES = {
    "ratios": steps.ratios,
    "agents": steps.agents,
    "features": steps.features,
    "tasks": steps.tasks,
    "gymnasium": steps.through_gymnasium,
    "single": commands.single_run,
    "commands": commands.commands,
    "learners": learners.learners,
    "growth": growth.growth,
    "longest": growth.longest,
    "workers": commands.workers,
    "sweeps": commands.sweeps,
}

parser = argparse.ArgumentParser(description="Benchmarks. Run them on an idle machine.")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
names = parser.parse_args().suites or [*SUITES]
if len(names) == 1:
    SUITES[names[0]]()
else:  # a child's peak memory would include whatever an earlier suite left in this process
    for name in names:
        subprocess.run([sys.executable, "-m", "benchmarks.speed", name], check=True)
