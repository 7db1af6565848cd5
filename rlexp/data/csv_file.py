"""A log in a CSV file, as people and spreadsheets save it."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Ints
from rlexp.core.errors import InputError
from rlexp.data.table import NAMES, Roles, Table, find_roles, key

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
DECIMAL_COMMA = re.compile(rb"\d,(\d\d?|\d{4,})(?!\d)|(?<!\d)0,\d")  # 1,234 may be thousands


def read_csv(content: bytes, given: Roles) -> tuple[Table, Roles]:
    import pandas as pd

    try:
        above, separator, names = _header(content, given)
        roles = find_roles(names, given)
        places = {names.index(name): name for own in roles.values() for name in own}
        lines, filled = _rows(_lines(content, above), separator, len(names), above)
    except csv.Error as error:
        raise InputError(f"it cannot be read as a CSV; is a quote left open? ({error})") from None
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        try:
            frame = pd.read_csv(
                _lines(content, above),
                sep=separator,
                names=range(len(names)),
                usecols=list(places),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,  # an action may be called `none`
                na_values=[""],
                decimal="," if separator != "," and DECIMAL_COMMA.search(content) else ".",
            )
        except ValueError as error:
            raise InputError(
                f"it cannot be read as a CSV; is a quote left open? ({error})"
            ) from None
    columns = {name: frame[place].to_numpy()[filled] for place, name in places.items()}
    return Table(columns, lambda row: f"line {lines[row]}"), roles


def _lines(content: bytes, skipped: int = 0) -> io.TextIOWrapper:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace")
    for _ in range(skipped):
        text.readline()
    return text


def _header(content: bytes, given: Roles) -> tuple[int, str, list[str]]:
    """Its line, separator and names. It is the line that names the most roles."""
    known = {key(name) for names in (*NAMES.values(), *given.values()) for name in names}
    candidates = [
        (number, separator, [name.strip() for name in names])
        for number, line in enumerate(islice(_lines(content), HEADER_WITHIN), 1)
        if "\0" not in line
        for separator in SEPARATORS
        for names in csv.reader([line], delimiter=separator, skipinitialspace=True)
        if len(names) > 2
    ]
    if not candidates:
        raise InputError(
            "it has no header like `state,action,reward,next_state,terminated`; save it as a CSV "
            "in UTF-8"
        )
    number, separator, names = max(
        candidates, key=lambda one: (len(known & {*map(key, one[2])}), -one[0], len(one[2]))
    )
    while names and not names[-1]:
        names.pop()
    return number, separator, names


def _rows(text: Iterator[str], separator: str, width: int, above: int) -> tuple[Ints, Ints]:
    """The line and the place of each row that is not empty.

    pandas would fill up a short row, in which every cell after the gap is in the wrong column.
    """
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    lines, line = [], above + 1
    for row in reader:
        filled = any(row) and not "".join(row).isspace()
        if filled and (len(row) < width or any(row[width:])):
            raise InputError(f"line {line}: it has {len(row)} cells, and the header has {width}")
        lines.append(line * filled)
        line = above + reader.line_num + 1
        if len(lines) > limits.TRANSITIONS:
            raise InputError(f"it has more rows than the limit of {limits.TRANSITIONS:,}")
    places = np.flatnonzero(lines)
    if not len(places):
        raise InputError("it has no rows below its header")
    return np.take(lines, places), places
