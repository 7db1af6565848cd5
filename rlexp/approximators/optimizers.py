"""Optimizers: a rule gives a direction, and an optimizer moves the weights by it."""

from typing import Any, ClassVar

import numpy as np

from rlexp.approximators.directions import Direction, Scaled
from rlexp.core.arrays import Floats, Ints
from rlexp.core.lanes import PerLane
from rlexp.core.parts import Part, param, register
from rlexp.core.products import vecdot

FLUSH_EVERY = 100  # updates
MARGIN = 1e13  # over the smallest normal number: more than a moment decays between two flushes


class Optimizer(Part, PerLane):
    """Subclasses create arrays like `self.w` in `setup`, and turn a direction g into a `change`.

    A parameter of type `Floats` is a column [L, 1] in the weights' precision.
    """

    clip: Floats | None = param(None, "The largest norm of a gradient", gt=0)
    needs_td_error: ClassVar[bool] = False  # whether directions must be one error times one vector

    def __init__(self, w: Floats, **settings: Any) -> None:
        super().__init__(**settings)
        for declared in self.parameters().values():
            if declared.per_lane and (value := getattr(self, declared.attribute)) is not None:
                column = np.broadcast_to(value, len(w)).astype(w.dtype)[:, None]
                setattr(self, declared.attribute, column)
        self.w = w
        self.updates = np.zeros(len(w), np.intp)
        given = set(vars(self))
        self.setup()
        self.state = [n for n, v in vars(self).items() if n not in given and np.ndim(v)]

    def setup(self) -> None:
        """Create the optimizer's own arrays, each with one row for each lane."""

    def change(self, g: Floats, alpha: Floats) -> Floats:
        """What to add to the weights, for a direction g [L, D] that may be overwritten."""
        raise NotImplementedError

    def apply(self, alpha: Floats, direction: Direction) -> None:
        """A lane whose step size is 0 makes no update, so none of its state moves."""
        (resting,) = (alpha == 0).nonzero()
        before = [getattr(self, name)[resting] for name in self.state] if len(resting) else ()
        g = self.clipped(direction.as_vector(self.w))
        change = self.change(g, alpha.astype(g.dtype)[:, None])
        self.updates += 1
        if len(resting):
            change[resting] = 0
            self.updates[resting] -= 1
            for name, rows in zip(self.state, before, strict=True):
                getattr(self, name)[resting] = rows
        self.w += change
        (due,) = (self.updates % FLUSH_EVERY == 0).nonzero()
        if len(due):
            self._flush(due)

    def clipped(self, g: Floats) -> Floats:
        if self.clip is not None:
            g *= np.minimum(self.clip / np.sqrt(vecdot(g, g))[:, None], 1)
        return g

    def _flush(self, lanes: Ints) -> None:
        """The moments of a dead unit would decay into subnormal numbers, which are very slow."""
        for name in self.state:
            rows = getattr(self, name)[lanes]
            getattr(self, name)[lanes] = rows * (abs(rows) > MARGIN * np.finfo(self.w.dtype).tiny)


@register("sgd")
class SGD(Optimizer):
    """Stochastic gradient descent.

    w ← w + α g
    """

    def apply(self, alpha: Floats, direction: Direction) -> None:
        if self.clip is None:  # on sparse features, this touches only the active weights
            direction.add_to(self.w, alpha)
        else:
            super().apply(alpha, direction)

    def change(self, g: Floats, alpha: Floats) -> Floats:
        g *= alpha
        return g


class Adaptive(Optimizer):
    """Divides each weight's step by the root of its second moment."""

    eps: Floats = param(1e-8, "Added to the root of the second moment", gt=0)

    def setup(self) -> None:
        self.v = np.zeros_like(self.w)

    def divided(self, step: Floats, eps: Floats, alpha: Floats, room: Floats) -> Floats:
        """α step / (√v + ε), worked out in `room`."""
        np.sqrt(self.v, out=room)
        room += eps
        np.divide(step, room, out=room)
        room *= alpha
        return room


@register("adam")
class Adam(Adaptive):
    """Adam (Kingma & Ba 2015).

    m ← β₁ m + (1 − β₁) g
    v ← β₂ v + (1 − β₂) g²
    w ← w + α m̂ / (√v̂ + ε)      where m̂ = m / (1 − β₁ᵗ) and v̂ = v / (1 − β₂ᵗ)
    """

    beta1: Floats = param(0.9, "How slowly the mean of the gradients forgets", ge=0, lt=1)
    beta2: Floats = param(0.999, "How slowly the mean of their squares forgets", ge=0, lt=1)

    def setup(self) -> None:
        super().setup()
        self.m = np.zeros_like(self.w)
        self.m_weight, self.v_weight = np.zeros_like(self.beta1), np.zeros_like(self.beta2)

    def change(self, g: Floats, alpha: Floats) -> Floats:
        # m and v are kept as discounted sums. Dividing by the sums of their weights gives m̂ and
        # v̂, and those divisions fold into α and ε, which spares four passes over the weights.
        self.m *= self.beta1
        self.m += g
        self.v *= self.beta2
        self.v += np.square(g, out=g)
        self.m_weight[:] = self.beta1 * self.m_weight + 1
        self.v_weight[:] = self.beta2 * self.v_weight + 1
        root = np.sqrt(self.v_weight)
        return self.divided(self.m, self.eps * root, alpha * root / self.m_weight, g)


@register("rmsprop")
class RMSProp(Adaptive):
    """RMSProp (Tieleman & Hinton 2012).

    v ← β₂ v + (1 − β₂) g²
    w ← w + α g / (√v + ε)
    """

    beta2: Floats = param(0.99, "How slowly the mean of the squared gradients forgets", ge=0, lt=1)

    def change(self, g: Floats, alpha: Floats) -> Floats:
        squares = g * g
        squares *= 1 - self.beta2
        self.v *= self.beta2
        self.v += squares
        return self.divided(g, self.eps, alpha, squares)


@register("adagrad")
class Adagrad(Adaptive):
    """Adagrad (Duchi et al. 2011).

    v ← v + g²
    w ← w + α g / (√v + ε)
    """

    def change(self, g: Floats, alpha: Floats) -> Floats:
        squares = g * g
        self.v += squares
        return self.divided(g, self.eps, alpha, squares)


@register("obgd")
class ObGD(SGD):
    """Overshooting-bounded gradient descent (Elsayed et al. 2024), for a direction δ z.

    M = α κ max(|δ|, 1) ‖z‖₁
    w ← w + α δ z / max(M, 1)
    """

    kappa: Floats = param(2.0, "How cautious the bound on the step size is", gt=0)
    needs_td_error = True

    def apply(self, alpha: Floats, direction: Direction) -> None:
        delta, z = np.ones(len(alpha)), direction
        while isinstance(z, Scaled):
            delta, z = delta * z.scale, z.direction
        length = abs(z.as_vector(self.w)).sum(1)
        M = alpha * self.kappa[:, 0] * np.maximum(abs(delta), 1) * length
        super().apply(alpha / np.maximum(M, 1), direction)
