"""Making an environment as a spec describes it: its id, its keywords and its wrappers."""

import importlib
import inspect
import warnings
from collections.abc import Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, TypeAlias

import gymnasium
from gymnasium import error as errors
from gymnasium.envs.registration import (
    EnvSpec,
    find_highest_version,
    get_env_id,
    load_env_creator,
    parse_env_id,
)

from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Settings
from rlexp.envs.base import UnknownEnvironment

Env: TypeAlias = gymnasium.Env[Any, Any]
Wrapper = str | dict[str, Any]  # a name, or {"name": ..., "kwargs": ...}
TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Maker:
    def __init__(self, id: str, kwargs: Settings | None, wrappers: list[Wrapper] | None) -> None:
        try:
            self.spec = spec = _registered(id)
            entry = spec.entry_point
            creator = load_env_creator(entry) if isinstance(entry, str) else entry
            registered = [load_env_creator(one.entry_point) for one in spec.additional_wrappers]
        except UnknownEnvironment:
            raise
        except Exception as error:
            raise InputError(f"Gymnasium cannot make {id}: {describe(error)}") from None
        self.id = "".join(id.rpartition(":")[:2]) + spec.id  # with its version, if it had none
        self.kwargs = _with_flags(kwargs or {}, creator, spec.kwargs, "kwargs")
        self.wrappers = [_wrapper(given, place) for place, given in enumerate(wrappers or ())]
        limit = self.kwargs.get("max_episode_steps") or spec.max_episode_steps
        self.time_limit: int | None = None if limit == -1 else limit
        self.is_wrapped = bool(registered or self.wrappers)
        self.code = [creator, *registered, *(wrapper for wrapper, _ in self.wrappers)]
        homes = {getattr(code, "__module__", "").partition(".")[0] for code in self.code}
        self.is_gymnasiums_own = homes == {"gymnasium"}  # and so known to share no state

    def make(self, time_limit: int | None) -> Env:
        """As `gymnasium.make` does, with the time limit inside the wrappers.

        Where there are none to notice, the engine keeps the order and the time, which is quicker.
        """
        options = {"disable_env_checker": True, **deepcopy(self.kwargs)}
        options["max_episode_steps"] = time_limit if time_limit and self.is_wrapped else -1
        try:
            with warnings.catch_warnings(action="ignore"):
                env = gymnasium.make(self.spec, **options)
        except Exception as error:
            raise InputError(f"Gymnasium cannot make {self.id}: {describe(error)}") from None
        for place, (wrapper, kwargs) in enumerate(self.wrappers):
            try:
                env = wrapper(env, **deepcopy(kwargs))
            except Exception as error:
                message = f"{wrapper.__name__} cannot wrap {self.id}: {describe(error)}"
                raise InputError(message, "wrappers", place) from None
        return env.env if type(env) is gymnasium.wrappers.OrderEnforcing else env


def layers(env: Env) -> Iterator[Any]:
    """The wrappers, outermost first, and then the environment itself."""
    yield env
    if isinstance(env, gymnasium.Wrapper):
        yield from layers(env.env)


def _registered(id: str) -> EnvSpec:
    module, _, name = id.rpartition(":")
    if module:
        importlib.import_module(module)
    try:
        namespace, stem, version = parse_env_id(name)
    except errors.Error as fault:
        raise UnknownEnvironment(f"Gymnasium cannot make {id}: {fault}") from None
    if version is None:
        version = find_highest_version(namespace, stem)
    try:
        return gymnasium.spec(get_env_id(namespace, stem, version))
    except errors.NameNotFound as fault:
        raise UnknownEnvironment(f"Gymnasium cannot make {id}: {fault}") from None


def _wrapper(given: Wrapper, place: int) -> tuple[Any, Settings]:
    keys = {"name": given} if isinstance(given, str) else dict(given)
    name, kwargs = keys.pop("name", None), keys.pop("kwargs", None) or {}
    if keys or not isinstance(name, str) or not isinstance(kwargs, dict):
        raise InputError("write a wrapper's name, or {name: ..., kwargs: {...}}", "wrappers", place)
    if ":" not in name and name not in gymnasium.wrappers.__all__:
        near = "".join(
            f"did you mean {n}? " for n in get_close_matches(name, gymnasium.wrappers.__all__, 1)
        )
        message = f"Gymnasium has no wrapper {name!r}; {near}write your own as `module:Class`"
        raise InputError(message, "wrappers", place)
    try:
        wrapper = load_env_creator(name if ":" in name else f"gymnasium.wrappers:{name}")
    except Exception as error:
        raise InputError(f"cannot load {name}: {describe(error)}", "wrappers", place) from None
    return wrapper, _with_flags(kwargs, wrapper, {}, "wrappers")


def _with_flags(kwargs: Settings, creator: Any, registered: Settings, key: str) -> Settings:
    """Python takes any text or list for true, so a flag's value must be read here."""
    kinds = _kinds(creator) | {name: type(value) for name, value in registered.items()}
    read = dict(kwargs)
    for name, value in kwargs.items():
        word, kind = str(value).strip().lower(), kinds.get(name)
        if isinstance(value, str) and kind is not str and word in ("true", "false"):
            read[name] = TRUTHS[word]
        elif kind is bool and isinstance(value, list):
            sweep = f"kwargs: [{{{name}: ...}}, {{{name}: ...}}]"
            raise InputError(f"{name} takes one value; to sweep it, write `{sweep}`", key)
        elif kind is bool and isinstance(value, str | dict):
            if word not in TRUTHS:
                raise InputError(f"{name} must be true or false, not {value!r}", key)
            read[name] = TRUTHS[word]
    return read


def _kinds(creator: Any) -> dict[str, type]:
    """Each keyword's type. A subclass may pass its `**kwargs` on, so its bases count too."""
    kinds = {}
    for code in reversed(getattr(creator, "__mro__", [creator])):
        function = vars(code).get("__init__") if inspect.isclass(code) else code
        if not callable(function) or inspect.ismethoddescriptor(function):
            continue
        for name, taken in inspect.signature(function).parameters.items():
            written = getattr(taken.annotation, "__name__", str(taken.annotation)).split(" | ")
            declared = str if "str" in written else bool if "bool" in written else None
            kinds[name] = declared or type(taken.default)
    return kinds
