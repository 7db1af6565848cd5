"""Classes and functions that exist only in this process, as a script's or a notebook's do.

They have no file of their own to hash or send. Both are done by value: their code, and every
variable that it uses.
"""

import dis
import hashlib
import io
import os
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from functools import _lru_cache_wrapper, cache, cached_property, lru_cache
from pathlib import PurePath
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from rlexp.core.errors import RunError, describe
from rlexp.core.libraries import is_library, module_location

GLOBAL_GENERATORS = ("random:_inst", "numpy.random.mtrand:_rand")  # each process has its own
_originals: WeakValueDictionary[str, "Definition"] = WeakValueDictionary()


class Definition:
    """A part under its kind and name, a Gymnasium `id`, or the `attribute` of `module:Name`."""

    def __init__(self, kind: str, name: str, value: Any) -> None:
        self.kind, self.name, self.key = kind, name, uuid.uuid4().hex
        self.value = value
        _originals[self.key] = self

    @cached_property
    def summary(self) -> tuple[str, frozenset[str]]:
        """Its digest, and the names of the user's modules that it draws on."""
        walk = _Walk()
        return walk.digest(self.value), frozenset(walk.modules)

    @cached_property
    def value(self) -> Any:
        """A forked worker has the original, which need not be one that can be pickled."""
        if self.key in _originals:
            return _originals[self.key].value
        if isinstance(self._pickled, str):
            raise RunError(
                f"{self.name} cannot be sent to a worker ({self._pickled}). Put it in a file of "
                "its own and name that in the spec, or use one worker."
            )
        return _unpickled(self._pickled)

    @cached_property
    def _pickled(self) -> bytes | str:
        try:
            return _pickled(self.value, self.summary[1])
        except Exception as error:
            return describe(error)

    def __getstate__(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("kind", "name", "key", "summary", "_pickled")}


_unpickled = lru_cache(maxsize=32)(pickle.loads)


def _pickled(value: Any, modules: frozenset[str]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            return _reduced(value) or super().reducer_override(value)

    with ExitStack() as stack:
        for name in modules & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _reduced(value: Any) -> tuple[Any, ...] | None:
    """For what cloudpickle would refuse, or copy where it must not."""
    if isinstance(value, cached_property):
        return cached_property, (value.func,), {"attrname": value.attrname}
    if isinstance(value, _lru_cache_wrapper) and not is_library(value.__module__):
        return _cached, (value.__wrapped__, value.cache_info().maxsize)
    if type(value).__name__ in ("Random", "RandomState"):
        for name in GLOBAL_GENERATORS:
            if value is resolve_name(name):
                return resolve_name, (name,)
    return None


def _cached(function: Any, size: int | None) -> Any:
    return lru_cache(size)(function)


class _Walk:
    """A digest that is the same in every process and folder, which a pickle's is not."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.seen: dict[int, tuple[Any, str]] = {}  # holds each value, so that no id is reused
        script = os.path.dirname(module_location(sys.modules.get("__main__")))
        self.folders = sorted({script, os.getcwd()} - {"", os.sep}, key=len, reverse=True)

    def digest(self, value: Any) -> str:
        if isinstance(value, PurePath) or type(value) is str:
            text = str(value)
            return repr(next((text[len(f) :] for f in self.folders if text.startswith(f)), text))
        if value is None or type(value) in (bool, int, float, complex):
            return repr(value)
        if type(value) is bytes:
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self.seen:
            self.seen[id(value)] = value, f"cycle {getattr(type(value), '__name__', '')}"
            try:
                text = " ".join(map(self.digest, self._contents(value)))
            except Exception:  # nothing can be known of it, so nothing may be reused
                text = uuid.uuid4().hex
            self.seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return self.seen[id(value)][1]

    def _contents(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return [type(value).__name__, *value]
        if type(value) is dict:  # a space's generator is seeded anew for every run
            return ["dict", *(item for item in value.items() if item[0] != "_np_random")]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(map(self.digest, value))]
        if isinstance(value, CodeType):
            counts = value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames, counts]
        if isinstance(value, ModuleType | type | FunctionType):
            return self._code_contents(value)
        if isinstance(value, _lru_cache_wrapper) and not is_library(value.__module__):
            value.cache_clear()  # so that a file that it read is seen to be read again
        reduced = _reduced(value) or _reducers().get(type(value), _reduce)(value)
        if isinstance(reduced, str):
            return [reduced]
        return [[*part] if isinstance(part, Iterator) else part for part in reduced]

    def _code_contents(self, value: ModuleType | type | FunctionType) -> list[Any]:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        name = getattr(value, "__qualname__", module)
        if not is_library(module):
            self.modules.add(module)
        elif "<locals>" not in name:
            return [module, name]
        if isinstance(value, FunctionType):
            scope, used = value.__globals__, _global_names(value.__code__)
            variables = {key: scope[key] for key in used if key in scope}
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            return [value.__code__, defaults, enclosed, variables, vars(value)]
        members = {
            key: member
            for key, member in vars(value).items()
            if isinstance(member, FunctionType) or not key.startswith(("__", "_abc_"))
        }
        return [name, getattr(value, "__bases__", ()), members]


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)


@cache
def _reducers() -> Any:
    import cloudpickle

    return cloudpickle.Pickler.dispatch_table


def _reduce(value: Any) -> Any:
    return value.__reduce_ex__(4)  # in later protocols an array gives a buffer in place of bytes
