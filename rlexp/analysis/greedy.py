"""How the greedy policy did, without learning, at the snapshots and at the end."""

import numpy as np

from rlexp.analysis.intervals import t_interval
from rlexp.analysis.summary import Estimate
from rlexp.core.arrays import Floats
from rlexp.results.records import Record
from rlexp.results.stored import Stored


def greedy_scores(stored: Stored, record: Record, column: str | None = None) -> Floats:
    """[runs, snapshots + 1], by default in the record's metric; NaN where there is none."""
    moments, name = len(record.settings["snapshots"]) + 1, f"greedy_{column or record.metric}"
    runs = (stored.arrays(record, run) for run in stored.run_infos(record))
    return np.reshape([run.get(name, np.full(moments, np.nan)) for run in runs], (-1, moments))


def greedy_estimate(stored: Stored, record: Record) -> Estimate:
    """At the end of learning."""
    return Estimate(*map(float, t_interval(greedy_scores(stored, record)[:, -1])))
