"""Timing whole processes, and printing what was measured."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

RLEXP = str(Path(sys.executable).with_name("rlexp"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    cpu_seconds: float  # of all processes


def process(*command):
    return side_by_side([(command, None)])


def side_by_side(jobs):
    """Start each (command, core) at once and wait for all. A core of None means any of them."""
    began = perf_counter()
    children = [
        subprocess.Popen(
            [*map(str, command)],
            preexec_fn=None if core is None else partial(os.sched_setaffinity, 0, {core}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for command, core in jobs
    ]
    peak = cpu = 0
    for child in children:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode, peak = os.waitstatus_to_exitcode(status), max(peak, usage.ru_maxrss)
        cpu += usage.ru_utime + usage.ru_stime
    if failed := [child for child in children if child.returncode]:
        raise SystemExit(f"failed: {' '.join(failed[0].args)}")
    return Cost(perf_counter() - began, peak / 1024, cpu)


def rlexp_run(spec, *options, out=None):
    """`rlexp run` on a dict, into an empty folder unless `out` is given."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.yaml")
        path.write_text(json.dumps(spec))
        return process(RLEXP, "run", path, "--out", out or Path(folder, "out"), *options)


def seconds(function, *arguments, **keywords):
    began = perf_counter()
    function(*arguments, **keywords)
    return perf_counter() - began


def table(title, header, rows):
    """As Markdown, a row at a time."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
