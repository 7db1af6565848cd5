"""The user's code in a configuration, with all that it imports and reads.

That code runs only inside `Plugins.active`: in the spec's folder, from text that is read once and
travels with the work, and with every file that it opens on record.
"""

import importlib
import importlib.util
import sys
import threading
import traceback
import uuid
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, Self, TypeVar

from rlexp.core import parts
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Attachment
from rlexp.registry.definitions import Definition
from rlexp.registry.importing import Importer, attach, import_name, module_file, names_a_library
from rlexp.registry.reads import Reads

T = TypeVar("T")
_lock = threading.RLock()  # the working folder and `sys.modules` belong to the whole process
_active: list["Loaded"] = []


@dataclass(frozen=True)
class Plugins:
    """Equal ones share one loaded copy of the code."""

    folder: str = ""  # the working folder of the code
    copy: str = ""  # tells one loaded copy from another
    listed: tuple[tuple[str, Attachment], ...] = ()  # each plugin under its module's name
    search: tuple[str, ...] = field(default=(), compare=False)  # where to look for helpers
    helpers: Mapping[str, Attachment] = field(default_factory=dict, compare=False)
    files: Mapping[str, str] = field(default_factory=dict, compare=False)  # digests, by path
    definitions: tuple[Definition, ...] = field(default=(), compare=False)

    @classmethod
    def named(cls, names: Sequence[str], folder: Path) -> Self:
        """Files by their paths from `folder`, and modules by their names."""
        search = tuple(path.resolve().as_posix() for path in (folder, Path()))
        plugins = cls(search[0], uuid.uuid4().hex, search=search)
        for name in names:
            path = folder / Path(name).expanduser() if name.endswith(".py") else None
            plugins = plugins.plus(attach(path or module_file(name, search) or _installed(name)))
        return plugins

    def plus(self, source: Attachment) -> Self:
        name, root = import_name(source.path)
        package = name if source.path.endswith("/__init__.py") else name.rpartition(".")[0]
        taken = dict(self.listed).get(name, source).path != source.path
        if taken or names_a_library(name.partition(".")[0]):  # it must not hide another module
            name = f"{package}.rlexp_plugin_{source.digest[:12]}".lstrip(".")
        search = (*self.search, root) if self.search else ()
        return replace(self, listed=(*self.listed, (name, source)), search=search)

    @property
    def modules(self) -> dict[str, Attachment]:
        return {**self.helpers, **dict(self.listed)}

    @property
    def digests(self) -> dict[str, str]:
        """Of every module and file, by its path."""
        return {**self.files, **{source.path: source.digest for source in self.modules.values()}}

    def identity(self) -> list[dict[str, str]]:
        """Contents and names, without the folders that they lie in."""
        listed = [source for _, source in self.listed]
        helpers = sorted(i for i in self.helpers.items() if i[1].content and i[1] not in listed)
        files = sorted(
            (PurePosixPath(p).name, not p.startswith(self.folder), p) for p in self.files
        )
        defined = [(f"{d.kind} {d.name}", *d.summary) for d in self.definitions]
        return [
            *({"sha256": source.digest} for source in listed),
            *({"sha256": source.digest, "module": name} for name, source in helpers),
            *({"sha256": self.files[path], "file": name} for name, _, path in files),
            *({"sha256": digest, "defined": name} for name, digest, own in defined if own),
        ]

    @property
    def loaded(self) -> "Loaded":
        return _loaded(self)

    def with_inputs(self) -> Self:
        """With all that the code has imported and read so far."""
        if not self.folder:
            return self
        sources, read = self.loaded.importer.sources, self.loaded.reads.digests
        helpers = {name: s for name, s in sources.items() if name not in dict(self.listed)}
        code = {source.path for source in sources.values()}
        return replace(self, helpers=helpers, files={p: read[p] for p in read if p not in code})

    @contextmanager
    def active(self) -> Iterator[None]:
        if not self.folder:
            yield
            return
        with self.loaded.active(self.definitions):
            yield


NO_PLUGINS = Plugins()


class Loaded:
    """The modules that some plugins became in this process, and what they have read since."""

    def __init__(self, plugins: Plugins) -> None:
        self.folder = plugins.folder
        self.reads = Reads(plugins.folder, plugins.files)
        self.importer = Importer(plugins.modules, plugins.search, self.reads)
        self.registrations: dict[str, Any] = {}  # with Gymnasium, by id
        self._memo: dict[Any, Any] = {}
        importlib.invalidate_caches()
        warnings.filterwarnings("ignore", ".*Overriding environment")  # by a new copy of itself
        with self.active(()):
            self.modules = tuple(_import(name, source) for name, source in plugins.listed)
        self.read_at_import = len(self.reads.digests)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = compute()
        known: T = self._memo[key]
        return known

    @contextmanager
    def active(self, definitions: Sequence[Definition]) -> Iterator[None]:
        with _lock:
            if _active[-1:] == [self]:
                yield
                return
            shared = {module for definition in definitions for module in definition.summary[1]}
            with (
                self.importer.installed(shared),
                self._registries(definitions),
                chdir(self.folder),
                redirect_stdout(sys.stderr),  # stdout is for results
                self.reads.watching(),
            ):
                _active.append(self)
                try:
                    yield
                finally:
                    _active.pop()

    @contextmanager
    def _registries(self, definitions: Sequence[Definition]) -> Iterator[None]:
        """Another copy of the code may have registered the same names since."""
        _gymnasium_ids().update(self.registrations)
        for definition in definitions:
            if definition.kind == "id":
                importlib.import_module("gymnasium").registry[definition.name] = definition.value
            elif definition.kind == "attribute":
                module, _, name = definition.name.partition(":")
                setattr(sys.modules.setdefault(module, ModuleType(module)), name, definition.value)
        ids, registered = dict(_gymnasium_ids()), len(parts.REGISTERED)
        try:
            yield
        finally:
            del parts.REGISTERED[registered:]  # a plugin's parts are only for specs that list it
            self.registrations |= {k: v for k, v in _gymnasium_ids().items() if v is not ids.get(k)}


_loaded = lru_cache(maxsize=32)(Loaded)


def _gymnasium_ids() -> dict[str, Any]:
    return getattr(sys.modules.get("gymnasium"), "registry", {})


def _installed(name: str) -> Path:
    try:
        found = importlib.util.find_spec(name)
    except Exception as error:
        raise InputError(f"cannot find the module {name}: {describe(error)}") from None
    if not (found and found.has_location and found.origin):
        raise InputError(f"there is no module {name}; the name of a file must end in .py")
    return Path(found.origin)


def _import(name: str, source: Attachment) -> ModuleType:
    path = Path(source.path)
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if Path(frame.filename) == path]
        raise InputError(f"{path.name}{''.join(lines[-1:])}: {describe(error)}") from None
    if "." in name and not names_a_library(path.stem):  # later plugins may import it by that
        sys.modules.setdefault(path.stem, module)
    return module
