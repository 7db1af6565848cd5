"""The errors that users are meant to read."""


class RlexpError(Exception):
    """A failure that its message explains in full, so it is shown without a traceback."""


class InputError(RlexpError, ValueError):
    """The spec, an option or a folder cannot be used as given. `key` names the culprit."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class RunError(RlexpError):
    """Runs could not be finished or saved."""
