"""Several experiments as one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rlexp.core.errors import InputError
from rlexp.results.records import Record
from rlexp.results.stored import Stored, experiments_in
from rlexp.results.where import described, matching


def together(folders: Sequence[Path], every: bool, where: Mapping[str, Any]) -> Stored:
    """A configuration that several of them hold counts once, where it has the most runs."""
    paths = dict.fromkeys(path.resolve() for folder in folders for path in experiments_in(folder))
    if not paths:
        raise InputError("name at least one folder of results")
    parts = [Stored.open(path, every) for path in paths]
    holders: dict[str, list[tuple[Stored, Record]]] = {}
    for part in parts:
        for record in part.records:
            holders.setdefault(record.config, []).append((part, record))
    kept = [max(some, key=lambda one: len(one[0].run_infos(one[1]))) for some in holders.values()]
    repeats = [(part, repeat) for part in parts for repeat in part.confirmations.values()]
    records = [record for _, record in kept]
    index = parts[0].index | {
        "name": " + ".join(part.name for part in parts),
        "description": "",
        "source": "\n---\n".join(f"# {part.name}\n{part.index['source']}" for part in parts),
        "confirmations": {k: v for part in parts for k, v in part.index["confirmations"].items()},
    }
    held = [*repeats, *kept]
    return Stored(
        Path(" + ".join(map(str, folders))),  # only to be named in messages
        index,
        matching(records, where),
        known={record.config: part.run_infos(record) for part, record in held},
        selection=described(where),
        unfiltered=records,
        homes={record.config: part.path for part, record in held},
    )
