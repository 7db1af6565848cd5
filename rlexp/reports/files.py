"""Writing a report into its experiment's folder."""

from pathlib import Path

from rlexp.reports.contents import Report
from rlexp.reports.latex import latex
from rlexp.reports.markdown import markdown
from rlexp.reports.page import page
from rlexp.reports.tables import COMPARISON_COLUMNS, comparison_rows
from rlexp.results.folder import Folder
from rlexp.results.tables import csv_bytes

PAGE = "report.html"


def write_report(report: Report) -> list[Path]:
    """Takes no lock, so that an experiment can be reported on while it runs."""
    folder, sections = Folder(report.stored.path), report.sections
    rows = comparison_rows([section.ranking for section in sections])
    files = {"comparisons.csv": csv_bytes(rows, COMPARISON_COLUMNS)}
    tables = {
        "ranking": [section.ranks for section in sections],
        "comparisons": [section.comparisons for section in sections if section.comparisons.rows],
    }
    for name, some in tables.items():
        for suffix, markup in (("md", markdown), ("tex", latex)):
            files[f"tables/{name}.{suffix}"] = "\n".join(map(markup, some)).encode()
    files[PAGE] = page(report).encode(errors="replace")
    for name, content in files.items():
        folder.publish(folder.path / name, content)
    return [folder.path / name for name in files]
