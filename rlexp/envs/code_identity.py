"""Which version of outside code runs a task, so that its runs are never reused after an edit."""

import hashlib
import inspect
import json
import time
import uuid
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.parts import Attachment

if TYPE_CHECKING:
    import gymnasium

DIGITS = 16
STARTED = time.time()


@cache
def edition() -> str:
    """Stands for the code in memory. A notebook can change that at any time, so whoever reads a
    spec starts a new edition, with `edition.cache_clear()`.
    """
    return uuid.uuid4().hex


def source_digest(code: object) -> str:
    """Of the file that defines a class or function.

    Nothing can be reused if there is none, or if it has changed since Python may have read it.
    """
    module = inspect.getmodule(code)
    source = getattr(module, "__rlexp_source__", None)
    path = Path(getattr(module, "__file__", None) or "")
    if source is None and path.is_file() and not STARTED < path.stat().st_mtime <= time.time():
        source = Attachment(str(path), path.read_bytes())
    return (source.digest if source else edition())[:DIGITS]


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
        described = edition()
    return hashlib.sha256(described.encode()).hexdigest()[:DIGITS]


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
