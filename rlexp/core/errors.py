"""The errors that users are meant to read."""

import warnings


class RlexpError(Exception):
    """A failure that its message explains in full, so it is shown without a traceback."""


class InputError(RlexpError, ValueError):
    """The spec, an option or a folder cannot be used as given.

    A part names the `key` at fault, and the `item` in it, so that the spec can add the line.
    """

    def __init__(self, message: str, key: str | None = None, item: int | None = None) -> None:
        super().__init__(message)
        self.key = key
        self.item = item


class RunError(RlexpError):
    """Runs could not be finished or saved."""


class RlexpWarning(UserWarning):
    """Something that the user should know, which stops nothing."""


def warn(message: str) -> None:
    warnings.warn(message, RlexpWarning, stacklevel=2)


def describe(error: BaseException) -> str:
    """One line for an error that may come from a user's code or a library."""
    return str(error) if isinstance(error, RlexpError) else f"{type(error).__name__}: {error}"
