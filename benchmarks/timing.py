"""Timing whole processes, and printing what was measured."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

RLEXP = str(Path(sys.executable).with_name("rlexp"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def process(*command, one_core=False):
    def pin():
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    began = perf_counter()
    child = subprocess.Popen([*map(str, command)], preexec_fn=pin if one_core else None, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {' '.join(child.args)}")
    return Cost(perf_counter() - began, usage.ru_maxrss / 1024)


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
