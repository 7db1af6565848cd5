"""Reaching stored configurations with `--all` and `--where`, in a folder that has been lived in."""

import shutil

import pandas as pd
import pytest

import rlexp
from rlexp.cli.selection import selected

SPEC = {
    "env": "mountain_car",
    "features": {"name": "tiles", "tiles_per_dim": [[2, 3], [3, 3]]},
    "agent": {
        "name": ["sarsa", "q_learning"],
        "alpha": {"from": 0.01, "to": 0.1, "num": 3, "scale": "log"},
    },
    "runs": 2,
    "episodes": 1,
    "max_episode_steps": 5,
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return rlexp.run(SPEC, out=tmp_path_factory.mktemp("selection"), workers=1).path


@pytest.mark.parametrize(
    ("where", "count"),
    [
        (["agent=QLearning"], 6),
        (["agent=sarsa", "agent=q_learning"], 12),
        (["alpha=0.08/tilings, 1e-1"], 8),
        (["agent.alpha=0.03162"], 4),  # as the tables show it
        (["tiles_per_dim=[2,3]"], 6),
        (["features.tiles_per_dim=[2, 3],[3,3]", "agent.name=sarsa"], 6),
    ],
)
def test_spellings_of_where(out, where, count):
    assert [len(stored.records) for stored in selected(out, False, where)] == [count]


def test_the_summary_is_the_same_in_python_and_on_disk(out):
    on_disk = pd.read_csv(out / "summary.csv")
    pd.testing.assert_frame_equal(rlexp.load(out).summary, on_disk, rtol=1e-14)


def test_all_in_a_moved_folder_with_other_peoples_files(out, tmp_path):
    moved = shutil.copytree(out, tmp_path / "moved")
    for name, text in {"notes": "not JSON", "tool": '{"settings": 1}'}.items():
        (moved / name).mkdir()
        (moved / name / "config.json").write_text(text)
    rlexp.sweep(SPEC | {"episodes": 2, "metric": "return"}, confirm=1, out=moved, workers=1)
    summary = rlexp.load(moved, all=True).summary
    assert summary.groupby(["episodes", "metric"]).size().to_dict() == {
        (1, "steps"): 12,
        (2, "return"): 12 + 4,
    }
