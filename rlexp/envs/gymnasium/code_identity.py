"""Which version of a registered Gymnasium task this is, so that no other's runs are reused.

Helper modules, data files and code in a script or notebook are covered by `registry.plugins`.
"""

import hashlib
import inspect
import json
import os
import sys
import uuid
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.libraries import ALWAYS, is_library, module_location

if TYPE_CHECKING:
    import gymnasium

DIGITS = 16


def source_digest(code: Any) -> str:
    """Of the file that defines a class or function; for a third party's, of its whole package."""
    module = sys.modules.get(code.__module__)
    if source := getattr(module, "__rlexp_source__", None):
        return str(source.digest)[:DIGITS]
    if not is_library(code.__module__):
        return ""
    top = code.__module__.partition(".")[0]
    return _library_digest(module_location(module if top in ALWAYS else sys.modules[top]), top)


@cache
def _library_digest(location: str, top: str) -> str:
    path = Path(location)
    files = [path] if location else []
    if top not in ALWAYS and (path.is_dir() or path.name == "__init__.py"):
        files = sorted((path if path.is_dir() else path.parent).rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:DIGITS]


def registration_digest(env: "gymnasium.Env[Any, Any]") -> str:
    """Of the registered arguments, the function that makes the task, its class and its wrappers."""
    import gymnasium
    from gymnasium.envs.registration import load_env_creator

    assert env.spec is not None
    spec = gymnasium.spec(env.spec.id)
    maker = spec.entry_point
    code = [load_env_creator(maker) if isinstance(maker, str) else maker, type(env.unwrapped)]
    while isinstance(env, gymnasium.Wrapper):
        code, env = [*code, type(env)], env.env
    try:
        described = json.dumps([spec.kwargs, spec.additional_wrappers, code], default=_contents)
    except (TypeError, ValueError, RecursionError):  # such as an object that holds itself
        described = uuid.uuid4().hex
    here = json.dumps(os.path.join(os.getcwd(), ""))[1:-1]  # the spec's folder, which may move
    return hashlib.sha256(described.replace(here, "").encode()).hexdigest()[:DIGITS]


def _contents(value: Any) -> Any:
    """The same in every process, unlike a `repr` with its addresses."""
    if inspect.isclass(value):
        return value.__qualname__, value.__module__ == "builtins" or source_digest(value)
    if inspect.isfunction(value):
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__qualname__, source_digest(value), value.__defaults__, enclosed
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return (type(value), vars(value)) if getattr(value, "__dict__", None) else repr(value)
