"""The runs of a configuration on one shared axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.columns import END, SCORED_STEPS, STEP, Column
from rlexp.results.records import Record
from rlexp.results.stored import Stored

STEP_POINTS = 1000  # at which episodes are looked up along an axis of steps
MOST_POINTS = 4000  # rows in a curve: more than a figure has pixels
ROWS_AT_ONCE = 200_000  # that are parsed together


@dataclass(frozen=True)
class Curve:
    """It ends where the first run does: a mean over the runs that go on would be biased."""

    x: Ints
    samples: Floats  # [runs, len(x)]
    axis: Column  # what x counts
    episodic: bool  # whether a row is an episode
    ragged: bool  # whether some runs go on beyond the end
    stride: int  # rows from one point to the next

    @property
    def unit(self) -> str:
        return f"{self.axis.name}s"


class _Run(NamedTuple):
    x: Ints
    y: Floats


def curve(
    stored: Stored,
    record: Record,
    column: str,
    unit: str | None = None,
    smooth: int = 1,
    span: tuple[float, float] = (-math.inf, math.inf),
) -> Curve:
    """Of a record with finished runs, within `span`. Only episodic control has a choice of `unit`.

    Runs are read a few at a time, and only the points that will be drawn are kept.
    """
    episodic, run_infos = bool(record.column(END.name)), stored.run_infos(record)
    by_step = episodic and (unit or record.budget.unit) == "steps"
    lengths = {run: info.steps if by_step else info.episodes for run, info in run_infos.items()}
    shortest_first = sorted(run_infos, key=lengths.__getitem__)
    samples: dict[int, Floats] = {}
    ends = set()
    for number, rows in _rows_of_each_run(stored, record, shortest_first):
        run = _scored(record, rows, column, by_step, run_infos[number].diverged, smooth)
        if not samples:
            x, stride = _points(run, by_step, span)
        ends.add(end := int(run.x[-1]) if len(run.x) else -1)
        x = x[x <= end]
        samples[number] = run.y[run.x.searchsorted(x)]  # along steps, the episode of each step
    table = np.array([samples[number][: len(x)] for number in run_infos])
    ragged = len(ends) > 1 and min(ends) < span[1]
    return Curve(x, table, STEP if by_step else record.columns[0], episodic, ragged, stride)


def moving_average(values: Floats, window: int) -> Floats:
    """Centred, and with neither end pulled toward the middle.

    At the start, where curves are steep, the window narrows on both sides. At the end that would
    leave one noisy row as the outcome, so the curve follows the last window's least-squares line.
    An even window is centred by giving half weight to one more row than it has, at its two ends.
    """
    if window == 1 or len(values) < 3:
        return values
    reach = min(window // 2, (len(values) - 1) // 2)
    kernel = np.ones(2 * reach + 1)
    if 2 * reach == window:
        kernel[[0, -1]] = 0.5
    first = values[: 2 * reach].cumsum()[::2] / np.arange(1, 2 * reach, 2)
    middle = np.convolve(values, kernel, "valid") / kernel.sum()
    tail, offsets = values[-len(kernel) :], np.arange(-reach, reach + 1.0)
    slope = (kernel * offsets) @ tail / (kernel @ offsets**2)
    last = np.clip(middle[-1] + slope * offsets[-reach:], tail.min(), tail.max())
    return np.concatenate([first, middle, last])


def _points(run: _Run, by_step: bool, span: tuple[float, float]) -> tuple[Ints, int]:
    """Where the curve is looked up, and the number of rows from one such point to the next."""
    if by_step and len(run.x):
        first, last = np.clip(span, 1, run.x[-1])
        return np.unique(np.linspace(first, last, STEP_POINTS).round().astype(np.intp)), 1
    start, stop = run.x.searchsorted(span[0], "right") - 1, run.x.searchsorted(span[1]) + 1
    x = run.x[max(start, 0) : stop]
    stride = max(math.ceil((len(x) - 1) / MOST_POINTS), 1)
    return np.union1d(x[::stride], x[-1:]), stride


def _scored(
    record: Record, rows: dict[str, Array], column: str, by_step: bool, diverged: bool, smooth: int
) -> _Run:
    """Leaves out the row in which a run diverged, and an episode that format 1 left unfinished."""
    x = rows[record.columns[0].name]
    if by_step:
        x = rows.get(SCORED_STEPS.name, rows["steps"]).cumsum()
    kept = len(x) - int(diverged or (END.name in rows and rows[END.name][-1] == "budget"))
    return _Run(x[:kept], moving_average(rows[column][:kept].astype(float), smooth))


def _rows_of_each_run(
    stored: Stored, record: Record, runs: list[int]
) -> Iterator[tuple[int, dict[str, Array]]]:
    run_infos, every = stored.run_infos(record), record.settings.get("record_every")
    rows = record.budget.number // every if every else max(r.episodes for r in run_infos.values())
    at_once = max(ROWS_AT_ONCE // max(rows, 1), 1)
    for first in range(0, len(runs), at_once):
        some = {run: run_infos[run] for run in runs[first : first + at_once]}
        frame = replace(stored, known={record.config: some}).rows(record)
        columns = {str(name): values.to_numpy() for name, values in frame.items()}
        starts = np.flatnonzero(np.diff(frame["run"], prepend=-1, append=-1))
        for run, start, stop in zip(some, starts[:-1], starts[1:], strict=True):
            yield run, {name: values[start:stop] for name, values in columns.items()}
