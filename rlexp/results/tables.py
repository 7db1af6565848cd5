"""Tables as CSV, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

# A spreadsheet would run these as formulas, or read them as numbers with an exponent.
MISREAD = re.compile(r"\s*[-=+@]|[\t\r]|\d+e\d+$", re.IGNORECASE)


def csv_bytes(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return ("'" if MISREAD.match(value) else "") + value.replace("\r", " ")
    return None if value != value else value
