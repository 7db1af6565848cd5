"""Writing to the terminal. Results go to stdout; progress and advice go to stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from rlexp.experiment.dispatch import Progress

LINE_SECONDS = 5  # between plain lines of progress


def printable(text: str) -> str:
    """A user's text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def say(text: str = "") -> None:
    print(printable(text))


def advise(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    lines = [[str(cell) for cell in row] for row in [header, *rows] if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say(indent + "  ".join(map(str.ljust, line, widths)).rstrip())


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a plain line now and then."""
    if sys.stderr.isatty():
        yield from _bar()
        return
    since, before, latest = monotonic(), 0.0, 0.0

    def line(done: float, total: int, steps: int) -> None:
        """Runs speed up or get stuck as they learn, so only the latest pace is extrapolated."""
        nonlocal since, before, latest
        if done < latest:  # another round has begun
            since, before = monotonic(), done
        latest = done
        if (seconds := monotonic() - since) >= LINE_SECONDS:
            outlook = f"{steps:,} steps so far in the longest" if steps else "waiting for results"
            if done > before:
                outlook = f"about {seconds * (total - done) / (done - before):,.0f} s left"
            advise([f"{done / total:.0%} of {total:,} runs, {outlook}"])
            since, before = monotonic(), done

    yield line


def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), "of {task.total:,} runs,"
    bar = progress.Progress(
        *columns,
        progress.TimeRemainingColumn(),
        "left, {task.fields[steps]:,} steps so far in the longest",
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # a thread of its own would make forking unsafe
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, last = bar.add_task("", total=0, visible=False, steps=0), 0.0

    def show(done: float, total: int, steps: int) -> None:
        nonlocal last
        if monotonic() - last > 0.09:
            last = monotonic()
            if done < bar.tasks[0].completed:  # another round has begun
                bar.reset(task)
            bar.update(task, completed=done, total=total, steps=steps, visible=True, refresh=True)

    with bar:
        yield show
