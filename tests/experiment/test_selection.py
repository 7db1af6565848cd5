"""Reaching stored configurations with `--all` and `--where`, in a folder that has been lived in."""

import shutil

import pandas as pd
import pytest

import rlexp
from rlexp.cli.selection import Selection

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
    assert [len(stored.records) for stored, _ in Selection([out], where=where)] == [count]


def test_the_summary_is_the_same_in_python_and_on_disk(out):
    on_disk = pd.read_csv(out / "summary.csv")
    pd.testing.assert_frame_equal(rlexp.load(out).summary, on_disk, rtol=1e-14)


def test_all_in_a_moved_folder_with_other_peoples_files(out, tmp_path):
    moved = shutil.copytree(out, tmp_path / "moved")
    for name, text in {"notes": "not JSON", "tool": '{"settings": 1}'}.items():
        (moved / name).mkdir()
        (moved / name / "config.json").write_text(text)
    later = SPEC | {"episodes": 2, "metric": "return", "max_episode_steps": 400}
    winners = len(rlexp.sweep(later, confirm=1, out=moved, workers=1).confirmed)
    assert winners
    summary = rlexp.load(moved, all=True).summary
    assert summary.groupby(["episodes", "metric"]).size().to_dict() == {
        (1, "steps"): 12,
        (2, "return"): 12 + winners,
    }


def test_a_filter_is_stated_in_the_report_and_the_figures(out, tmp_path):
    results = rlexp.load(shutil.copytree(out, tmp_path / "copy"), where={"agent.name": "sarsa"})
    for file in (rlexp.report(results), results.path / "tables/ranking-only-agent.name_sarsa.md"):
        assert "only agent.name=sarsa" in file.read_text("utf-8")
    assert "only agent.name=sarsa" in results.plot().get_suptitle()
    with pytest.raises(rlexp.InputError, match="must be a dict"):
        rlexp.load(out, where="agent.name=sarsa")


def test_looking_on_makes_no_new_method(tmp_path):
    spec = {"env": "cliff_walking", "agent": {"name": "sarsa", "alpha": [0.1, 0.5]}, "episodes": 2}
    for onlooker in ({}, {"visits": True}, {"snapshots": [1]}):
        rlexp.run(spec | {"runs": 2} | onlooker, out=tmp_path, workers=1)
    results = rlexp.load(tmp_path, all=True)
    assert (len(results.summary), len(rlexp.compare(results))) == (6, 2)  # one pair, two scores
    assert len(results.plot().legends[0].get_texts()) == 2


def test_an_experiment_does_not_hide_those_inside_it(out, tmp_path):
    shutil.copytree(out, shutil.copytree(out, tmp_path / "outer") / "inner")
    found = [stored.path.name for stored, _ in Selection([tmp_path / "outer"])]
    assert found == ["outer", "inner"]
