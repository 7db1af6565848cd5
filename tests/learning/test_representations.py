"""Features against their formulas, gradients against finite differences, and first values."""

from itertools import product

import numpy as np
import pytest
from learning_kit import configure, random_numbers
from registry import feature_specs

from rlexp.approximators.initializers import INITIALIZERS
from rlexp.approximators.network import Network, split
from rlexp.core.randomness import run_keys
from rlexp.core.spaces import Space
from rlexp.engine.batch import Batch, Lane
from rlexp.features.bases import Fourier, Polynomial, RadialBasis
from rlexp.features.groups import Aggregation
from rlexp.features.network import MLP
from rlexp.features.tiles import Tiles
from rlexp.registry import build


def box(dimensions):
    """A space, points [N, 200] in it, and the same points scaled to [0, 1]."""
    space = Space.box({f"x{i}": (-1 - i, 2 + 3 * i) for i in range(dimensions)})
    low, high = space.bounds.T[..., None]
    u = np.random.default_rng(0).random((dimensions, 200))
    return space, low + (high - low) * u, u


@pytest.mark.parametrize(
    ("tilings", "sides"), [(8, [8, 8]), (3, [4, 7]), (5, [3]), (16, [6, 5, 4, 3]), (1, [2, 2])]
)
def test_indices_and_tiles_correspond_one_to_one(tilings, sides):
    space, points, u = box(len(sides))
    features = Tiles(space, tilings=tilings, tiles_per_dim=sides)
    indices, pairs = features.of(points), set()
    for t, lane in np.ndindex(indices.shape):
        q = [int(u[i, lane] * side * tilings) for i, side in enumerate(sides)]
        tile = [(q[i] + t * (2 * i + 1) % tilings) // tilings for i in range(len(sides))]
        pairs.add((indices[t, lane], (t, *tile)))
    used, tiles = map(set, zip(*pairs, strict=True))
    assert len(pairs) == len(used) == len(tiles)
    assert used <= set(range(features.size))


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
def test_bases_follow_their_formulas(dimensions):
    space, points, u = box(dimensions)
    c, s = np.array(list(product(range(4), repeat=dimensions))), u.T[:, None]
    squared_distance = ((s - c / 3) ** 2).sum(2)
    for features, expected in [
        (Fourier(space, order=3), np.cos(np.pi * u.T @ c.T)),
        (Polynomial(space, order=3), (s**c).prod(2)),
        (RadialBasis(space, centers=4, width=0.2), np.exp(-squared_distance / (2 * 0.2**2))),
        (RadialBasis(space, centers=4), np.exp(-squared_distance * 9 / 2)),
    ]:
        np.testing.assert_allclose(features.of(points), expected, atol=1e-12)


def test_aggregation_makes_equal_groups():
    line = Aggregation(Space.discrete({"state": 1000}), groups=10)
    assert line.of(np.arange(1000)[None])[0].tolist() == [s // 100 for s in range(1000)]
    space, points, u = box(2)
    assert (Aggregation(space, groups=4).of(points)[0] == [4, 1] @ np.floor(4 * u)).all()


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize(("layers", "outputs"), [([5], 3), ([4, 3, 5], 2), ([4], 1)])
def test_network_gradients_match_finite_differences(layers, outputs, activation):
    space, points, _ = box(2)
    network, lanes = MLP(space, layers=layers, activation=activation), np.arange(6)
    w, x = random_numbers(0, 6, network.weight_count(outputs)), network.of(points[:, :6])
    action = lanes % max(outputs, 2)  # state values must ignore the action

    def value(weights):
        table = Network.tabulate(network, outputs, weights, x)
        return table[lanes, action % outputs, lanes]

    slopes = [(value(w + nudge) - value(w - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(w.shape[1])]
    at, gradient = Network(network, outputs, w).at(x, action)
    np.testing.assert_allclose(at, value(w))
    np.testing.assert_allclose(gradient.entries, np.transpose(slopes), atol=1e-8)


def first_layers(runs, **settings):
    network = MLP(box(3)[0], layers=[40, 20], **settings)
    weights = Network.first_weights(network, 2, np.zeros(len(runs)), run_keys(0, runs))
    return split(network, 2, weights)


@pytest.mark.parametrize("initializer", INITIALIZERS)
def test_each_run_has_its_own_network_in_any_batch(initializer):
    together, alone = (first_layers(runs, initializer=initializer) for runs in ([0, 1, 2], [1]))
    assert abs(together[0][0] - together[0][1]).max() > 0.1
    for of_three, of_one in zip(together, alone, strict=True):
        np.testing.assert_array_equal(of_three[1], of_one[0])


def test_orthogonal_first_weights():
    layers = first_layers(range(200), initializer="orthogonal", init_scale=2)
    for layer, scale in zip(layers, (2, 2, 1), strict=True):
        np.testing.assert_allclose(np.linalg.svdvals(layer[:, :-1]), scale)
        assert not layer[:, -1].any()
        assert 0.35 < (layer[:, 0, 0] > 0).mean() < 0.65


def test_uniform_first_weights_are_pytorchs():
    layers = first_layers(range(200), initializer="uniform")
    for layer, inputs in zip(layers, (3, 40, 20), strict=True):
        for part in layer[:, :-1], layer[:, -1]:
            assert 0.95 < abs(part).max() * np.sqrt(inputs) <= 1


@pytest.mark.parametrize("spec", [pytest.param(spec, id=name) for name, spec in feature_specs()])
def test_optimistic_first_values(spec):
    config = configure(**spec | {"agent": spec["agent"] | {"init": 7}}, steps=1)
    values = Batch([Lane(config, 0)]).loop.agent.values
    agent = build.learned_agent(config, 0, {"weights": values.weights(np.array([0]))[0]})
    first = agent.predict(agent.problem.features.spread(300))
    # Three bumps a side can only come near a constant.
    np.testing.assert_allclose(first, 7, rtol=0.08 if config.features["name"] == "rbf" else 1e-3)
