"""Errors on a worker, as text that any process can read without the user's classes."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from rlexp.core.errors import RunError, describe
from rlexp.core.libraries import is_library
from rlexp.results.folder import DiskError


class JobFailed(RunError):
    """The fault of a configuration, and not of the worker or the disk."""


class WrongVersions(RunError):
    """A worker's numbers could differ from ours, and would be stored under our versions."""


@contextmanager
def reported() -> Iterator[None]:
    """With the last line of the user's code that the error passed through."""
    try:
        yield
    except DiskError:
        raise
    except (Exception, SystemExit) as error:  # a plugin may call sys.exit
        places = [
            f' (File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name})'
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not is_library(frame.f_globals.get("__name__"))
        ]
        raise JobFailed(describe(error) + "".join(places[-1:])) from error
