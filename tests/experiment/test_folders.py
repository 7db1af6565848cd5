"""Results cannot go stale, be mixed, or be lost; and nothing else in a folder is touched."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.experiment import work
from rlexp.experiment.runner import session
from rlexp.results.folder import Folder, default_folder
from rlexp.spec.load import load_spec

SPEC = {
    "env": "mountain_car",
    "agent": {"name": "sarsa", "alpha": ["0.2/8", "0.5/8"]},
    "runs": 3,
    "episodes": 4,
    "max_episode_steps": 60,
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(out, monkeypatch):
    """Runs a variation of the spec, and returns its results and how many runs it computed."""
    computed, encode = [], work.encode
    monkeypatch.setattr(work, "encode", lambda *given: computed.append(1) or encode(*given))

    def run(agent=(), **keys):
        computed.clear()
        spec = SPEC | keys | {"agent": SPEC["agent"] | dict(agent)}
        return rlexp.run(spec, out=out, workers=1), len(computed)

    return run


def run_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/run_*")}


def test_the_layout_and_the_columns(run, out):
    results, _ = run()
    summary = pd.read_csv(out / "summary.csv")
    estimates = [by + end for by in ("mean", "final") for end in ("", "_low", "_high")]
    assert [*summary] == [
        "config",
        "agent.alpha",
        "runs",
        "diverged",
        "truncated",
        "metric",
        *estimates,
    ]
    pd.testing.assert_frame_equal(summary, results.summary, check_dtype=False)
    files = {path.name for path in (out / summary.config[0]).iterdir()}
    assert files == {
        "config.json",
        *(f"run_000{i}.{end}" for i in range(3) for end in ("csv", "npz")),
    }
    assert [*results.curves] == [
        "config",
        "agent.alpha",
        "run",
        "episode",
        "steps",
        "return",
        "end",
    ]
    assert len(results.curves) == 2 * 3 * 4


def test_only_what_is_new_is_computed(run):
    assert run()[1] == 6
    assert run()[1] == 0
    assert run(runs=5)[1] == 4
    assert run({"alpha": [0.0625, 0.125]})[1] == 3
    fewer, computed = run(runs=2, metric="return")
    assert (computed, [*fewer.summary.runs], len(fewer.curves)) == (0, [2, 2], 16)


def test_one_session_may_ask_for_more_runs_and_then_for_fewer(run, out):
    run(runs=4)
    with session(out, workers=1) as running:
        for runs, computed in [(2, 0), (4, 0), (5, 2), (3, 2)]:
            stored = running.run(load_spec(SPEC | {"runs": runs}))
            assert running.computed == computed
            assert [[*stored.run_infos(r)] for r in stored.records] == [[*range(runs)]] * 2


@pytest.mark.parametrize(
    "change", [{"agent": {"gamma": 0.9}}, {"episodes": 5}, {"seed": 1}, {"max_episode_steps": 61}]
)
def test_a_changed_spec_reuses_nothing_and_destroys_nothing(run, out, change):
    old, _ = run()
    before = run_files(out)
    new, computed = run(**change)
    assert computed == 6
    assert run_files(out).items() > before.items()
    assert [*rlexp.load(out).summary.config] == [*new.summary.config]
    everything = rlexp.load(out, all=True)
    assert {*everything.summary.config} == {*old.summary.config, *new.summary.config}
    assert len(rlexp.load(out, all=True, where={"agent.alpha": "0.5/8"}).summary) == 2


def test_a_changed_data_file_is_a_new_configuration(tmp_path, out):
    spec = {"env": {"name": "mdp", "file": tmp_path / "task.npz"}, "episodes": 1, "runs": 1}
    for reward in (1, 2):
        np.savez(tmp_path / "task.npz", transitions=[[0, 0, -1, 1, reward]], start=[1])
        results = rlexp.run(spec | {"agent": {"name": "td", "alpha": 1}}, out=out, workers=1)
        (tmp_path / "task.npz").unlink()
        assert results.values(0) == reward


def test_a_run_has_the_same_bytes_alone_in_a_sweep_and_with_any_workers(tmp_path):
    alone = SPEC | {"agent": {"name": "sarsa", "alpha": "0.5/8"}, "runs": 1}
    rlexp.run(alone, out=tmp_path / "alone", workers=1)
    for workers in (1, 3):
        rlexp.run(SPEC | {"runs": 70}, out=tmp_path / str(workers), workers=workers)
    assert run_files(tmp_path / "1") == run_files(tmp_path / "3")
    assert run_files(tmp_path / "1").items() > run_files(tmp_path / "alone").items()


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("csv", lambda content: content[:-9]),
        ("csv", lambda content: content[: content.rindex(b"\n", 0, -1) + 1]),
        ("csv", lambda content: content.replace(b"60", b"50", 1)),
        ("npz", lambda content: content[:100]),
    ],
    ids=["mid-row", "between rows", "edited", "weights"],
)
def test_a_damaged_run_is_noticed_left_out_and_redone(run, out, suffix, damage):
    run()
    whole, victim = run_files(out), next(out.glob(f"*/run_0001.{suffix}"))
    victim.write_bytes(damage(victim.read_bytes()))
    with pytest.warns(UserWarning) as warned:
        results = rlexp.load(out)
    assert "5 of 6 runs" in str(warned[0].message)
    assert "run_0001.csv" in str(warned[1].message)
    assert (sorted(results.summary.runs), len(results.curves)) == ([2, 3], 20)
    assert run()[1] == 1
    assert run_files(out) == whole


def test_close_step_sizes_and_odd_names_get_separate_folders_inside(run, out):
    results, _ = run({"alpha": [0.12341, 0.12342]})
    assert len({*results.summary.config}) == 2
    for name in ("../x", "/etc", "..", "a\\..\\b", "x" * 999):
        assert default_folder(name).resolve().parent == Path("results").resolve()
    results, _ = run(env="rlexp.gym:rlexp/MountainCar-v0", runs=1)
    assert all((out / config).parent == out for config in results.summary.config)


def test_text_stays_text_in_the_summary(run, out):
    labels = ["12e345", "=1+1", "a,b"]
    results, _ = run({"alpha": 0.1}, cases=[{"label": x, "seed": i} for i, x in enumerate(labels)])
    assert [*results.summary.label] == labels
    stored = pd.read_csv(out / "summary.csv")
    assert [*stored.label] == ["'12e345", "'=1+1", "a,b"]
    assert all(config[0].isalpha() for config in stored.config)


def test_other_peoples_files_are_never_overwritten(run, out):
    out.mkdir()
    for name in ("summary.csv", "experiment.json"):
        (out / name).write_text("mine")
        with pytest.raises(rlexp.InputError, match="not rlexp's"):
            run()
        assert [path.read_text() for path in out.iterdir()] == ["mine"]
        (out / name).rename(out.parent / "notes.txt")
    shutil.move(out.parent / "notes.txt", out)
    run()
    assert (out / "notes.txt").read_text() == "mine"


def test_a_second_launch_is_refused(cli, out):
    with Folder(out).locked():
        assert "another rlexp is running" in cli("run", "mc_sarsa", "--out", out, code=2).stderr


def test_a_newer_format_is_refused_by_name(run, out):
    run()
    index = json.loads((out / "experiment.json").read_text())
    (out / "experiment.json").write_text(json.dumps(index | {"format": 99}))
    for attempt in (run, lambda: rlexp.load(out)):
        with pytest.raises(rlexp.InputError, match="results format 99"):
            attempt()
