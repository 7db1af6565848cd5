"""Dense bases: the state itself, and products of one factor from each of its dimensions."""

from functools import cached_property, reduce

import numpy as np

from rlexp.core.arrays import Array, Floats
from rlexp.core.parts import param, register
from rlexp.features.base import Bounded, Features


@register("linear")
class Linear(Features):
    """The observation itself, and a constant. It needs no bounds, and is not scaled.

    A discrete state gives its coordinates, such as its row and column.
    """

    def setup(self) -> None:
        self.size = self.space.dimensions + 1

    def encode(self, points: Floats) -> Floats:
        x = np.ones((points.shape[1], self.size))
        x[:, :-1] = points.T
        return x

    @cached_property
    def unit_weights(self) -> Floats:
        return np.eye(1, self.size, self.size - 1).ravel()


def products(factors: Array) -> Array:
    """Every product [M^N, L] of one of the M factors of each dimension [N, M, L], last fastest."""
    return reduce(lambda a, b: (a[:, None] * b).reshape(-1, b.shape[-1]), factors)


def powers(base: Array, order: int) -> Array:
    """base^0 to base^order, as [N, order + 1, L]."""
    result = np.empty((order + 1, *base.shape), base.dtype)
    result[0], result[1:2] = 1, base
    for k in range(1, order):
        np.multiply(result[k], base, out=result[k + 1])
    return result.swapaxes(0, 1)


class Series(Bounded):
    """A basis of (order + 1)^N features, of which the first is constant."""

    order: int = param(3, "The highest power or frequency in each dimension", ge=0, le=1000)

    def setup(self) -> None:
        self.size = (self.order + 1) ** self.space.dimensions

    @cached_property
    def unit_weights(self) -> Floats:
        return np.eye(1, self.size).ravel()


@register("polynomial")
class Polynomial(Series):
    """Products of powers of the state, scaled to [0, 1] (Sutton & Barto, Section 9.5.1)."""

    def encode(self, points: Floats) -> Floats:
        return np.ascontiguousarray(products(powers(self.unit(points), self.order)).T)


@register("fourier")
class Fourier(Series):
    """cos(pi c . s) for every vector c of whole numbers up to `order` (Konidaris et al. 2011).

    `scale_steps` gives feature c the usual step size alpha / |c|. It does so by dividing the
    feature by the root of |c|, which is the same algorithm under every rule.
    """

    scale_steps: bool = param(False, "Divide each feature's step size by the length of its c")

    def encode(self, points: Floats) -> Floats:
        # cos(pi c . s) is the real part of a product of powers of exp(i pi s), which takes one
        # sine and cosine for each dimension instead of a cosine for each feature.
        angle = np.pi * self.unit(points)
        turn = np.empty(angle.shape, complex)
        np.cos(angle, out=turn.real)
        np.sin(angle, out=turn.imag)
        waves = powers(turn, self.order)
        half = len(waves) // 2
        if half:  # Re(a b) is the dot product of conj(a) and b, so the last product is a matmul
            first, second = _parts(products(waves[:half]).conj()), _parts(products(waves[half:]))
            # BLAS is twice as quick on copies in which neither factor is transposed.
            x = (first.mT.copy() @ second.copy()).reshape(-1, self.size)
        else:
            x = np.ascontiguousarray(waves[0].real.T)
        return x * self.scales if self.scale_steps else x

    @cached_property
    def scales(self) -> Floats:
        c = np.indices((self.order + 1,) * self.space.dimensions).reshape(-1, self.size)
        scales: Floats = np.maximum(np.linalg.norm(c, axis=0), 1) ** -0.5
        return scales


def _parts(numbers: Array) -> Floats:
    """Complex numbers [M, L] as real and imaginary parts [L, 2, M]."""
    return numbers[..., None].view(float).transpose(1, 2, 0)


@register("rbf")
class RadialBasis(Bounded):
    """Gaussian bumps on an even grid from bound to bound (Sutton & Barto, Section 9.5.5)."""

    centers: int = param(5, "Centres across each dimension", ge=2, le=10**6)
    width: float | None = param(
        None, "Standard deviation, as a share of the range; default: the centres' spacing", gt=0
    )

    def setup(self) -> None:
        self.size = self.centers**self.space.dimensions
        self.grid = np.linspace(0, 1, self.centers)[:, None]
        self.deviation = self.width or 1 / (self.centers - 1)

    def encode(self, points: Floats) -> Floats:
        distance = (self.unit(points)[:, None] - self.grid) / self.deviation
        return np.ascontiguousarray(products(np.exp(-0.5 * distance * distance)).T)
