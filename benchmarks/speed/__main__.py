import argparse

from benchmarks.speed import commands, steps

SUITES = {
    "ratios": steps.ratios,
    "agents": steps.agents,
    "features": steps.features,
    "tasks": steps.tasks,
    "gymnasium": steps.through_gymnasium,
    "single": commands.single_run,
    "commands": commands.commands,
    "scaling": commands.scaling,
    "sweeps": commands.sweeps,
}

parser = argparse.ArgumentParser(description="Benchmarks. Run them on an idle machine.")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
for name in parser.parse_args().suites or SUITES:
    SUITES[name]()
