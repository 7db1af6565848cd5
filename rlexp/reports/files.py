"""Writing a report's files."""

from pathlib import Path

from rlexp.plots.destination import Destination
from rlexp.reports import across
from rlexp.reports.contents import Report
from rlexp.reports.latex import latex
from rlexp.reports.markdown import markdown
from rlexp.reports.page import page
from rlexp.reports.tables import COMPARISON_COLUMNS, comparison_rows
from rlexp.results.tables import csv_bytes


def write_report(report: Report, destination: Destination) -> list[Path]:
    """The page is the last of the paths."""
    sections, overall, path = report.sections, report.overall, destination.path
    rows = comparison_rows([section.ranking for section in sections])
    files = {path("comparisons", "csv"): csv_bytes(rows, COMPARISON_COLUMNS)}
    if overall:
        rows = across.aggregate_rows(overall)
        files[path("aggregate", "csv")] = csv_bytes(rows, across.AGGREGATE_COLUMNS)
        rows = across.improvement_rows(overall)
        files[path("improvement", "csv")] = csv_bytes(rows, across.IMPROVEMENT_COLUMNS)
    tables = {
        "ranking": [section.ranks for section in sections],
        "comparisons": [section.comparisons for section in sections if section.comparisons.rows],
    }
    for one in overall:
        for name, table in one.tables.items():
            tables.setdefault(name, []).append(table)
    for name, some in tables.items():
        for suffix, markup in (("md", markdown), ("tex", latex)):
            files[path(f"tables/{name}", suffix)] = "\n".join(map(markup, some)).encode()
    files[path("report", "html")] = page(report).encode(errors="replace")
    for file, content in files.items():
        destination.write(file, content)
    return list(files)
