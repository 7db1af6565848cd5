"""Plugins are Python source. It is read once and travels with the work, so every worker, on any
machine, runs exactly the text that is in the run's identity.
"""

import importlib.util
import sys
import traceback
from contextlib import redirect_stdout
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from rlexp.core import limits
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Attachment

PACKAGE_FILE = "__init__.py"
Plugins = tuple[Attachment, ...]
_loaded: dict[tuple[tuple[str, str], ...], tuple[ModuleType, ...]] = {}


def attach(path: Path) -> Attachment:
    try:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes")
        return Attachment(str(path.resolve()), path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {describe(error)}") from None


def local_module(name: str, folder: Path) -> Path | None:
    """The file of a module that lies beside the spec, or in the working folder."""
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    stems = [Path(root, *name.split(".")) for root in (folder, Path())]
    candidates = [stem.with_suffix(".py") for stem in stems]
    if _is_unknown(name.partition(".")[0]):  # an installed package is left to Python
        candidates += [stem / PACKAGE_FILE for stem in stems]
    return next((path for path in candidates if path.is_file()), None)


def find_plugin(name: str, folder: Path) -> Attachment:
    """A plugin by its path from the spec's folder, or by its name as a module."""
    if name.endswith(".py"):
        return attach(folder / Path(name).expanduser())
    try:
        path = local_module(name, folder)
        found = None if path else importlib.util.find_spec(name)
    except Exception as error:
        raise InputError(f"cannot find the module {name}: {describe(error)}") from None
    if found and found.has_location and found.origin:
        path = Path(found.origin)
    if not path:
        raise InputError(f"there is no module {name}; the name of a file must end in .py")
    return attach(path)


def load_plugins(sources: Plugins) -> tuple[ModuleType, ...]:
    """Run the plugins in order. Each can import those before it by name.

    They run again if other versions have run since, which have taken their place in `sys.modules`
    and in Gymnasium's registry.
    """
    key = tuple((source.path, source.digest) for source in sources)
    modules = _loaded.get(key)
    if modules is None or any(map(_is_displaced, modules)):
        modules = _loaded[key] = _run_all(sources)
    return modules


def _is_displaced(module: ModuleType) -> bool:
    present = getattr(sys.modules.get(module.__name__), "__rlexp_source__", None)
    return bool(present != module.__rlexp_source__)


def _run_all(sources: Plugins) -> tuple[ModuleType, ...]:
    modules: dict[str, ModuleType] = {}
    for source in {source.path: source for source in sources}.values():
        path = Path(source.path)
        name = path.parent.name if path.name == PACKAGE_FILE else path.stem
        if name in modules or not _is_free(name, path):
            name = f"rlexp_plugin_{source.digest[:12]}"
        modules[name] = _run(source, name)
    return tuple(modules.values())


def _run(source: Attachment, name: str) -> ModuleType:
    path = Path(source.path)
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(__file__=source.path, __rlexp_source__=source)
    _place_in_package(module, path)
    try:
        with redirect_stdout(sys.stderr):  # stdout is for results
            exec(compile(source.content, source.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == source.path]
        raise InputError(f"{path.name}{''.join(lines[-1:])}: {describe(error)}") from None
    return module


def _place_in_package(module: ModuleType, path: Path) -> None:
    """Let its package's imports work, even if Python's own search would not find the package."""
    folders = [*takewhile(lambda folder: (folder / PACKAGE_FILE).is_file(), path.parents)][::-1]
    names = [folder.name for folder in folders]
    module.__package__ = ".".join(names)
    if path.name == PACKAGE_FILE:
        module.__path__ = [str(path.parent)]
    if not folders or not _is_unknown(names[0]):
        return
    for depth, folder in enumerate(folders, 1):
        name = ".".join(names[:depth])
        package = sys.modules.setdefault(name, ModuleType(name))
        vars(package).setdefault("__rlexp_source__", None)
        package.__path__ = [str(folder)]
    if path.name != PACKAGE_FILE:
        sys.modules[f"{module.__package__}.{path.stem}"] = module
        setattr(package, path.stem, module)


def _is_unknown(name: str) -> bool:
    """Whether no module goes by this name, other than one that we have made."""
    if name in sys.modules:
        return hasattr(sys.modules[name], "__rlexp_source__")
    return not name.isidentifier() or importlib.util.find_spec(name) is None


def _is_free(name: str, path: Path) -> bool:
    """Whether the plugin can go by this name without hiding another module."""
    if _is_unknown(name):
        return True
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None) == str(path)
    found = importlib.util.find_spec(name)
    return Path((found and found.origin) or "").resolve() == path
