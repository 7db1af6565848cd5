"""One JAX device for each core: left to itself, JAX makes little use of any core but the first.

Import this before JAX.
"""

import os

CORES = len(os.sched_getaffinity(0))
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={CORES}"


def by_device(runs):
    """An array [runs] as [devices, runs on each], dealt out in turn so that the shares are even."""
    devices = max(count for count in range(1, CORES + 1) if len(runs) % count == 0)
    return runs.reshape(-1, devices).T
