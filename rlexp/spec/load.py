"""Reading a spec: all of its errors are reported at once, and nothing is written."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.registry.catalogue import catalogue, defined_here
from rlexp.registry.plugins import Plugins
from rlexp.spec import spelling
from rlexp.spec.bundled import find_spec
from rlexp.spec.entries import Spec
from rlexp.spec.expansion import Expansion
from rlexp.spec.options import HEADING
from rlexp.spec.overrides import Override, override_layer
from rlexp.spec.sweeps import Sweeper
from rlexp.spec.tree import Keys, Node, from_python, from_yaml
from rlexp.spec.writing import to_yaml

Source = str | Path | Mapping[str, Any]
MOST_ERRORS = 30
EXAMPLE = "`env: mountain_car`, `agent: {name: sarsa, alpha: 0.1/8}` and `episodes: 500`"


def load_spec(
    source: Source, overrides: Sequence[Override] = (), to_run: bool = True, to_tune: bool = False
) -> Spec:
    """A spec that is only to be solved needs no agent, step size or budget. Only one that is to
    be tuned may have ranges without `num`.
    """
    errors: list[str] = []
    if isinstance(source, Mapping):
        path, content, root = Path("experiment"), None, from_python(source, "spec")
    else:
        path = find_spec(source)
        content = _content(path)
        root = from_yaml(content, str(path), errors)
    if not isinstance(root.value, dict):
        what = "this is not a mapping of keys" if root.value else "the spec is empty"
        raise InputError(f"{root.where}: {what}; a spec has lines such as {EXAMPLE}")

    top = override_layer(overrides, errors)
    keys = {spelling.word(key): node for key, node in (root.value | top.value).items()}
    heading = _heading(keys, root.where, path.parent, errors)
    where = keys.get("plugins", root).where
    for home in _homes(heading["plugins"], path.parent):
        faults: list[str] = []
        entries = []
        if plugins := _plugins(heading["plugins"], where, path.parent, home, faults):
            expansion = Expansion(root, path.parent, plugins, faults, to_run)
            entries = expansion.entries(keys.get("cases"), top)
        if not any("FileNotFoundError" in fault for fault in faults):
            break
    errors += faults
    errors += [
        f"{span.where}: {key}: the range has no `num`; add one, or search it with `rlexp tune`"
        for entry in entries
        for key, span in entry.ranges.items()
        if to_run and not to_tune
    ]
    if errors:
        raise InputError(_listing(errors))
    lines = _text(content, root).splitlines()
    lines += [f"# overridden: {key} = {value}" for _, key, value in overrides]
    text = "\n".join(lines) + "\n"
    return Spec(heading["name"] or path.stem, heading["description"] or "", text, entries)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limits.SPEC_BYTES:
        raise InputError(f"{path}: larger than the limit of {limits.SPEC_BYTES:,} bytes")
    return content


def _heading(keys: Keys, where: str, folder: Path, errors: list[str]) -> Settings:
    given = {key: keys[key] for key in HEADING if key in keys and keys[key].value != ""}
    choices = Sweeper(folder, errors).choices("", given, HEADING, where, {})
    return choices[0].settings if choices else {"plugins": []}


def _homes(plugins: list[str], folder: Path) -> list[Path]:
    """The working folders to try for the user's code, until it finds its files in one."""
    beside_plugins = ((folder / name).parent for name in plugins if os.path.isfile(folder / name))
    return [*dict.fromkeys(home.resolve() for home in (folder, Path(), *beside_plugins))]


def _plugins(
    names: list[str], where: str, folder: Path, home: Path, errors: list[str]
) -> Plugins | None:
    try:
        plugins = Plugins.named(names, folder)
        plugins = replace(plugins, folder=home.as_posix(), definitions=defined_here())
        catalogue(plugins)
    except InputError as error:
        errors.append(f"{where}: plugins: {error}")
        return None
    return plugins


def _listing(errors: list[str]) -> str:
    lines = list(dict.fromkeys(errors))
    if len(lines) > MOST_ERRORS:
        lines[MOST_ERRORS:] = [f"and {len(lines) - MOST_ERRORS:,} more"]
    return "\n".join(lines)


def _text(content: bytes | None, root: Node) -> str:
    """A file as it was written, comments and all; a dict as YAML."""
    if content:
        encoding = yaml.reader.Reader(content).encoding
        return content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    return to_yaml(root)
