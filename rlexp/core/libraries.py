"""Telling installed libraries from the user's own code and data."""

import os
import sys
from functools import cache, lru_cache
from pathlib import Path

ALWAYS = {"rlexp", "gymnasium", "numpy", *sys.stdlib_module_names}  # even from a checkout
SITE_FOLDERS = {"site-packages", "dist-packages"}


def is_library(module_name: str | None) -> bool:
    """A script, a notebook and a package that is installed in editable mode are the user's."""
    top = (module_name or "").partition(".")[0]
    location = module_location(sys.modules.get(top))
    return top in ALWAYS or (top != "__main__" and bool(location) and in_library(location))


def module_location(module: object) -> str:
    """Its file, or the folder of a namespace package. Empty for a module made in memory."""
    attributes = getattr(module, "__dict__", {})  # a lazy module would answer any `getattr`
    place = attributes.get("__file__") or next(iter(attributes.get("__path__") or ()), "")
    return place if isinstance(place, str) and os.path.isabs(place) else ""


@lru_cache(maxsize=2**14)
def in_library(file: str) -> bool:
    path = Path(file)
    if SITE_FOLDERS.intersection(path.parts):
        return True
    return any(file.startswith(prefix) for prefix in _library_prefixes(tuple(sys.path)))


@cache
def _library_prefixes(search_path: tuple[str, ...]) -> list[str]:
    folders = [Path(os.__file__).parent, Path(__file__).parents[1]]
    prefixes = [f"{form}{os.sep}" for folder in folders for form in (folder, folder.resolve())]
    for folder in map(Path, search_path):  # `pip install --target` installs anywhere
        if folder.is_absolute() and folder.name not in SITE_FOLDERS:
            for record in folder.glob("*.dist-info/RECORD"):
                files = (line.partition(",")[0] for line in record.read_text("utf-8").splitlines())
                tops = {"".join(file.partition("/")[:2]) for file in files if file}
                prefixes += [f"{folder}{os.sep}{top.replace('/', os.sep)}" for top in tops]
    return prefixes
