"""A run has the same bits whatever it is batched with, and wherever it is interrupted."""

import io
from dataclasses import replace

import numpy as np
import pytest
from learning_kit import configure
from registry import SPECS

from rlexp.approximators import sparse
from rlexp.engine.batch import Batch, Lane
from rlexp.engine.evaluation import evaluate
from rlexp.registry import build

WATCHED = {"snapshots": ["11 steps", "2 episodes"], "visits": True, "record_every": 3}
LAZY = {name: spec for name, spec in SPECS.items() if name.endswith("-lazy")}
LAZY["few tiles are visited"] = {
    "env": "puddle_world",
    "agent": {"name": "sarsa", "alpha": 0.02, "gamma": 0.9, "lambda": 0.01},
    "max_episode_steps": 30,
}


def bits(run):
    """As text, which tells any two floats apart and makes NaN equal to itself."""
    arrays = run.columns | run.arrays
    tally = run.diverged, run.steps, run.episodes, run.truncated
    return tally, {name: repr(array.tolist()) for name, array in arrays.items()}


def crowd(config):
    """Seven lanes: three of this configuration, and others that differ in all that they may."""
    declared = build.agent_class(config).parameters()
    fixed = {"name", "gamma"} if build.problem(config).prediction else {"name"}
    halved = {
        key: value / 2
        for key, value in config.agent.items()
        if key not in fixed and declared[key].per_lane and value
    }
    other = replace(config, agent=config.agent | halved, seed=1)
    if config.optimizer:
        numbers = {k: v / 2 for k, v in config.optimizer.items() if isinstance(v, float)}
        other = replace(other, optimizer=config.optimizer | numbers)
    wild = replace(config, agent=config.agent | {"alpha": 1e200}) if "alpha" in halved else other
    assert build.structure(config) == build.structure(other) == build.structure(wild)
    configs = other, wild, config, other, config, wild, config
    return [Lane(each, run) for run, each in enumerate(configs)]


def interrupted(lanes, ticks):
    """Every run by its number, retiring lanes at once, and through a file every few ticks."""
    batch, runs = Batch(lanes), {}
    while True:
        recorder = batch.loop.recorder
        for _ in range(2):
            with np.errstate(all="ignore"):
                batch.loop.advance(min(ticks, recorder.next_check - batch.loop.clock.tick))
            runs |= {batch.lanes[run.lane].run: run for run in recorder.finished}
            recorder.finished = []
            if recorder.all_done:
                return runs
            batch.retire()
        left, saved = batch.save()
        np.savez(file := io.BytesIO(), **saved)
        file.seek(0)
        batch, ticks = Batch(left, dict(np.load(file))), 4 * ticks


def check(config, ticks=5):
    lanes = crowd(config)
    together, resumed = Batch(lanes).run(), interrupted(lanes, ticks)
    (alone,) = Batch(lanes[-1:]).run()
    assert not alone.diverged
    assert bits(alone) == bits(together[-1])
    for lane, run in zip(lanes, together, strict=True):
        assert bits(resumed[lane.run]) == bits(run)
    return together


@pytest.mark.parametrize("name", SPECS)
def test_alone_together_and_interrupted(name):
    budget = {"steps": 30} if list(SPECS).index(name) % 2 else {"episodes": 5}
    check(configure(**SPECS[name], **WATCHED, **budget))


@pytest.mark.parametrize("name", LAZY)
def test_folding_only_the_marked_weights_of_a_trace_changes_no_bit(name, monkeypatch):
    config = configure(**LAZY[name], steps=80)
    whole = Batch(crowd(config)).run()
    monkeypatch.setattr(sparse, "MARKED_FROM", 0)
    assert list(map(bits, check(config))) == list(map(bits, whole))


@pytest.mark.parametrize(
    "agent", [{"name": "sarsa", "lambda": 0.9}, {"name": "mc_control"}, {"name": "td", "n": 4}]
)
def test_long_runs_beside_diverging_ones(agent):
    agent = agent | {"alpha": 0.01, "gamma": 0.5}
    config = configure(env="puddle_world", agent=agent, max_episode_steps=210, episodes=3)
    diverged = [run.diverged for run in check(config, ticks=37)]
    assert diverged == [False, True, False, False, False, True, False]


@pytest.mark.parametrize("name", ["tiles-0", "mlp-0", "fourier-0", "env-access_control"])
def test_greedy_evaluation(name):
    lanes = crowd(configure(**SPECS[name], steps=40, snapshots=[10], evaluate=3))
    together, alone = Batch(lanes).run(), Batch(lanes[-1:]).run()
    list(evaluate(lanes, together))
    list(evaluate(lanes[-1:], alone))
    greedy = [array for key, array in alone[0].arrays.items() if key.startswith("greedy")]
    assert greedy and np.isfinite(greedy).all()
    assert bits(alone[0]) == bits(together[-1])


def test_lanes_that_step_gymnasium():
    agent = {"name": "sarsa", "alpha": 0.1, "n": 2}
    lanes = crowd(configure(env="FrozenLake-v1", agent=agent | {"init": 1}, episodes=8))
    assert bits(Batch(lanes[-1:]).run()[0]) == bits(Batch(lanes).run()[-1])


def test_watching_a_run_does_not_change_it():
    (plain,), (watched,) = (
        Batch([Lane(configure(**SPECS["tiles-0"], steps=50, **more), 0)]).run()
        for more in ({}, WATCHED)
    )
    np.testing.assert_equal(watched.columns, plain.columns)
    np.testing.assert_equal(watched.arrays["weights"], plain.arrays["weights"])
    shorter = Batch([Lane(configure(**SPECS["tiles-0"], steps=11), 0)]).run()[0]
    np.testing.assert_equal(watched.arrays["snapshots"][0], shorter.arrays["weights"])


@pytest.mark.parametrize("expected", [False, True])
def test_visits_count_each_step_from_its_state(expected):
    agent = {"name": "td", "alpha": 0.1, "gamma": 0.9, "policy": "left", "expected": expected}
    (run,) = Batch([Lane(configure(env="two_loops", agent=agent, steps=12, visits=True), 0)]).run()
    assert run.arrays["visits"].tolist() == [3, 3, 2, 2, 2, 0, 0, 0, 0]
    assert run.arrays["first_visit"].tolist() == [1, 2, 3, 4, 5, 0, 0, 0, 0]


@pytest.mark.parametrize("name", [name for name in SPECS if name.endswith("-0") or "env" in name])
def test_in_a_wide_batch(name):
    """Vector units take wide arrays in blocks, and their remainders in another way."""
    config = configure(**SPECS[name], steps=20)
    lanes = [Lane(config, run) for run in range(131)]
    wide, narrow = Batch(lanes).run()[::65], Batch(lanes[::65]).run()
    assert list(map(bits, wide)) == list(map(bits, narrow))
