"""Which version of outside code runs a task, so that its runs are never reused after an edit."""

import hashlib
import inspect
import sys
import uuid
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.parts import Attachment

if TYPE_CHECKING:
    import gymnasium

DIGITS = 16


@cache
def edition() -> str:
    """Stands for the code in memory. A notebook can change that at any time, so whoever reads a
    spec starts a new edition, with `edition.cache_clear()`.
    """
    return uuid.uuid4().hex


def source_digest(code: object) -> str:
    """Of the file that defines a class or function. Without one, nothing can be reused."""
    module = inspect.getmodule(code)
    source = getattr(module, "__rlexp_source__", None)
    if source is None and (path := Path(getattr(module, "__file__", None) or "")).is_file():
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
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        described = repr([spec.kwargs, spec.additional_wrappers, *map(source_digest, code)])
    return hashlib.sha256(described.encode()).hexdigest()[:DIGITS]
