"""How runs are shared among batches, and the memory estimates that size them."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest

from rlexp.engine.footprint import run_bytes
from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch
from rlexp.experiment.planning import BATCH_BYTES, MOST_LANES, SHORT_LANES, plan
from rlexp.registry import build
from rlexp.spec.load import load_spec

SARSA = {"name": "sarsa", "alpha": 0.01}
CAR = {"env": "mountain_car", "agent": SARSA, "steps": 60, "max_episode_steps": 20}
LARGE = {"name": "tiles", "tiles": 32}
WALK = {"env": {"name": "random_walk", "states": 60}, "steps": 60, "record_every": 60}


def configs(spec):
    return [entry.config for entry in load_spec(spec).entries]


def lanes_of(spec, runs):
    return [Lane(config, run) for config in configs(spec) for run in range(runs)]


@pytest.mark.parametrize("seed", range(10))
def test_every_run_is_in_one_batch_of_its_own_kind_and_of_bounded_size(seed):
    rng = np.random.default_rng(seed)
    agent = SARSA | {"alpha": [0.01, 0.02], "lambda": [0, 0.5]}
    every = configs(CAR | {"agent": agent, "features": {"name": "tiles", "tiles": [4, 64]}})
    lanes = [Lane(c, run) for c in every for run in range(int(rng.choice([0, 1, 7, 700])))]
    remote = bool(seed % 2)
    jobs = plan(lanes, int(rng.integers(1, 9)), remote)
    assert Counter(lane for job in jobs for lane in job.lanes) == Counter(lanes)
    for job in jobs:
        own = {lane.config for lane in job.lanes}
        assert len({build.structure(config) for config in own}) == 1
        assert len(job.lanes) <= (SHORT_LANES if remote else MOST_LANES)
        assert len(job.lanes) * max(map(run_bytes, own)) <= BATCH_BYTES


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_workers_get_one_batch_each_with_an_even_share_of_every_step_size(workers):
    jobs = plan(lanes_of(CAR | {"agent": SARSA | {"alpha": [0.01, 0.02, 0.04]}}, 120), workers)
    shares = [[*Counter(lane.config for lane in job.lanes).values()] for job in jobs]
    assert shares == [[120 // workers] * 3] * workers


def test_a_few_runs_with_replay_on_tiles_use_both_workers():
    agent = {"name": "q_learning", "alpha": 0.1, "buffer": 100}
    assert len(plan(lanes_of(CAR | {"agent": agent}, 30), workers=2)) == 2


def test_a_few_cheap_runs_are_not_split_up():
    assert len(plan(lanes_of(CAR, 6), workers=8)) == 1


@pytest.mark.parametrize(("runs", "sizes"), [(4, [48, 4, 4]), (40, [240, 240, 40, 40])])
def test_a_kind_of_run_is_divided_only_if_the_busiest_worker_gains(runs, sizes):
    many = lanes_of(CAR | {"agent": SARSA | {"lambda": 0.5}}, 12 * runs)
    few = lanes_of(CAR | {"agent": SARSA | {"epsilon": [0, 0.1]}}, runs)
    assert [len(job.lanes) for job in plan([*few, *many], workers=2)] == sizes


def test_thirty_runs_of_a_large_dqn_are_one_batch_for_each_worker():
    dqn = {"name": "dqn", "alpha": 0.001, "batch_size": 128, "update_every": 10}
    lanes = lanes_of(CAR | {"agent": dqn, "features": {"layers": [120, 84]}}, 30)
    assert [len(job.lanes) for job in plan(lanes, workers=2)] == [15, 15]


def test_no_batch_is_half_padding_when_there_are_runs_to_fill_it():
    lanes = lanes_of(CAR | {"features": {"name": "mlp", "layers": [256, 256]}}, 8)
    assert [len(job.lanes) for job in plan(lanes, workers=2)] == [2] * 4


def peak_bytes(config, runs):
    tracemalloc.start()
    try:
        batch = start_batch([Lane(config, run) for run in range(runs)])
        for _ in batch.blocks():  # finished runs are written and dropped as they come
            pass
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "spec",
    [
        CAR | {"features": LARGE},
        CAR | {"features": LARGE, "agent": SARSA | {"lambda": 0.9}, "snapshots": [10, 20, 30]},
        CAR | {"features": LARGE, "optimizer": "adam"},
        CAR | {"agent": {"name": "dqn", "alpha": 0.001, "warmup": 50}},
        WALK | {"agent": {"name": "lstd"}},
        WALK | {"features": LARGE | {"hash_size": 20_000}, "agent": SARSA | {"name": "htd"}},
        WALK
        | {"features": {"name": "random_binary", "size": 150}, "agent": SARSA | {"name": "td"}},
    ],
    ids=["tiles", "traces", "adam", "dqn", "lstd", "htd", "random_binary"],
)
def test_the_estimate_is_near_what_one_more_run_takes(spec):
    (config,) = configs(spec)
    peak_bytes(config, 2)  # imports and caches
    measured = (peak_bytes(config, 12) - peak_bytes(config, 4)) / 8
    assert 1 / 2 < measured / run_bytes(config) < 1.5
