"""Which of the user's code a choice of parts runs, and which files that code depends on."""

import hashlib
import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rlexp.core.libraries import is_library
from rlexp.core.parts import Settings
from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch
from rlexp.envs.base import Environment
from rlexp.envs.gymnasium.code_identity import DIGITS, source_digest
from rlexp.registry.catalogue import KINDS, catalogue
from rlexp.registry.config import Config, fingerprint
from rlexp.registry.definitions import Definition
from rlexp.registry.importing import attach, module_file
from rlexp.registry.plugins import NO_PLUGINS, Plugins
from rlexp.spec.sweeps import Choice

REFERENCE = re.compile(r"([\w.]+):(\w+)")  # as Gymnasium writes an entry point


def plugins_used(plugins: Plugins, **parts: Choice) -> Plugins:
    """Editing a plugin should not cost the runs of built-in parts beside it."""
    named = {(kind, choice.settings["name"]) for kind, choice in parts.items()}
    built_in = {(kind, name) for kind, names in catalogue().items() for name in names}
    if named <= built_in and "id" not in parts["env"].settings:
        return NO_PLUGINS
    used = (d for d in plugins.definitions if d.kind not in KINDS or (d.kind, d.name) in named)
    return replace(plugins, definitions=tuple(used))


def for_task(plugins: Plugins, env: Settings) -> Plugins:
    """With whatever registers a Gymnasium id: a module beside the spec, or this process."""
    if "id" not in env:
        return plugins
    return plugins.loaded.once(("task", fingerprint(env)), lambda: _with_registration(plugins, env))


def _with_registration(plugins: Plugins, env: Settings) -> Plugins:
    module, _, name = env["id"].rpartition(":")
    if module and module != "rlexp.gym" and (path := module_file(module, plugins.search)):
        source = attach(path)
        if source not in dict(plugins.listed).values():
            plugins = plugins.plus(source)
    catalogue(plugins)
    with plugins.active(), suppress(Exception, SystemExit):  # making the task will report it
        importlib.import_module(module or "gymnasium")
    loaded, found = plugins.loaded, {}
    references = [*_texts(env)]
    for id, spec in importlib.import_module("gymnasium").registry.items():
        if name in (id, id.rpartition("-v")[0]) and id not in loaded.registrations:
            found["id", id] = spec
            references += [spec.entry_point, *(w.entry_point for w in spec.additional_wrappers)]
    for match in filter(None, (REFERENCE.fullmatch(str(text)) for text in references)):
        holder = None if match[1] in loaded.importer.modules else sys.modules.get(match[1])
        if not is_library(match[1]) and hasattr(holder, match[2]):
            found["attribute", match[0]] = getattr(holder, match[2])
    defined = [loaded.once(key, partial(Definition, *key, found[key])) for key in found]
    return replace(plugins, definitions=(*plugins.definitions, *defined))


def own_copy(config: Config) -> str | None:
    """Names a copy of the code for these parts alone, if it has read files since its import.

    Code may remember a file, so a copy that is shared cannot show who depends on which.
    """
    plugins = config.plugins
    if not plugins.folder or any(definition.summary[1] for definition in plugins.definitions):
        return None  # what is only in memory cannot be loaded again
    if len(plugins.loaded.reads.digests) == plugins.loaded.read_at_import:
        return None
    return plugins.copy + _choice_key(config)


def task_code(env: Environment, settings: Settings, plugins: Plugins) -> str | None:
    """Tells versions of a task apart. Call it before features or an agent can read anything."""
    if not plugins.folder:
        return None

    def identify() -> str | None:
        with plugins.active():
            _add_named_files(plugins, settings)
            code = env.code if env.name in catalogue()["env"] else source_digest(type(env))
        if not (inputs := plugins.with_inputs().identity()[len(plugins.listed) :]):
            return code
        digest = hashlib.sha256(fingerprint(inputs).encode()).hexdigest()[:DIGITS]
        return f"{code}, {digest}" if code else digest

    return plugins.loaded.once(("code", fingerprint(settings)), identify)


def with_inputs(config: Config, to_run: bool) -> Config:
    """Once the user's own agent has taken a few steps, to show which files it reads."""
    plugins, built_in = config.plugins, catalogue()
    if not plugins.folder:
        return config
    parts = {kind: part for kind in KINDS if (part := getattr(config, kind))}
    own = {kind: part for kind, part in parts.items() if part["name"] not in built_in[kind]}
    _add_named_files(plugins, [*own.values()])
    if to_run and own.keys() - {"env", "features"}:
        plugins.loaded.once(("steps", _choice_key(config)), partial(_take_steps, config))
    return replace(config, plugins=plugins.with_inputs())


def _take_steps(config: Config) -> None:
    with suppress(Exception, SystemExit):  # its runs will report that, and spare the others
        next(start_batch([Lane(config, 0)]).blocks())


def _choice_key(config: Config) -> str:
    """The same for every step size and the like, since those do not decide what is read."""
    parts = [getattr(config, kind) or {} for kind in KINDS if kind != "env"]
    rest = [{k: v for k, v in part.items() if not isinstance(v, float)} for part in parts]
    return fingerprint([config.env, *rest])


def _add_named_files(plugins: Plugins, settings: Any) -> None:
    """Compiled libraries open files without Python's knowing."""
    for text in _texts(settings):
        plugins.loaded.reads.add_file(text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
