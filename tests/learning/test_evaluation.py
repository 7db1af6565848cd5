"""An evaluation gives the same numbers however it is hurried or interrupted."""

import io

import numpy as np
import pytest
from learning_kit import configure

from rlexp.engine import playing
from rlexp.engine.evaluation import EvaluatedBatch
from rlexp.engine.runs import Lane


def lanes_of(env, **more):
    spec = {"env": env, "agent": {"name": "sarsa", "alpha": 0.1}, "snapshots": [1]}
    config = configure(**spec | {"episodes": 6, "max_episode_steps": 25, "evaluate": 12} | more)
    return [Lane(config, run) for run in range(3)]


def finished(batch):
    runs = (run for runs in batch.blocks() for run in runs)
    return {batch.lanes[run.lane].run: (run.columns, run.arrays, run.steps) for run in runs}


@pytest.mark.parametrize(
    ("env", "all_accepted"), [("mountain_car", True), ("cart_pole", False), ("puddle_world", True)]
)
def test_episodes_side_by_side_are_those_of_one_after_another(monkeypatch, env, all_accepted):
    """On CartPole, ties broken at random change some episodes' lengths, so guesses fail."""
    in_turn = finished(EvaluatedBatch(lanes_of(env)))
    side_by_side, found = playing.Player._side_by_side, []

    def watched(player, slow):
        yield from side_by_side(player, slow)
        found.extend(player.rows[at] for at in slow)

    monkeypatch.setattr(playing, "PATIENCE", 0)
    monkeypatch.setattr(playing.Player, "_side_by_side", watched)
    np.testing.assert_equal(finished(EvaluatedBatch(lanes_of(env))), in_turn)
    assert any(found) and all(found) == all_accepted


def test_runs_that_await_their_evaluation_are_saved():
    batch = EvaluatedBatch(lanes_of("cart_pole"))
    next(runs for runs in batch.blocks() if batch.learning is None)
    lanes, saved = batch.save()
    np.savez(file := io.BytesIO(), **saved)
    file.seek(0)
    resumed = EvaluatedBatch(lanes, dict(np.load(file)))
    assert resumed.learning is None and len(resumed.held) == 3
    np.testing.assert_equal(finished(resumed), finished(EvaluatedBatch(lanes_of("cart_pole"))))
