"""Directions in which weights can move: gradients, traces, and their sums and multiples.

A direction is rarely held as a vector. `delta * x - gamma * x_next` only notes its terms, so on
sparse features an update still touches just the active weights.
"""

from dataclasses import dataclass

import numpy as np

from rlexp.core.arrays import Bools, Floats
from rlexp.core.products import vecdot


class Direction:
    """One direction for each lane. Vectors are like `Weights.w`, and scales are [L]."""

    __slots__ = ()
    __array_ufunc__ = None  # so that NumPy leaves `array * direction` to `__rmul__`

    def add_to(self, vector: Floats, scale: Floats) -> None:
        """vector += scale × direction"""
        raise NotImplementedError

    def mark(self, marks: Bools) -> None:
        """Set at least the entries that `add_to` changes."""
        marks[:] = True

    def as_vector(self, like: Floats) -> Floats:
        """A vector that the caller may overwrite."""
        vector = np.zeros_like(like)
        self.add_to(vector, np.ones(len(like)))
        return vector

    def __rmul__(self, scale: Floats) -> "Scaled":
        return Scaled(scale, self)

    def __add__(self, other: "Direction") -> "Sum":
        return Sum(self, other)

    def __sub__(self, other: "Direction") -> "Sum":
        return Sum(self, Scaled(np.array(-1.0), other))


class Gradient(Direction):
    """The gradient of one value in each lane."""

    __slots__ = ()

    def dot(self, vector: Floats) -> Floats:
        """The dot product [L] with each lane's vector."""
        raise NotImplementedError


@dataclass(slots=True)
class Scaled(Direction):
    scale: Floats
    direction: Direction

    def add_to(self, vector: Floats, scale: Floats) -> None:
        self.direction.add_to(vector, scale * self.scale)

    def mark(self, marks: Bools) -> None:
        self.direction.mark(marks)


@dataclass(slots=True)
class Sum(Direction):
    first: Direction
    second: Direction

    def add_to(self, vector: Floats, scale: Floats) -> None:
        self.first.add_to(vector, scale)
        self.second.add_to(vector, scale)

    def mark(self, marks: Bools) -> None:
        self.first.mark(marks)
        self.second.mark(marks)


@dataclass(slots=True)
class DenseGradient(Gradient):
    entries: Floats  # [L, D]

    def dot(self, vector: Floats) -> Floats:
        product: Floats = vecdot(self.entries, vector)
        return product

    def add_to(self, vector: Floats, scale: Floats) -> None:
        vector += scale.astype(vector.dtype, copy=False)[:, None] * self.entries


class MinibatchGradient(DenseGradient):
    """Is used once, so it can hand over its entries without a copy."""

    __slots__ = ()

    def as_vector(self, like: Floats) -> Floats:
        return self.entries


@dataclass(slots=True)
class Penalty(Direction):
    """−strength × h, which pulls the weights h toward 0."""

    h: Floats
    strength: Floats

    def add_to(self, vector: Floats, scale: Floats) -> None:
        share = (scale * self.strength)[:, None]
        if vector is self.h:
            vector *= 1 - share
        else:
            vector -= share * self.h
