"""A batch's memory is given back when it ends, however many batches a worker goes through."""

import gc
import weakref

import pytest
from learning_kit import configure
from registry import SPECS

import rlexp
from rlexp.agents.control import Sarsa
from rlexp.core.lanes import PerLane
from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch

FROM_DATA = {"env": "chain_walk", "data": {"steps": 20}, "iterations": 1}
ALL = [spec | {"steps": 5} for spec in SPECS.values()] + [
    FROM_DATA | {"agent": {"name": "fqi", "gamma": 0.9}, "features": "mlp"},
    FROM_DATA | {"agent": {"name": "sbeed", "gamma": 0.9, "alpha": 0.1}},
    FROM_DATA | {"agent": {"name": "lspi", "gamma": 0.9}},
]


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.set_debug(0)
    gc.garbage.clear()
    gc.enable()


def test_no_built_in_part_waits_for_the_garbage_collector(no_collector):
    lanes = [Lane(configure(**spec), 0) for spec in ALL]
    gc.collect()
    for lane in lanes:
        list(start_batch([lane]).blocks())
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect()
    assert {type(left).__name__ for left in gc.garbage if isinstance(left, PerLane)} == set()


def test_a_large_batch_is_freed_even_if_its_agent_refers_to_itself(
    no_collector, monkeypatch, tmp_path
):
    agents = weakref.WeakSet()

    def setup(agent):
        agent.callback = agent.act
        agents.add(agent)

    monkeypatch.setattr(Sarsa, "setup", setup)
    agent = {"name": "sarsa", "alpha": 0.1}
    spec = {"env": "acrobot", "agent": agent, "runs": 8, "episodes": 1, "max_episode_steps": 2}
    assert len(rlexp.run(spec, out=tmp_path, workers=1).summary) == 1
    assert not agents
