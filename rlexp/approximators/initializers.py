"""A network's first weights.

Each initializer turns layers [L, inputs + 1, units] of uniform numbers in [-1, 1) into weights.
"""

from typing import Literal

import numpy as np

from rlexp.core.arrays import Floats

Initializer = Literal["he", "orthogonal", "uniform"]


def he(layers: list[Floats], scale: float) -> None:
    """He et al. (2015), with an output layer of zeros, so that no action is preferred."""
    for layer in layers[:-1]:
        bound = scale * np.sqrt(6 / (layer.shape[1] - 1))
        layer[:, :-1] *= bound
        layer[:, -1] *= bound / 2
    layers[-1][:] = 0


def orthogonal(layers: list[Floats], scale: float) -> None:
    """Orthonormal rows or columns, whichever are fewer, and no biases (Saxe et al. 2014)."""
    for layer in layers:
        weights = layer[:, :-1]
        tall = weights if weights.shape[1] >= weights.shape[2] else weights.mT
        q, r = np.linalg.qr(tall)
        tall[:] = q * np.sign(np.linalg.diagonal(r))[:, None]  # or the signs would not be random
        layer[:, -1] = 0
    for layer in layers[:-1]:
        layer *= scale


def uniform(layers: list[Floats], scale: float) -> None:
    """Every weight and bias within ±1/√inputs, as in PyTorch."""
    for layer in layers:
        layer /= np.sqrt(layer.shape[1] - 1)
    for layer in layers[:-1]:
        layer *= scale


INITIALIZERS = {"he": he, "orthogonal": orthogonal, "uniform": uniform}
