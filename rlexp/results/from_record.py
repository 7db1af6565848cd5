"""From a stored configuration back to its parts, to evaluate the weights that it learned."""

from pathlib import Path
from typing import Any

from rlexp.core.budget import Count
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment
from rlexp.registry.config import Config
from rlexp.registry.plugins import attach
from rlexp.results.records import PARTS, Record


def from_record(folder: Path, record: Record) -> Config:
    """Raises `InputError` if the configuration needs a plugin that has moved or changed."""

    def attached(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"sha256"}:
            return attach(folder / "inputs" / Path(value["sha256"]).name)
        return value

    settings = record.settings
    env, features, agent = ({k: attached(v) for k, v in settings[part].items()} for part in PARTS)
    return Config(
        env,
        features,
        agent,
        record.budget,
        settings["seed"],
        settings["max_episode_steps"],
        settings["record_every"],
        tuple(map(Count.parse, settings["snapshots"])),
        settings["evaluate"],
        settings["visits"],
        tuple(_plugin(folder, record, stored["sha256"]) for stored in settings["plugins"]),
        settings["code"],
        settings["numerics"],
    )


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
