import math

import pytest

import rlexp
from rlexp.results.disk_usage import disk_bytes
from rlexp.spec.load import load_spec


@pytest.mark.parametrize(
    "spec",
    [
        {"env": "random_walk", "agent": {"name": "td", "alpha": 0.1}, "episodes": 2},
        {"env": "baird", "agent": {"name": "tdc", "alpha": 0.001}, "steps": 500},
        {"env": "mountain_car", "agent": {"name": "sarsa", "alpha": 0.1}, "episodes": 2}
        | {"max_episode_steps": 20, "snapshots": [1]},
        {"env": "puddle_world", "agent": "fqi", "data": {"steps": 600}, "iterations": 1}
        | {"features": "neighbors", "max_episode_steps": 5},
    ],
)
def test_the_estimate_is_within_a_third_of_the_blocks_taken(tmp_path, spec):
    (entry,) = load_spec(spec | {"runs": 10}).entries
    rlexp.run(spec | {"runs": 10}, out=tmp_path, workers=1)
    sizes = [file.stat().st_size for file in (tmp_path / entry.config.name).iterdir()]
    taken = sum(4096 * math.ceil(size / 4096) for size in sizes)
    assert disk_bytes(entry, 10) == pytest.approx(taken, rel=1 / 3)
