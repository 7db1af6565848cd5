"""From a stored configuration back to its parts, to evaluate the weights that it learned."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from rlexp.core.budget import Count
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment
from rlexp.registry.catalogue import catalogue
from rlexp.registry.config import Config
from rlexp.registry.plugins import attach
from rlexp.results.records import Record


def from_record(folder: Path, record: Record) -> Config:
    """Raises `InputError` if the configuration needs a plugin that has moved or changed."""

    def attached(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"sha256"}:
            return attach(folder / "inputs" / Path(value["sha256"]).name)
        return value

    settings = record.settings
    plugins = tuple(_plugin(folder, record, stored["sha256"]) for stored in settings["plugins"])
    values = {item.name: settings[item.name] for item in fields(Config) if item.name in settings}
    for kind, parts in catalogue(plugins).items():
        if stored := settings.get(kind):  # an earlier release wrote fewer keys
            defaults = {key: p.default for key, p in parts[stored["name"]].parameters().items()}
            values[kind] = defaults | {key: attached(value) for key, value in stored.items()}
    snapshots = tuple(map(Count.parse, settings["snapshots"]))
    values |= {"budget": record.budget, "snapshots": snapshots, "plugins": plugins}
    return Config(**values)


def _plugin(folder: Path, record: Record, digest: str) -> Attachment:
    """Opening results never runs code that came with them, only the plugin where it first was."""
    path = Path(record.files[digest])
    if (
        path.is_absolute()
        and path.is_file()
        and not path.resolve().is_relative_to(folder.resolve())
    ):
        plugin = attach(path)
        if plugin.digest == digest:
            return plugin
    copy = folder / "inputs" / digest
    raise InputError(f"the plugin {path} has moved or changed since the run; {copy} is its text")
