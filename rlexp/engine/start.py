"""Which kind of batch runs a configuration, and which columns it writes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from rlexp.core.arrays import Array
from rlexp.core.columns import Column
from rlexp.engine.alone import TogetherOrAlone
from rlexp.engine.batch import Batch
from rlexp.engine.evaluation import EvaluatedBatch
from rlexp.engine.fitting.columns import fitting_columns
from rlexp.engine.logs import log_for
from rlexp.engine.runs import BatchOfRuns, Lane
from rlexp.registry import build
from rlexp.registry.config import Config


def start_batch(
    lanes: Sequence[Lane | None],
    saved: Mapping[str, Array] | None = None,
    spill: Path | None = None,
) -> BatchOfRuns:
    """From its beginning, or as it was `saved`. Rows that outgrow memory go to the file `spill`."""
    config = next(filter(None, lanes)).config
    if config.data:
        from rlexp.engine.fitting.runner import Fitting

        return Fitting(lanes)
    start = partial(EvaluatedBatch if config.evaluate else Batch, saved=saved, spill=spill)
    # Only an environment whose state rlexp does not hold can share it between lanes.
    return start(lanes) if build.problem(config).env.resumable else TogetherOrAlone(lanes, start)


def columns_of(config: Config) -> tuple[Column, ...]:
    """In the order of the CSV. The first says where each row lies."""
    problem = build.problem(config)
    if build.agent_class(config).learns_from_data:
        return fitting_columns(config, problem)
    own = log_for(problem).declared(config, problem)
    return *own, *problem.env.columns, *build.agent_class(config).columns
