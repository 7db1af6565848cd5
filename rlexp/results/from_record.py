"""From a stored configuration back to its parts, to evaluate the weights that it learned."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from rlexp.agents.base import Agent
from rlexp.core.budget import Count
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment, Settings
from rlexp.registry.catalogue import catalogue, defined_here
from rlexp.registry.config import Config
from rlexp.registry.definitions import Definition
from rlexp.registry.importing import attach
from rlexp.registry.plugins import Plugins
from rlexp.registry.reads import file_digest
from rlexp.results.records import Record


def from_record(folder: Path, record: Record) -> Config:
    """Raises `InputError` if the configuration needs code or a file that has moved or changed."""

    def attached(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"sha256"}:
            return attach(folder / "inputs" / Path(value["sha256"]).name)
        return value

    settings = record.settings
    plugins = _plugins(folder, record)
    values = {item.name: settings[item.name] for item in fields(Config) if item.name in settings}
    for kind, parts in catalogue(plugins).items():
        if stored := settings.get(kind):
            values[kind] = {key: attached(v) for key, v in with_defaults(parts, stored).items()}
    snapshots = tuple(map(Count.parse, settings["snapshots"]))
    values |= {"budget": record.budget, "snapshots": snapshots, "plugins": plugins}
    return Config(**values)


def has_actor(record: Record) -> bool:
    """Whether it has a built-in policy-gradient agent. No task is built, and no plugin loaded."""
    part: type[Agent] = catalogue()["agent"].get(record.settings["agent"]["name"], Agent)
    return part.has_actor


def with_defaults(parts: dict[str, Any], stored: Settings) -> Settings:
    """An earlier release wrote fewer keys."""
    return {key: p.default for key, p in parts[stored["name"]].parameters().items()} | stored


def _plugins(folder: Path, record: Record) -> Plugins:
    """No folder is searched for modules: only those that the record lists are imported."""
    inputs = record.settings["plugins"]
    if not inputs and "id" not in record.settings["env"]:
        return Plugins()
    home = Path(record.folder) if Path(record.folder).is_dir() else Path()
    if home.resolve().is_relative_to(folder.resolve()):
        home = folder.resolve().parent
    plugins = Plugins(home.resolve().as_posix(), copy=record.config)
    helpers, files, definitions = {}, {}, []
    for stored in inputs:
        digest = stored["sha256"]
        if "module" in stored:
            helpers[stored["module"]] = _plugin(folder, record, digest)
        elif "file" in stored:
            if file_digest(path := record.files[digest]) != digest:
                raise InputError(f"{path} has moved or changed since the run, which read it")
            files[path] = digest
        elif "defined" not in stored:
            plugins = plugins.plus(_plugin(folder, record, digest))
        elif stored["defined"].partition(" ")[0] in catalogue():
            definitions.append(_definition(stored["defined"], digest))
    return replace(plugins, helpers=helpers, files=files, definitions=tuple(definitions))


def _definition(name: str, digest: str) -> Definition:
    for defined in defined_here():
        if f"{defined.kind} {defined.name}" == name and defined.summary[0] == digest:
            return defined
    raise InputError(f"the {name} came from a script or notebook; register it there as it was")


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
