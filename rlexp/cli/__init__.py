"""The command line. Each command imports what it needs when it runs, so that start-up is quick."""

import gc
import os
import sys
import warnings
from functools import cache

from rlexp.cli.signals import StopSignals
from rlexp.cli.streams import check_output, protect_streams
from rlexp.core.errors import InputError, RlexpError
from rlexp.experiment.cores import THREAD_VARIABLES

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main() -> None:
    signals = StopSignals()
    try:
        signals.listen()
        _run_command()
    except BaseException as error:
        # An interrupted import may raise anything, and some versions of Typer exit with 1.
        if signals.received or isinstance(error, KeyboardInterrupt):
            sys.exit(INTERRUPTED)
        if not isinstance(error, RlexpError):
            raise
        print(*(f"error: {line}" for line in str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    finally:
        signals.ignore()  # there is nothing left to stop
        gc.freeze()  # nor anything worth collecting


def _run_command() -> None:
    for name in THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    protect_streams()
    warnings.showwarning = _show_warning
    from rlexp.cli.commands import app

    try:
        app(prog_name="rlexp")
    except SystemExit as end:
        if end.code:
            raise
    check_output()


def _show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    _advise_once(str(message))


@cache
def _advise_once(text: str) -> None:
    from rlexp.cli.terminal import advise

    advise([text])
