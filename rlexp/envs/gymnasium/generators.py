"""Seeding every random generator that an environment can reach."""

import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import ContextDecorator, contextmanager
from copy import deepcopy
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from numpy.random import Generator, RandomState, bit_generator

from rlexp.envs.gymnasium.making import Env, layers

# The objects behind the functions of `random` and `np.random`
GLOBAL: list[Any] = [random.random.__self__, np.random.random.__self__]  # type: ignore[attr-defined]


class Contained(ContextDecorator):
    """While an environment's code runs, it prints to stderr, and a NumPy generator that it makes
    without a seed takes one from `random`, not from the operating system.
    """

    def __enter__(self) -> None:
        entropy = vars(bit_generator)
        self.before = sys.stdout, entropy["randbits"]
        sys.stdout, entropy["randbits"] = sys.stderr, random.getrandbits

    def __exit__(self, *_: object) -> None:
        sys.stdout, vars(bit_generator)["randbits"] = self.before


def among(values: Iterable[Any], depth: int = 1) -> Iterator[Any]:
    """The generators among these values, in their spaces and in their attributes."""
    for value in values:
        if type(value) in (Generator, RandomState, random.Random):
            yield value
        elif isinstance(value, gymnasium.Space):
            parts = getattr(value, "spaces", ())
            yield value.np_random
            yield from among(parts.values() if isinstance(parts, dict) else parts)
        elif depth and not isinstance(value, type | gymnasium.Env | ModuleType):
            yield from among([*getattr(value, "__dict__", {}).values()], depth - 1)


def holders(env: Env) -> list[list[str]]:
    """For each of its layers, the attributes that hold generators."""
    return [[name for name, v in vars(layer).items() if any(among([v]))] for layer in layers(env)]


def held_by(env: Env, names: list[list[str]]) -> list[Any]:
    """By another instance's `holders`, since `vars` makes an object's attributes slower to read."""
    pairs = zip(layers(env), names, strict=False)
    values = [getattr(layer, name, None) for layer, held in pairs for name in held]
    return [*among([env.unwrapped.np_random, *values])]


def seed_all(generators: list[Any], seed: str) -> None:
    """Each gets a stream of its own."""
    seeds = random.Random(seed)
    for generator in generators:
        if isinstance(generator, Generator):
            bits: Any = generator.bit_generator
            bits.state = type(bits)(seeds.getrandbits(64)).state
        else:
            generator.seed(seeds.getrandbits(32))


@contextmanager
def preserved(generators: list[Any]) -> Iterator[None]:
    """The caller's own random numbers carry on afterwards as if nothing had happened."""
    copies = deepcopy(generators)
    try:
        yield
    finally:
        for generator, copy in zip(generators, copies, strict=True):
            if isinstance(generator, Generator):
                generator.bit_generator.state = copy.bit_generator.state
            elif isinstance(generator, RandomState):
                generator.set_state(copy.get_state(legacy=False))
            else:
                generator.setstate(copy.getstate())


class Tripwire:
    """Tells whether anyone else has drawn from some generators, by keeping copies in step."""

    def __init__(self, generators: list[Any]) -> None:
        seed_all(generators, "tripwire")  # which also drops any normal number that one holds ready
        self.pairs = [(generator.random, deepcopy(generator).random) for generator in generators]

    def tripped(self) -> bool:
        return bool(self.pairs) and any(ours() != copy() for ours, copy in self.pairs)
