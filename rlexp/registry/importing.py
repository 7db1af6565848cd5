"""Importing the user's modules from text, so that the text in a run's identity is what runs."""

import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from rlexp.core import limits
from rlexp.core.errors import InputError, describe
from rlexp.core.libraries import ALWAYS, in_library, is_library, module_location
from rlexp.core.parts import Attachment
from rlexp.registry.reads import Reads, unwatched

PACKAGE_FILE = "__init__.py"
_libraries: set[str] = set()  # thousands of modules, which need only be told from the user's once


def attach(path: Path) -> Attachment:
    """Paths are kept with forward slashes, which every system reads."""
    try:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes")
        with unwatched():
            return Attachment(path.resolve().as_posix(), path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {describe(error)}") from None


def module_file(name: str, folders: Sequence[str]) -> Path | None:
    """The file of a module that lies in one of these folders."""
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    stems = [Path(folder, *name.split(".")) for folder in folders]
    candidates = [stem.with_suffix(".py") for stem in stems]
    if not names_a_library(name.partition(".")[0]):
        candidates += [stem / PACKAGE_FILE for stem in stems]
    return next((path for path in candidates if path.is_file()), None)


def import_name(file: str) -> tuple[str, str]:
    """A file's dotted name, and the folder in which that name finds it."""
    path = Path(file)
    packages = [*takewhile(lambda folder: (folder / PACKAGE_FILE).is_file(), path.parents)]
    names = [folder.name for folder in reversed(packages)]
    names += [] if path.name == PACKAGE_FILE else [path.stem.replace(".", "_")]
    return ".".join(names), path.parents[len(packages)].as_posix()


def names_a_library(top: str) -> bool:
    return top in ALWAYS or _is_library(_usual_spec(top, None))


class Importer:
    """A finder and loader for `sys.meta_path`, with its own view of `sys.modules`.

    It takes a module from `sources` if it is there. Otherwise a library comes first, then
    `folders`, then Python's own path; and the text of what it finds is added to `sources`.
    """

    def __init__(
        self, sources: Mapping[str, Attachment], folders: Sequence[str], reads: Reads
    ) -> None:
        self.sources, self.folders, self.reads = dict(sources), folders, reads
        self.modules: dict[str, ModuleType] = {}

    @contextmanager
    def installed(self, shared: Set[str]) -> Iterator[None]:
        """Set aside the user's modules that the process has, which may be older than their files.

        Those in `shared` stay as they are.
        """
        outer = _take_user_modules(shared)
        displaced = {name: sys.modules[name] for name in self.modules if name in sys.modules}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self.modules |= _take_user_modules(shared)
            sys.modules.update(outer | displaced)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        loader: Any = self  # subclassing `importlib.abc.Loader` would slow start-up
        if name not in self.sources:
            if "." in name and is_library(name):
                return None
            found = _usual_spec(name, path)
            if name in ALWAYS or _is_library(found):
                return found
            beside = None if path else PathFinder.find_spec(name, [*self.folders])
            if beside and (beside.origin or not found):
                found = beside
                if folders := beside.submodule_search_locations:  # lest they follow `sys.path`
                    beside.submodule_search_locations = [*folders]
            if not found and any(known.startswith(f"{name}.") for known in self.sources):
                return ModuleSpec(name, loader, is_package=True)
            if not (found and found.origin and found.origin.endswith(".py")):
                self.reads.add_file((found and found.origin) or "")  # a compiled module
                return found
            self.sources[name] = attach(Path(found.origin))
        file = Path(self.sources[name].path)
        spec = ModuleSpec(name, loader, origin=str(file))
        spec.has_location = True
        if file.name == PACKAGE_FILE:
            spec.submodule_search_locations = [str(file.parent)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = vars(module)["__rlexp_source__"] = self.sources.get(module.__name__)
        if source:  # otherwise it is a package that only holds others
            self.reads.add(source.path, source.digest)
            exec(compile(source.content, str(module.__file__), "exec"), vars(module))


def _usual_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    finders = (finder for finder in sys.meta_path if not isinstance(finder, Importer))
    return next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)


def _is_library(spec: ModuleSpec | None) -> bool:
    if spec is None:
        return False
    folders = spec.submodule_search_locations or ()
    place = spec.origin if spec.has_location else next(iter(folders), "")
    return not place or in_library(place)


def _take_user_modules(shared: Set[str]) -> dict[str, ModuleType]:
    names = [name for name in {*sys.modules} - _libraries - shared if _is_users(name)]
    return {name: sys.modules.pop(name) for name in names}


def _is_users(name: str) -> bool:
    module = sys.modules.get(name)
    attributes = getattr(module, "__dict__", {})
    if "__rlexp_source__" in attributes:
        return True
    if is_library(name):
        _libraries.add(name)
        return False
    place = module_location(module)
    can_run_again = place.endswith(".py") or not attributes.get("__file__")
    return bool(place) and can_run_again and not name.startswith("__") and not in_library(place)
