"""The experiments and configurations that `plot` and `report` are asked about."""

import re
from collections.abc import Iterator
from pathlib import Path

from rlexp.analysis.notes import incomplete
from rlexp.cli.terminal import advise
from rlexp.core.errors import InputError
from rlexp.results.stored import Stored, experiments_in
from rlexp.results.where import NothingSelected
from rlexp.spec.overrides import parse_assignment

VALUE = re.compile(r"\s*\[.*?\](?=\s*(?:,\s*\[|$))|[^,]+")  # a list in brackets is one value


def selected(folder: Path, every: bool, where: list[str] | None) -> Iterator[Stored]:
    """Each experiment with finished runs that match. One that cannot be read spoils no other."""
    conditions: dict[str, list[str]] = {}
    for condition in where or []:
        _, key, text = parse_assignment(condition, "--where")
        conditions.setdefault(key, []).extend(value.strip() for value in VALUE.findall(text))
    refusals: list[InputError] = []
    found = False
    for path in experiments_in(folder):
        try:
            stored = Stored.open(path, every, conditions)
            advise(f"{path}: {note}" for note in incomplete(stored))
            if not any(stored.run_infos(record) for record in stored.records):
                raise NothingSelected(f"{path} has no finished run yet")
        except InputError as error:
            refusals.append(error)
        else:
            found = True
            yield stored
    faults = [error for error in refusals if not (found and isinstance(error, NothingSelected))]
    if faults:
        raise InputError("\n".join(dict.fromkeys(map(str, faults))))
