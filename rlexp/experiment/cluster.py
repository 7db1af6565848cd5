"""Dask, as a standard executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from typing import Any

from rlexp.core.errors import InputError, describe
from rlexp.experiment.cores import usable_cores

CONNECT_SECONDS = 3


@contextmanager
def remote_executor(scheduler: Any, workers: int | None) -> Iterator[tuple[Executor, int]]:
    """From a Dask scheduler's address, a Dask client or an executor; with its number of workers."""
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            stack.enter_context(_dask_silenced())
            scheduler = stack.enter_context(_connect(scheduler))
        if isinstance(scheduler, Executor):
            yield scheduler, workers or usable_cores()
        elif hasattr(scheduler, "get_executor"):
            size = workers or sum(scheduler.nthreads().values()) or usable_cores()
            yield scheduler.get_executor(pure=False), size  # equal calls must not be merged
        else:
            raise InputError("`scheduler` must be an address, a Dask client or an executor")


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """It logs tracebacks when a scheduler is lost, which we report in a sentence."""
    logger = logging.getLogger("distributed.client")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install rlexp with its `cluster` extra") from None
    client: Any = Client
    try:
        return client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InputError(f"no Dask scheduler answers at {address} ({describe(error)})") from None
