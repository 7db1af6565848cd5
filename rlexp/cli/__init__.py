"""The command line. Each command imports what it needs when it runs, so that start-up is quick."""

import gc
import os
import signal
import sys

from rlexp.core.errors import InputError, RlexpError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads slow NumPy's import
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    from rlexp.cli.commands import app

    try:
        app(prog_name="rlexp")
    except RlexpError as error:
        print(*(f"error: {line}" for line in str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # nothing is worth collecting on the way out
