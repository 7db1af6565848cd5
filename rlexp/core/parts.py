"""Parts: the environments, features and agents that a spec can name.

A part declares each parameter once. Validation, sweeps, `rlexp list` and the reference pages all
come from that declaration.
"""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any, ClassVar, TypeVar

from rlexp.core.arrays import Floats

Settings = dict[str, Any]
REQUIRED: Any = ...


@dataclass(frozen=True)
class Param:
    default: Any
    help: str
    limits: dict[str, float] = field(default_factory=dict)
    since: str | None = None
    type: Any = None
    attribute: str = ""

    @cached_property
    def per_lane(self) -> bool:
        """Declared as `Floats`: a spec gives one number, and an agent gets one for each lane."""
        return self.type in (Floats, Floats | None)


def param(default: Any, help: str, since: str | None = None, **limits: float) -> Any:
    """Declare a parameter. Limits are `gt`, `ge`, `lt`, `le`, `min_length` and `max_length`.

    `since` is the release that added it to an existing part. Its default is then left out of the
    folder's name, so that earlier runs are still reused.
    """
    return Param(default, help, limits, since)


def preset(inherited: Any, default: Any) -> Any:
    """An inherited parameter with another default."""
    return replace(inherited, default=default)


_annotations = cache(partial(inspect.get_annotations, eval_str=True))


class Part:
    """A parameter `lambda_` has the key `lambda`, so that Python's keywords can be keys."""

    name: ClassVar[str]
    revision: ClassVar[int] = 0  # raise it when the part's numbers change, to retire its runs

    def __init__(self, **settings: Any) -> None:
        for key, declared in self.parameters().items():
            setattr(self, declared.attribute, settings.get(key, declared.default))

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Param]:
        # `typing.get_type_hints` would take a quarter of the start-up.
        hints = {k: v for base in cls.__mro__[::-1] for k, v in _annotations(base).items()}
        return {
            attribute.rstrip("_"): replace(declared, type=hint, attribute=attribute)
            for attribute, hint in hints.items()
            if isinstance(declared := getattr(cls, attribute, None), Param)
        }

    def resolved(self) -> Settings:
        """Settings that are known only once the part is built, and belong to its identity."""
        return {}

    @classmethod
    def identity(cls, settings: Settings) -> Settings:
        """The settings that tell this part's runs from others."""
        added = {key: p.default for key, p in cls.parameters().items() if p.since}
        told = {k: v for k, v in settings.items() if v is not None and v != added.get(k)}
        return told | ({"revision": cls.revision} if cls.revision else {})


P = TypeVar("P", bound=Part)
REGISTERED: list[type[Part]] = []  # in this process, in order


def register(name: str) -> Callable[[type[P]], type[P]]:
    """Give a part the name by which specs ask for it."""

    def named(part: type[P]) -> type[P]:
        part.name = name
        REGISTERED.append(part)
        return part

    return named


@dataclass(frozen=True)
class Attachment:
    """A file that a spec names. Its content is part of a run's identity and travels to workers."""

    path: str = field(compare=False)
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


class DataFile(Attachment):
    """A log of transitions. A Minari data set, which is a folder, is held as an .npz file."""
