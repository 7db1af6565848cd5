"""Comparisons and reports, of results or of the folder that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rlexp.analysis.across import Pick
from rlexp.analysis.comparisons import rankings
from rlexp.analysis.metrics import scored_by
from rlexp.api.results import Results
from rlexp.api.running import Place, load
from rlexp.core.errors import InputError
from rlexp.plots.destination import Destination
from rlexp.reports.across import AGGREGATE_COLUMNS, Overall, aggregate_rows
from rlexp.reports.contents import Report
from rlexp.reports.tables import COMPARISON_COLUMNS, comparison_rows
from rlexp.results.stored import Stored

if TYPE_CHECKING:
    import pandas as pd


Source = Results | Place | Sequence[Place]


def compare(results: Source, *, metric: str | None = None) -> "pd.DataFrame":
    """One row for each paired comparison, as in comparisons.csv. Nothing is written."""
    import pandas as pd

    rows = comparison_rows(rankings(_with_runs(results, metric)))
    return pd.DataFrame(rows, columns=list(COMPARISON_COLUMNS)).astype({"runs_needed": float})


def aggregate(results: Source, *, metric: str | None = None, pick: Pick = "each") -> "pd.DataFrame":
    """Each method's IQM, mean and median across tasks, as in aggregate.csv. Nothing is written."""
    import pandas as pd

    if not (overall := Overall.each(_with_runs(results, metric), pick)):
        raise InputError("an aggregate takes several tasks, and these results have one")
    return pd.DataFrame(aggregate_rows(overall), columns=list(AGGREGATE_COLUMNS))


def report(
    results: Source, *, metric: str | None = None, out: Place | None = None, pick: Pick = "each"
) -> Path:
    """Write the files that `rlexp report` writes, and give the path of report.html.

    A list of folders is reported as one experiment, into `out`.
    """
    from rlexp.reports.files import write_report  # it imports matplotlib

    stored = _with_runs(results, metric)
    destination = Destination.of(stored, None if out is None else Path(out).expanduser())
    return write_report(Report.of(stored, pick), destination)[-1]


def _with_runs(results: Source, metric: str | None) -> Stored:
    loaded = results if isinstance(results, Results) else load(results)
    stored = scored_by(loaded.stored, metric)
    if not any(stored.run_infos(record) for record in stored.records):
        raise InputError(f"{stored.path} has no finished run yet")
    return stored
