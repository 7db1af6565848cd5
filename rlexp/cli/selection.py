"""The experiments and configurations that `plot` and `report` are asked about."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from rlexp.analysis.metrics import scored_by
from rlexp.analysis.notes import incomplete
from rlexp.analysis.together import together
from rlexp.cli.terminal import advise
from rlexp.core.errors import InputError
from rlexp.results.stored import Stored, experiments_in
from rlexp.results.where import NothingSelected
from rlexp.spec.overrides import parse_assignment

VALUE = re.compile(r"\s*\[.*?\](?=\s*(?:,\s*\[|$))|[^,]+")  # a list in brackets is one value


@dataclass(frozen=True)
class Selection:
    folders: list[Path]
    every: bool = False
    where: list[str] | None = None
    together: bool = False
    out: Path | None = None
    metric: str | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """It removes its own from a command's options."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls)})

    @cached_property
    def paths(self) -> list[Path]:
        found = {path.resolve(): path for one in self.folders for path in experiments_in(one)}
        return list(found.values())

    @property
    def apart(self) -> bool:
        """Whether there are several experiments, each with outputs of its own."""
        return len(self.paths) > 1 and not self.together

    def __iter__(self) -> Iterator[tuple[Stored, Path | None]]:
        """Each experiment with finished runs that match, and the place chosen for its outputs.

        One that cannot be read spoils no other.
        """
        refusals: list[InputError] = []
        found = False
        for read, out in self._readers():
            try:
                stored = scored_by(read(), self.metric)
                advise(f"{stored.path}: {note}" for note in incomplete(stored))
                if not any(stored.run_infos(record) for record in stored.records):
                    raise NothingSelected(f"{stored.path} has no finished run yet")
            except InputError as error:
                refusals.append(error)
            else:
                found = True
                yield stored, out
        faults = [error for error in refusals if not (found and isinstance(error, NothingSelected))]
        if faults:
            raise InputError("\n".join(dict.fromkeys(map(str, faults))))

    def _readers(self) -> Iterator[tuple[Callable[[], Stored], Path | None]]:
        conditions: dict[str, list[str]] = {}
        for condition in self.where or []:
            _, key, text = parse_assignment(condition, "--where")
            conditions.setdefault(key, []).extend(value.strip() for value in VALUE.findall(text))
        if self.together:
            if not self.out:
                raise InputError("--together needs a place for what it writes; add --out FOLDER")
            yield partial(together, self.folders, self.every, conditions), self.out
            return
        names = [path.resolve().name for path in self.paths]
        if self.out and len(set(names)) < len(names):
            raise InputError("two of these folders have one name, so they cannot share --out")
        for path, name in zip(self.paths, names, strict=True):
            out = self.out / name if self.out and self.apart else self.out
            yield partial(Stored.open, path, self.every, conditions), out
