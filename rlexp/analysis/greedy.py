"""How the greedy policy did, without learning, at the snapshots and at the end."""

import numpy as np

from rlexp.analysis.intervals import t_interval
from rlexp.analysis.summary import Estimate
from rlexp.core.arrays import Floats
from rlexp.results.records import Record
from rlexp.results.stored import Stored


def greedy_scores(stored: Stored, record: Record, column: str | None = None) -> Floats:
    """[runs, snapshots + 1], by default in the record's metric; NaN where there is none."""
    moments, name = len(record.settings["snapshots"]) + 1, column or record.metric
    runs = [info.greedy.get(name, [np.nan] * moments) for info in stored.run_infos(record).values()]
    return np.reshape(runs, (-1, moments))


def is_evaluated(stored: Stored, record: Record) -> bool:
    """Whether evaluation measured the record's metric."""
    return any(record.metric in info.greedy for info in stored.run_infos(record).values())


def greedy_estimate(stored: Stored, record: Record) -> Estimate:
    """At the end of learning."""
    return Estimate(*map(float, t_interval(greedy_scores(stored, record)[:, -1])))
