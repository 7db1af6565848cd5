"""Comparisons and reports, of results or of the folder that holds them."""

from pathlib import Path
from typing import TYPE_CHECKING

from rlexp.analysis.comparisons import rankings
from rlexp.api.results import Results
from rlexp.api.running import Place, load
from rlexp.core.errors import InputError
from rlexp.reports.contents import Report
from rlexp.reports.tables import COMPARISON_COLUMNS, comparison_rows
from rlexp.results.stored import Stored

if TYPE_CHECKING:
    import pandas as pd


def compare(results: Results | Place) -> "pd.DataFrame":
    """One row for each paired comparison, as in comparisons.csv. Nothing is written."""
    import pandas as pd

    rows = comparison_rows(rankings(_with_runs(results)))
    return pd.DataFrame(rows, columns=list(COMPARISON_COLUMNS)).astype({"runs_needed": float})


def report(results: Results | Place) -> Path:
    """Write the files that `rlexp report` writes, and give the path of report.html."""
    from rlexp.reports.files import PAGE, write_report  # it imports matplotlib

    stored = _with_runs(results)
    write_report(Report.of(stored))
    return stored.path / PAGE


def _with_runs(results: Results | Place) -> Stored:
    stored = (results if isinstance(results, Results) else load(results)).stored
    if not any(stored.run_infos(record) for record in stored.records):
        raise InputError(f"{stored.path} has no finished run yet")
    return stored
