"""How many workers this machine can keep busy."""

import os
import sys
from contextlib import suppress
from math import ceil
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # v2, then v1
MOST_ON_WINDOWS = 61  # that `ProcessPoolExecutor` can wait for
# OpenBLAS's threads slow NumPy's import, and those of Apple's Accelerate cannot be limited later.
THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def usable_cores() -> int:
    """A container sees all the host's cores, but may use only its quota of their time."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or a quota of "max"
            quota, period = map(int, " ".join((CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                return min(cores, ceil(quota / period))
    return cores


def pool_size(workers: int) -> int:
    return min(workers, MOST_ON_WINDOWS) if sys.platform == "win32" else workers
