"""Ctrl-C and SIGTERM, which both stop a command by raising `KeyboardInterrupt`."""

import signal
import sys
import threading

REPEAT_SECONDS = 0.7


class StopSignals:
    def __init__(self) -> None:
        self.received = False

    def listen(self) -> None:
        signal.signal(signal.SIGTERM, self._interrupt)
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._interrupt)

    def ignore(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)

    def _interrupt(self, number: int, frame: object) -> None:
        """Finalizers and some libraries' imports swallow exceptions, so the signal is repeated."""
        self.received = True
        sys.unraisablehook = lambda swallowed: None
        again = threading.Timer(REPEAT_SECONDS, signal.raise_signal, [number])
        again.daemon = True
        again.start()
        raise KeyboardInterrupt
