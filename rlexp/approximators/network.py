"""A small network for each lane, with its own backpropagation.

A lane's weights are its layers one after another: each a matrix [inputs, units], then the biases.
"""

from functools import cached_property

import numpy as np

from rlexp.approximators.base import Values
from rlexp.approximators.dense import DenseGradient
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.randomness import keys_for, uniform
from rlexp.features.base import Features
from rlexp.features.network import Network

Layer = tuple[Floats, Floats]  # matrices [L, inputs, units] and biases [L, 1, units]
RIDGE = 1e-9  # picks the smallest output weights where several fit the constant


def split(network: Network, outputs: int, vectors: Floats) -> list[Layer]:
    """Views of each layer in vectors [L, D]."""
    layers, start = [], 0
    for inputs, units in network.shapes(outputs):
        stop = start + (inputs + 1) * units
        block = vectors[:, start:stop].reshape(len(vectors), inputs + 1, units)
        layers.append((block[:, :-1], block[:, -1:]))
        start = stop
    return layers


def forward(network: Network, layers: list[Layer], x: Floats) -> list[Floats]:
    """The input of every layer and, last, the values, each as [L, states, units]."""
    signals = [x]
    for layer in layers:
        matrix, bias = layer
        signal = signals[-1] @ matrix
        signal += bias
        if layer is not layers[-1]:
            signal = np.maximum(signal, 0.0) if network.activation == "relu" else np.tanh(signal)
        signals.append(signal)
    return signals


class NetworkValues(Values):
    features: Network

    @cached_property
    def layers(self) -> list[Layer]:
        return split(self.features, self.outputs, self.w)

    def of(self, x: Floats) -> Floats:
        return forward(self.features, self.layers, x[:, None])[-1][:, 0].T.copy()

    def at(self, x: Floats, action: Ints) -> tuple[Floats, DenseGradient]:
        output = action if self.outputs > 1 else np.zeros_like(action)
        *inputs, values = forward(self.features, self.layers, x[:, None])
        gradient = np.empty(self.w.shape)
        slopes = split(self.features, self.outputs, gradient)
        back = np.eye(self.outputs)[output, None]  # the value's slope in each unit's input
        for depth in reversed(range(len(inputs))):
            signal, (by_matrix, by_bias) = inputs[depth], slopes[depth]
            np.multiply(signal.swapaxes(1, 2), back, out=by_matrix)
            by_bias[:] = back
            if depth:
                back = back @ self.layers[depth][0].swapaxes(1, 2)
                back *= signal > 0 if self.features.activation == "relu" else 1 - signal * signal
        return values[self.lane, 0, output], DenseGradient(gradient)

    @classmethod
    def tabulate(cls, features: Features, outputs: int, weights: Floats, x: Floats) -> Floats:
        assert isinstance(features, Network)
        # One run at a time: the hidden units of every run and state might not fit in memory.
        runs = (split(features, outputs, run[None]) for run in weights)
        return np.array([forward(features, layers, x[None])[-1][0].T for layers in runs])

    @classmethod
    def constant(cls, features: Features, outputs: int, value: Floats, keys: Array) -> Floats:
        """Random hidden layers (He's uniform rule), and an output layer fitted to the constant."""
        assert isinstance(features, Network)
        counter = np.arange(features.weight_count(outputs))
        weights = 2 * uniform(keys_for(keys, "network")[:, None], counter) - 1
        *hidden, (matrix, bias) = split(features, outputs, weights)
        for hidden_matrix, hidden_bias in hidden:
            one_hot = features.space.grid and hidden_matrix is hidden[0][0]
            scale = np.sqrt(6 / (1 if one_hot else hidden_matrix.shape[1]))
            hidden_matrix *= scale
            hidden_bias *= scale / 2
        matrix[:] = bias[:] = 0
        x = features.of(features.spread())[None]
        for lane in value.nonzero()[0]:
            units = forward(features, split(features, outputs, weights[lane, None]), x)[-2][0]
            units = np.column_stack([units, np.ones(len(units))])
            gram = units.T @ units / len(units) + RIDGE * np.eye(units.shape[1])
            fit = value[lane] * np.linalg.solve(gram, units.mean(0))
            matrix[lane], bias[lane] = fit[:-1, None], fit[-1]
        return weights
