"""A fully connected network for each lane, with its own backpropagation.

A lane's weights are its layers one after another. Each is a matrix [inputs + 1, units], whose last
row holds the biases.
"""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.approximators.base import Approximator, Forward
from rlexp.approximators.dense import DenseForward
from rlexp.approximators.directions import DenseGradient, Direction, MinibatchGradient
from rlexp.approximators.initializers import INITIALIZERS
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.products import matmul
from rlexp.core.randomness import keys_for, uniform

if TYPE_CHECKING:
    from rlexp.features.network import MLP

RIDGE = 1e-9  # picks the smallest output weights where several fit the first estimate
zeros = lru_cache(maxsize=32)(np.zeros)  # `maximum` is several times slower against one number


def split(mlp: "MLP", outputs: int, vectors: Floats) -> list[Floats]:
    """Views [L, inputs + 1, units] of each layer in vectors [L, D]."""
    layers, start = [], 0
    for inputs, units in mlp.shapes(outputs):
        stop = start + (inputs + 1) * units
        layers.append(vectors[:, start:stop].reshape(len(vectors), inputs + 1, units))
        start = stop
    return layers


def activate(mlp: "MLP", signal: Floats) -> None:
    if mlp.activation == "relu":
        np.maximum(signal, zeros(signal.shape, signal.dtype), out=signal)
    else:
        np.tanh(signal, out=signal)


def slope(mlp: "MLP", activated: Floats) -> Array:
    if mlp.activation == "relu":
        return activated > zeros((), activated.dtype)
    return 1 - activated * activated


def signals_of(mlp: "MLP", layers: list[Floats], x: Floats) -> list[Floats]:
    """The input of every layer and, last, the values, each as [L, states, units]."""
    signals = [x]
    for layer in layers:
        signal = matmul(signals[-1], layer[:, :-1])
        signal += layer[:, -1:]
        if layer is not layers[-1]:
            activate(mlp, signal)
        signals.append(signal)
    return signals


class Network(Approximator):
    features: "MLP"

    @cached_property
    def layers(self) -> list[Floats]:
        return split(self.features, self.outputs, self.w)

    def of(self, x: Floats) -> Floats:
        return signals_of(self.features, self.layers, x[:, None])[-1][:, 0].T.astype(float, "C")

    def at(self, x: Floats, action: Ints) -> tuple[Floats, DenseGradient]:
        output = action if self.outputs > 1 else np.zeros_like(action)
        *inputs, values = signals_of(self.features, self.layers, x[:, None])
        gradient = self._backward(inputs, np.eye(self.outputs, dtype=x.dtype)[output, None])
        return values[self.lane, 0, output].astype(float), gradient

    def gradient(self, x: Floats, amounts: Floats) -> Direction:
        inputs = signals_of(self.features, self.layers, x[:, None])[:-1]
        return self._backward(inputs, amounts.T.astype(x.dtype, "C")[:, None])

    def _backward(self, inputs: list[Floats], back: Floats) -> DenseGradient:
        """From each layer's input, and the slope [L, 1, A] in each output."""
        gradient = np.empty_like(self.w)
        by_layer = split(self.features, self.outputs, gradient)
        for depth in reversed(range(len(inputs))):
            np.multiply(inputs[depth].mT, back, out=by_layer[depth][:, :-1])
            by_layer[depth][:, -1:] = back
            if depth:
                back = back @ self.layers[depth][:, :-1].mT
                back *= slope(self.features, inputs[depth])
        return DenseGradient(gradient)

    def inputs(self, observation: Array, x: Array | None = None) -> Array:
        if self.features.space.grid:  # one-hot vectors would fill a buffer
            return observation
        return _with_ones((self.features.of(observation) if x is None else x).T)

    def forward(self, inputs: Array, w: Floats | None = None) -> Forward:
        if self.features.space.grid:
            x = self.features_of(inputs).reshape(len(inputs), -1, self.features.size)
            inputs = _with_ones(x.mT)
        layers = self.layers if w is None else split(self.features, self.outputs, w)
        return NetworkForward(self, layers, inputs)

    def last_layer_zeros(self) -> Floats:
        return np.zeros((len(self.w), self.layers[-1][0, :-1].size), self.w.dtype)

    @classmethod
    def tabulate(cls, features: Any, outputs: int, weights: Floats, x: Floats) -> Floats:
        # One run at a time: the hidden units of every run and state might not fit in memory.
        runs = (split(features, outputs, run[None]) for run in weights)
        return np.array([signals_of(features, run, x[None])[-1][0].T for run in runs], float)

    @classmethod
    def first_weights(cls, features: Any, outputs: int, value: Floats, keys: Array) -> Floats:
        """Random layers. For a value other than 0, the output layer is fitted to it."""
        counter = np.arange(features.weight_count(outputs))
        weights = 2 * uniform(keys_for(keys, "network")[:, None], counter) - 1
        layers = split(features, outputs, weights)
        INITIALIZERS[features.initializer](layers, features.init_scale)
        for lane in value.nonzero()[0]:
            x = features.of(features.spread())[None]
            units = signals_of(features, split(features, outputs, weights[lane, None]), x)[-2][0]
            units = np.column_stack([units, np.ones(len(units))])
            gram = units.T @ units / len(units) + RIDGE * np.eye(units.shape[1])
            layers[-1][lane] = value[lane] * np.linalg.solve(gram, units.mean(0))[:, None]
        return weights


class NetworkForward(Forward):
    """Signals are [L, units + 1, B] with a last row of ones, so a layer is one product."""

    def __init__(self, network: Network, layers: list[Floats], inputs: Floats) -> None:
        self.network, self.layers, self.signals = network, layers, [inputs]
        lanes, _, samples = inputs.shape
        for layer in layers[:-1]:
            signal = np.empty((lanes, layer.shape[2] + 1, samples), layer.dtype)
            np.matmul(layer.mT, self.signals[-1], out=signal[:, :-1])
            activate(network.features, signal)
            signal[:, -1] = 1
            self.signals.append(signal)
        self.values = layers[-1].mT @ self.signals[-1]

    def backward(self, errors: Floats) -> Direction:
        mlp, gradient, back = self.network.features, np.empty_like(self.network.w), errors
        by_layer = split(mlp, self.network.outputs, gradient)
        for depth in reversed(range(len(by_layer))):
            np.matmul(self.signals[depth], back.mT, out=by_layer[depth])
            if depth:
                back = self.layers[depth][:, :-1] @ back
                back *= slope(mlp, self.signals[depth])[:, :-1]
        return MinibatchGradient(gradient)

    def last_layer(self, weights: Floats) -> Forward:
        return DenseForward(self.signals[-1][:, :-1].mT, weights)


def _with_ones(x: Floats) -> Floats:
    """With a last row of ones, for the biases."""
    padded = np.empty((*x.shape[:-2], x.shape[-2] + 1, x.shape[-1]), x.dtype)
    padded[..., :-1, :], padded[..., -1, :] = x, 1
    return padded
