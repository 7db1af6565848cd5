"""The generator against SplitMix64's published outputs, and its streams against each other."""

import numpy as np
import pytest
from scipy import stats

from rlexp.core.clock import Clock
from rlexp.core.randomness import SPAN, StepStream, keys_for, run_keys, sample, uniform

# The first outputs of Vigna's splitmix64.c, by seed.
PUBLISHED = {
    0: [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F],
    1234567: [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ],
}
COUNT, LEVEL = 20_000, 0.001
COUNTS = np.arange(COUNT)


def numbers(seed=0, run=0, purpose="action", step=0):
    return uniform(keys_for(run_keys(seed, run), purpose), step)


@pytest.mark.parametrize("seed", PUBLISHED)
def test_a_stream_is_splitmix64_from_its_key(seed):
    outputs = PUBLISHED[seed]
    found = uniform(np.array([seed], np.uint64), np.arange(1, len(outputs) + 1))
    assert found.tolist() == [(output >> 11) / 2**53 for output in outputs]


@pytest.mark.parametrize("along", ["seed", "run", "step"])
@pytest.mark.parametrize("neighbour", ["seed", "run", "purpose", "step"])
def test_neighbouring_addresses_are_uniform_and_independent(along, neighbour):
    address = {"seed": 0, "run": 0, "step": 0} | {along: 2 * COUNTS}
    moved = "start" if neighbour == "purpose" else address[neighbour] + 1
    pairs = numbers(**address), numbers(**address | {neighbour: moved})
    cells = np.histogram2d(*pairs, bins=16, range=[[0, 1]] * 2)[0]
    assert stats.chisquare(cells.ravel()).pvalue > LEVEL


def test_no_two_runs_share_any_numbers():
    seeds, runs = np.indices((40, 40)).reshape(2, -1)
    drawn = numbers(seeds, runs, step=np.arange(100)[:, None])
    assert len(np.unique(drawn)) == drawn.size


def test_blocks_give_each_lane_the_numbers_of_its_own_step():
    clock = Clock(run_keys(5, np.arange(3)))
    stream = StepStream(clock, "action", width=2)
    for tick in range(2 * SPAN + 5):
        counters = 2 * clock.steps + [[0], [1]]
        assert np.array_equal(stream.draw(), numbers(5, np.arange(3), step=counters))
        clock.tick += 1
        clock.steps += [1, tick % 2, 0]


def test_sampling_follows_the_weights():
    weights = np.array([1, 0, 2, 5, 0])
    counts = np.bincount(sample(np.tile(weights[:, None], COUNT), numbers(step=COUNTS)), None, 5)
    assert not counts[weights == 0].any()
    assert stats.chisquare(counts[weights > 0], COUNT * weights[weights > 0] / 8).pvalue > LEVEL
