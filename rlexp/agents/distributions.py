"""A policy in each lane's state: the distribution of actions that an actor's outputs stand for."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.randomness import sample
from rlexp.core.spaces import Space

SPREAD_RANGE = 0.9  # a Gaussian's spread stays within this share of the first, on either side
FEW = 4  # with up to this many actions, a loop samples faster than cumulative sums


class Distribution:
    """Slopes are taken in the outputs [A, L], and the actor turns them into gradients."""

    def sample(self, u: Floats) -> Array:
        """The action that uniform numbers [draws, L] pick."""
        raise NotImplementedError

    def mode(self) -> Array:
        raise NotImplementedError

    def log_slope(self, action: Array) -> Floats:
        """The derivative of ln π(action) in each output."""
        raise NotImplementedError

    def entropy_slope(self) -> Floats:
        raise NotImplementedError


class Categorical(Distribution):
    """A softmax of the preferences h (Section 13.1).

    π(a) = exp h(a) / Σ exp h(b)
    ∇ln π(A) = Σ (1[a = A] − π(a)) ∇h(a)
    """

    def __init__(self, h: Floats) -> None:
        self.h = h - np.maximum.reduce(h)  # so that nothing overflows
        self.pi: Floats = np.exp(self.h)
        self.pi /= np.add.reduce(self.pi)

    def sample(self, u: Floats) -> Ints:
        if not 1 < len(self.pi) <= FEW:
            return sample(self.pi, u[0])
        below = self.pi[0]
        action: Ints = (below <= u[0]).astype(np.intp)
        for i in range(1, len(self.pi) - 1):
            below = below + self.pi[i]
            action += (below <= u[0]).astype(np.intp)
        return action

    def mode(self) -> Ints:
        best: Ints = self.h.argmax(0)
        return best

    def log_slope(self, action: Array) -> Floats:
        slope = _identity(len(self.pi)).take(action, 1)
        slope -= self.pi
        return slope

    def entropy_slope(self) -> Floats:
        slope: Floats = self.pi * (np.add.reduce(self.pi * self.h) - self.h)
        return slope


@dataclass(frozen=True)
class Frame:
    """The middle and half width [M, 1] of a box of actions. Without both bounds, the width is 2."""

    middle: Floats
    half: Floats

    @classmethod
    def of(cls, actions: Space) -> Self:
        low, high = actions.bounds.T[..., None]
        bounded = (low < high) & (high - low < np.finfo(np.float32).max)
        half = np.where(bounded, high - low, 2.0) / 2
        return cls(np.where(bounded, low + half, np.clip(0, low, high)), half)


class Gaussian(Distribution):
    """A normal distribution in each dimension, from two outputs m and s (Section 13.7).

    μ = middle + half width × m
    σ = sigma × (1 + 0.9 tanh s)
    ∇ln π(A) = (A − μ) / σ² ∇μ + ((A − μ)² / σ² − 1) ∇ln σ
    """

    def __init__(self, outputs: Floats, frame: Frame, sigma: Floats, scaled: bool) -> None:
        m, s = outputs[: len(outputs) // 2], np.tanh(outputs[len(outputs) // 2 :])
        share = 1 + SPREAD_RANGE * s
        self.mu, self.sigma = frame.middle + frame.half * m, sigma * share
        relative = self.sigma / frame.half
        factor = relative * relative if scaled else 1.0
        self.by_m = factor / relative  # ∂μ/∂m / σ
        self.by_s = factor * SPREAD_RANGE * (1 - s * s) / share  # ∂ln σ/∂s

    def sample(self, u: Floats) -> Floats:
        """By the Box-Muller transform."""
        radius, turn = u[: len(self.mu)], u[len(self.mu) :]
        z = np.sqrt(-2 * np.log(1 - radius)) * np.cos(2 * np.pi * turn)
        action: Floats = self.mu + self.sigma * z
        return action

    def mode(self) -> Floats:
        return self.mu

    def log_slope(self, action: Array) -> Floats:
        z = (action - self.mu) / self.sigma
        return np.concatenate([z * self.by_m, (z * z - 1) * self.by_s])

    def entropy_slope(self) -> Floats:
        return np.concatenate([np.zeros_like(self.by_s), self.by_s])


@cache
def _identity(size: int) -> Floats:
    return np.eye(size)
