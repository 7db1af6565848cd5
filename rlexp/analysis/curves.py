"""The runs of a configuration on one shared axis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.results.records import Record
from rlexp.results.stored import Stored

STEP_POINTS = 1000  # at which episodes are looked up along an axis of steps
RUNS_AT_ONCE = 200


@dataclass(frozen=True)
class Curve:
    """It ends where the first run does: a mean over the runs that go on would be biased."""

    x: Ints
    samples: Floats  # [runs, len(x)]
    unit: str  # of x
    episodic: bool  # whether a row is an episode
    ragged: bool  # whether some runs go on beyond the end


class _Run(NamedTuple):
    x: Ints
    y: Floats
    unit: str
    episodic: bool


def curve(
    stored: Stored, record: Record, column: str, unit: str | None = None, smooth: int = 1
) -> Curve:
    """Of a record with finished runs. Only episodic control has a choice of `unit`."""
    run_infos = stored.run_infos(record)
    runs = [
        _scored(rows, column, unit or record.budget.unit, run_infos[run].diverged, smooth)
        for run, rows in _rows_of_each_run(stored, record, column)
    ]
    ends = [int(run.x[-1]) if len(run.x) else -1 for run in runs]
    x, _, unit, episodic = runs[int(np.argmin(ends))]
    if episodic and unit == "steps" and len(x):
        x = np.unique(np.linspace(1, x[-1], STEP_POINTS).round().astype(np.intp))
    # Along steps, this finds the episode that each step belongs to.
    samples = np.array([run.y[run.x.searchsorted(x)] for run in runs])
    return Curve(x, samples, unit, episodic, ragged=min(ends) < max(ends))


def moving_average(values: Floats, window: int) -> Floats:
    """Centred. Near the ends it averages the part of the window that there is."""
    if window == 1 or not len(values):
        return values
    kernel = np.ones(min(window, 2 * len(values)))
    centred = slice((len(kernel) - 1) // 2, (len(kernel) - 1) // 2 + len(values))
    sums, counts = (np.convolve(terms, kernel)[centred] for terms in (values, np.ones(len(values))))
    return np.asarray(sums / counts)


def _scored(rows: dict[str, Array], column: str, unit: str, diverged: bool, smooth: int) -> _Run:
    """Leaves out the row in which a run diverged, and the episode that the budget cut."""
    episodic = "cut" in rows
    if episodic:
        x = rows["steps"].cumsum() if unit == "steps" else rows["episode"]
    else:
        x, unit = (rows["step"], "steps") if "step" in rows else (rows["episode"], "episodes")
    kept = len(x) - int(diverged or (episodic and rows["cut"][-1]))
    return _Run(x[:kept], moving_average(rows[column][:kept].astype(float), smooth), unit, episodic)


def _rows_of_each_run(
    stored: Stored, record: Record, column: str
) -> Iterator[tuple[int, dict[str, Array]]]:
    """A few runs are parsed at a time, since a table of all of them can be very large."""
    run_infos = list(stored.run_infos(record).items())
    for first in range(0, len(run_infos), RUNS_AT_ONCE):
        some = dict(run_infos[first : first + RUNS_AT_ONCE])
        frame = replace(stored, known={record.config: some}).rows(record)
        wanted = {"episode", "step", "steps", column} & set(frame.columns)
        columns = {name: frame[name].to_numpy(copy=True) for name in wanted}
        if "end" in frame:
            columns["cut"] = (frame["end"] == "budget").to_numpy()
        starts = np.flatnonzero(np.diff(frame["run"], prepend=-1, append=-1))
        for run, start, stop in zip(some, starts[:-1], starts[1:], strict=True):
            yield run, {name: values[start:stop] for name, values in columns.items()}
