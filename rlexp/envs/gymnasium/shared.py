"""What the instances of a user's environment share: variables of its classes and modules."""

import inspect
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from rlexp.envs.gymnasium import generators

Variable = tuple[Any, str]  # a class or module, and a name in it
INSTALLED = {"site-packages", "dist-packages"}


class _Globals:
    """A function's globals as attributes. Those of a notebook's cell may be in no module."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


class Shared:
    """The variables that some classes and functions name, and the values that they began with."""

    def __init__(self, code: Iterable[Any]) -> None:
        seen: dict[int, Any] = {}
        self.variables = [*dict.fromkeys(v for part in code for v in _variables(part, seen))]
        self.first: dict[Variable, Any] = {}
        for variable in self.variables:
            with suppress(Exception):  # such as an open file
                self.first[variable] = deepcopy(getattr(*variable))
        self.renewed: list[Variable] = []  # those that each run begins afresh

    def generators(self) -> list[Any]:
        found = generators.among(getattr(*variable, None) for variable in self.variables)
        return [*{id(one): one for one in [*generators.GLOBAL, *found]}.values()]

    def contents(self) -> dict[Variable, bytes]:
        """For telling which variables change. Generators do, but they are seeded for each run."""
        contents = {}
        for variable in self.first:
            with suppress(Exception):
                if not any(generators.among([getattr(*variable)])):
                    contents[variable] = pickle.dumps(getattr(*variable))
        return contents

    def renew(self) -> None:
        for variable in self.renewed:
            setattr(*variable, deepcopy(self.first[variable]))


def _is_the_users(code: Any) -> bool:
    name = code.__name__ if inspect.ismodule(code) else code.__module__ or ""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_library = name.partition(".")[0] in {*sys.stdlib_module_names, "rlexp"}
    return not is_library and INSTALLED.isdisjoint(Path(file).parts)


def _variables(code: Any, seen: dict[int, Any]) -> Iterator[Variable]:
    """Follows the user's classes and functions to all that they name."""
    code = code.func if isinstance(code, partial) else getattr(code, "__func__", code)
    code = code.fget if isinstance(code, property) else code
    if not (inspect.isclass(code) or inspect.isfunction(code)) or id(code) in seen:
        return
    seen[id(code)] = code
    if not _is_the_users(code):
        return
    if inspect.isclass(code):
        yield from _named(code, list(vars(code)), seen)
        for base in code.__bases__:
            yield from _variables(base, seen)
    else:
        module = seen.setdefault(id(code.__globals__), _Globals(code.__globals__))
        yield from _named(module, [*_names(code.__code__)], seen)


def _named(owner: Any, names: list[str], seen: dict[int, Any]) -> Iterator[Variable]:
    for name in [name for name in names if name in vars(owner)]:
        value = vars(owner)[name]
        if inspect.ismodule(value):
            if _is_the_users(value):
                yield from _named(value, [other for other in names if other != name], seen)
        elif callable(value) or hasattr(value, "__get__"):
            yield from _variables(value, seen)
        elif not name.startswith(("__", "_abc_")):
            yield owner, name


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
