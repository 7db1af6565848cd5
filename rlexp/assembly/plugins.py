"""Plugins are Python source. It is read once and travels with the work, so every worker, on any
machine, runs exactly the text that is in the run's identity.
"""

import importlib.util
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from rlexp.core import limits
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Attachment

Plugins = tuple[Attachment, ...]
_loaded: dict[Plugins, tuple[ModuleType, ...]] = {(): ()}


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
    candidates = (Path(root, *name.split(".")).with_suffix(".py") for root in (folder, Path()))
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
    modules = _loaded.get(sources)
    if modules is None or any(map(_is_displaced, modules)):
        modules = _loaded[sources] = _run_all(sources)
    return modules


def _is_displaced(module: ModuleType) -> bool:
    present = getattr(sys.modules.get(module.__name__), "__rlexp_source__", None)
    return bool(present != module.__rlexp_source__)


def _run_all(sources: Plugins) -> tuple[ModuleType, ...]:
    modules: dict[str, ModuleType] = {}
    for source in dict.fromkeys(sources):
        path = Path(source.path)
        free = path.stem not in modules and _is_free(path.stem, path)
        name = path.stem if free else f"rlexp_plugin_{source.digest[:12]}"
        modules[name] = _run(source, name)
    return tuple(modules.values())


def _run(source: Attachment, name: str) -> ModuleType:
    path = Path(source.path)
    package = [folder.name for folder in path.parents if (folder / "__init__.py").is_file()]
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(
        __file__=source.path, __package__=".".join(reversed(package)), __rlexp_source__=source
    )
    try:
        with redirect_stdout(sys.stderr):  # stdout is for results
            exec(compile(source.content, source.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == source.path]
        raise InputError(f"{path.name}{''.join(lines[-1:])}: {describe(error)}") from None
    return module


def _is_free(name: str, path: Path) -> bool:
    """Whether the plugin can go by this name without hiding another module."""
    if name in sys.modules:
        loaded = vars(sys.modules[name])
        return "__rlexp_source__" in loaded or loaded.get("__file__") == str(path)
    found = importlib.util.find_spec(name) if name.isidentifier() else None
    return found is None or Path(found.origin or "").resolve() == path
