"""The specs that ship with rlexp."""

from pathlib import Path

from rlexp.core.errors import InputError
from rlexp.spec import spelling

PACKAGE = Path(__file__).parent.parent


def bundled_specs() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout beside it."""
    folder = PACKAGE / "configs" if (PACKAGE / "configs").is_dir() else PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_spec(name: str | Path) -> Path:
    """A file, or else a bundled spec."""
    try:
        path = Path(name).expanduser()
        if path.exists() and not path.is_dir():
            return path
        is_folder = path.is_dir()
    except (OSError, RuntimeError) as error:
        raise InputError(f"{name}: {error}") from None
    specs = bundled_specs()
    if found := spelling.match(name, specs):
        return specs[found]
    if is_folder:
        raise InputError(f"{name} is a folder; give a spec's file, or a bundled spec's name")
    advice = spelling.suggestion(path.stem, specs)
    raise InputError(f"{name} is neither a file nor a bundled spec; of those, {advice}")
