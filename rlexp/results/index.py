"""experiment.json, which describes the latest command, and each configuration's config.json.

Both hold a configuration's record, so either can mend the other.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from rlexp.core.errors import warn
from rlexp.registry.config import HASH_DIGITS
from rlexp.results.folder import CONFIG, FORMAT, INDEX, Unreadable, read_index
from rlexp.results.records import FRESH_SEEDS, Record
from rlexp.results.run_files import DAMAGE, installed_versions
from rlexp.spec.entries import Spec

CONFIG_FILES = f"*-{'[0-9a-f]' * HASH_DIGITS}/{CONFIG}"


def describe(
    spec: Spec, records: list[dict[str, Any]], confirmations: dict[str, Any]
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": spec.name,
        "description": spec.description,
        "source": spec.source,
        "versions": dict(installed_versions()),
        "configurations": records,
        "confirmations": confirmations,
    }


def holds_experiment(path: Path) -> bool:
    return (path / INDEX).is_file() or any(path.glob(CONFIG_FILES))


def open_index(path: Path) -> dict[str, Any]:
    """The index with every record whole or, failing that, one made from the folders."""
    try:
        index = read_index(path)
        repeats = index["confirmations"].items()
        return index | {
            "configurations": [_mended(path, stored) for stored in index["configurations"]],
            "confirmations": {name: _mended(path, stored) for name, stored in repeats},
        }
    except Unreadable as error:
        if not (records := stored_records(path)):
            raise
        warn(f"{error}. Every stored configuration is shown; running the spec writes it anew.")
        return rebuilt_index(path, records)


def rebuilt_index(path: Path, records: Sequence[Record]) -> dict[str, Any]:
    def tuned(record: Record) -> tuple[str, int]:
        return record.apart_from("seed"), record.flat["seed"] % FRESH_SEEDS

    own = [record for record in records if record.flat["seed"] < FRESH_SEEDS]
    repeats = {tuned(r): r.as_json() for r in records if r.flat["seed"] >= FRESH_SEEDS}
    confirmations = {r.config: repeats[tuned(r)] for r in own if tuned(r) in repeats}
    spec = Spec(path.resolve().name, "", "", [])
    return describe(spec, [r.as_json() for r in own or records], confirmations) | {"versions": {}}


def stored_records(path: Path) -> list[Record]:
    """Another program's config.json is passed over, and so is a copy of one of our folders."""
    records = []
    for file in sorted(path.glob(CONFIG_FILES)):
        with suppress(Unreadable):
            records.append(Record(**_mended(path, {"config": file.parent.name})))
    return records


def _mended(path: Path, stored: Any) -> dict[str, Any]:
    """A record of the index, with whatever it lacks taken from its config.json."""
    with suppress(*DAMAGE):
        own = json.loads((path / stored["config"] / CONFIG).read_bytes())
        if own["config"] == stored["config"]:
            stored = _merged(own, stored)
    try:
        record = Record(**{f.name: stored[f.name] for f in fields(Record) if f.name in stored})
        range(record.runs), record.question, record.budget, record.flat["seed"]
        if Path(record.config).name != record.config or record.config == "..":
            raise ValueError(f"{record.config} is not a folder's name")
    except (*DAMAGE, AttributeError, StopIteration) as error:
        raise Unreadable(f"{path / INDEX} is damaged ({type(error).__name__}: {error})") from None
    return record.as_json()


def _merged(spare: Any, stored: Any) -> Any:
    if spare == stored:
        return stored
    if isinstance(spare, list) and isinstance(stored, list) and len(spare) == len(stored):
        return [*map(_merged, spare, stored)]
    if not (isinstance(spare, dict) and isinstance(stored, dict)):
        return stored
    return spare | {key: _merged(spare.get(key), value) for key, value in stored.items()}
