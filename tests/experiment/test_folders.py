"""Results cannot go stale, be mixed, or be lost; and nothing else in a folder is touched."""

import errno
import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.analysis.greedy import greedy_scores
from rlexp.experiment import work
from rlexp.experiment.runner import session
from rlexp.results.folder import Folder, default_folder
from rlexp.results.run_files import installed_versions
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
        spec = {key: value for key, value in spec.items() if value is not None}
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


def test_close_step_sizes_and_odd_names_get_separate_folders_inside(run, out):
    results, _ = run({"alpha": [0.12341, 0.12342]})
    assert len({*results.summary.config}) == 2
    for name in ("../x", "/etc", "..", "a\\..\\b", "x" * 999):
        assert default_folder(name).resolve().parent == Path("results").resolve()
    assert [default_folder(name).name for name in ("con", "NUL.v2", "com1", "console")] == [
        "con_",
        "NUL_.v2",
        "com1_",
        "console",
    ]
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
        (out / name).replace(out.parent / "notes.txt")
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


def convert_line_ends(folder):
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".npz":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.filterwarnings("error")
def test_converted_line_ends_change_nothing(run, out):
    before, _ = run()
    curves = before.curves
    convert_line_ends(out)
    pd.testing.assert_frame_equal(rlexp.load(out).curves, curves)
    assert run(runs=4)[1] == 2
    assert not (out / "kept").exists()


@pytest.mark.filterwarnings("error")
def test_without_weights_all_else_is_as_before_and_a_run_restores_them(run, out):
    before, _ = run(evaluate=1)
    whole, curves = run_files(out), before.curves
    greedy = [before.arrays(0, number)["greedy_steps"] for number in range(3)]
    for path in out.glob("*/*.npz"):
        path.unlink()
    shared = rlexp.load(out)
    pd.testing.assert_frame_equal(shared.summary, before.summary)
    pd.testing.assert_frame_equal(shared.curves, curves)
    np.testing.assert_array_equal(greedy_scores(shared.stored, shared.stored.records[0]), greedy)
    assert shared.notes == before.notes
    with pytest.raises(rlexp.InputError, match=r"run_0000\.npz is missing; running the spec"):
        shared.policy([0, 0], 0)
    assert run(evaluate=1)[1] == 6
    assert run_files(out) == whole


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"episodes": None, "steps": 90},
        {"env": "random_walk", "agent": {"name": "td", "alpha": 0.1}},
    ],
)
def test_an_annotated_run_is_read_named_and_left_alone(run, out, spec):
    curves = run(**spec)[0].curves
    path = next(out.glob("*/run_0001.csv"))
    frame = pd.read_csv(path, dtype={"return": float})
    frame.assign(remark='odd, "very"\nodd').to_csv(path, encoding="utf-8-sig")
    annotated = path.read_bytes()
    results, computed = run(**spec)
    assert (computed, path.read_bytes()) == (0, annotated)
    assert str(path) in results.notes[0]
    pd.testing.assert_frame_equal(results.curves, curves)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-9],
        lambda content: content[: content.rindex(b"\n", 0, -1) + 1],
        lambda content: content.replace(b"60", b"50", 1),
        lambda content: b"\xff\x00",
    ],
    ids=["mid-row", "between rows", "a number", "not text"],
)
def test_a_changed_run_is_left_out_then_kept_and_redone(run, out, damage):
    run()
    whole, victim = run_files(out), next(out.glob("*/run_0001.csv"))
    for name in ("run_0001.csv", "run_0001-2.csv"):
        victim.write_bytes(damaged := damage(victim.read_bytes()))
        with pytest.warns(UserWarning) as warned:
            results = rlexp.load(out)
        assert "5 of 6 runs" in str(warned[0].message)
        assert str(victim) in str(warned[1].message)
        assert (sorted(results.summary.runs), len(results.curves)) == ([2, 3], 20)
        with pytest.warns(UserWarning, match=f"moved to .*{name}"):
            assert run()[1] == 1
        assert (out / "kept" / victim.parent.name / name).read_bytes() == damaged
        assert run_files(out) == whole


def test_damaged_weights_give_a_clear_error_and_are_redone(run, out):
    results, _ = run({"alpha": 0.1})
    whole, victim = run_files(out), next(out.glob("*/run_0000.npz"))
    content = bytearray(victim.read_bytes())
    content[5000] ^= 1
    victim.write_bytes(content)
    with pytest.raises(rlexp.InputError, match=r"run_0000\.npz is damaged"):
        results.weights()
    with pytest.warns(UserWarning, match="run_0000.npz"):
        assert run({"alpha": 0.1})[1] == 1
    assert run_files(out) == whole


@pytest.mark.parametrize("number", [1, 3], ids=["over a run", "after the last run"])
def test_files_of_another_configuration_are_noticed(run, out, tmp_path, number):
    spec = {"agent": {"name": "sarsa", "alpha": 0.1}, "max_episode_steps": [20, 30], "runs": 4}
    first, second = run(**spec | {"runs": 3})[0].summary.config
    clean = rlexp.run(SPEC | spec, out=tmp_path / "clean", workers=1)
    for path in (clean.path / first).glob(f"run_000{number}.*"):
        shutil.copy(path, out / second)
    with pytest.warns(UserWarning) as warned:
        rlexp.load(out, all=True)
    assert str(out / second / f"run_000{number}.csv") in str(warned[-1].message)
    with pytest.warns(UserWarning, match="moved to"):
        run(**spec)
    assert run_files(out) == run_files(clean.path)


def test_an_edited_summary_is_kept_and_an_unedited_one_is_replaced(run, out):
    run()
    run(runs=2)
    assert not (out / "kept").exists()
    mine = (out / "summary.csv").read_text() + "my remark\n"
    (out / "summary.csv").write_text(mine)
    with pytest.warns(UserWarning, match="summary.csv may hold your edits"):
        run(runs=2)
    assert (out / "kept/summary.csv").read_text() == mine
    assert len(pd.read_csv(out / "summary.csv")) == 2


def test_reports_from_before_a_change_are_named(run, out):
    run()
    for name in ("report.html", "tables/ranking.tex"):
        Folder(out).publish(out / name, b"old")
    os.utime(out / "report.html", (earlier := time.time() - 5, earlier))
    os.utime(out / "tables/ranking.tex", (earlier, earlier))
    os.utime(out / "experiment.json", (earlier - 5, earlier - 5))
    assert "Out of date" not in str(run()[0].notes)
    assert "report.html, ranking.tex" in run(seed=1)[0].notes[-1]


def test_a_confirmation_outlasts_a_command_that_lacks_its_winner(run, out):
    confirmed = rlexp.sweep(
        SPEC | {"env": "cliff_walking"}, confirm=2, out=out, workers=1
    ).confirmed
    assert len(confirmed) == 1
    assert run()[0].confirmed.empty
    pd.testing.assert_frame_equal(run(env="cliff_walking")[0].confirmed, confirmed)
    (out / "experiment.json").unlink()
    with pytest.warns(UserWarning, match="has no experiment.json"):
        assert [*rlexp.load(out).confirmed["mean"]] == [*confirmed["mean"]]


def test_each_run_keeps_the_versions_that_made_it(run, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(installed_versions(), "numpy", "1.0")
        run(runs=2)
    run()
    results = rlexp.load(out)
    assert [*results.versions.numpy] == ["1.0", "1.0", np.__version__] * 2
    assert f"numpy 1.0 and {np.__version__}" in results.notes[0]


def without_each_key(value):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield {other: kept for other, kept in value.items() if other != key}
        yield from (value | {key: less} for less in without_each_key(item))
    if isinstance(value, list) and value:
        yield from ([less, *value[1:]] for less in without_each_key(value[0]))


@pytest.mark.filterwarnings("ignore::rlexp.core.errors.RlexpWarning", "ignore:Unfinished|Left out")
@pytest.mark.parametrize("name", ["experiment.json", "*/config.json"])
def test_any_missing_key_is_mended(run, out, name):
    results, _ = run({"alpha": 0.1}, runs=1)
    path = next(out.glob(name))
    for damaged in [*without_each_key(json.loads(path.read_bytes())), [], None]:
        path.write_text(json.dumps(damaged))
        opened = rlexp.load(out, all=True)
        assert opened.stored.records[0].as_json() == results.stored.records[0].as_json()
        assert opened.notes == results.notes or (
            name != "experiment.json" and "Left out" in opened.notes[1]
        )
    assert run({"alpha": 0.1}, runs=1)[1] == 0


@pytest.fixture
def held(monkeypatch):
    """Names of files that cannot be replaced or removed, as on Windows, and for how many tries."""
    tries = {}

    def refusing(change):
        def attempt(*paths):
            for name in {Path(path).name for path in paths} & tries.keys():
                tries[name] -= 1
                if tries[name] >= 0:
                    raise PermissionError(errno.EACCES, "Access is denied")
            change(*paths)

        return attempt

    for name in ("replace", "rename", "remove"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr("rlexp.results.folder.RETRY_SECONDS", [0] * 5)
    return tries


def test_a_file_that_is_held_stops_no_run(run, out, held):
    run(runs=1)
    held |= {"summary.csv": 1000, "run_0002.csv": 3}
    with pytest.warns(UserWarning, match="summary.csv is out of date.*close any program"):
        assert [*run()[0].summary.runs] == [3, 3]
    held.clear()
    assert run()[1] == 0
    assert [*pd.read_csv(out / "summary.csv").runs] == [3, 3]


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_a_disk_without_locks(run, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.warns(UserWarning, match="lock"):
        assert (run()[1], run(runs=4)[1]) == (6, 2)


def test_only_large_weights_that_are_mostly_untouched_are_compressed(run, out):
    small = run({"alpha": 0.1}, runs=1)[0]
    large = run({"alpha": 0.1, "init": 1}, runs=1, env="acrobot")[0]
    shares = [
        next((out / one.summary.config[0]).glob("*.npz")).stat().st_size / one.weights().nbytes
        for one in (small, large)
    ]
    assert shares[0] > 1 and shares[1] < 0.1


@pytest.mark.parametrize(("alpha", "advised"), [("0.25/32", False), (0.25, True)])
def test_a_multiple_of_a_divided_step_size_gets_no_advice_to_divide(tmp_path, alpha, advised):
    agent = {"name": "differential_actor_critic", "alpha": alpha, "critic_alpha": "8*alpha"}
    spec = {"env": "pendulum", "features": {"name": "tiles", "tilings": 32}, "agent": agent}
    said = rlexp.run(spec | {"runs": 2, "steps": 2}, out=tmp_path, workers=1).notes
    assert any("Did you mean critic_alpha" in note for note in said) == advised


def test_a_note_is_said_once_for_all_configurations(run):
    said = run({"alpha": [0.01, 0.02, 0.03, 0.04]}, max_episode_steps=[20, 30])[0].notes
    assert said[0] == (
        "Each configuration: 100% of its episodes were truncated (max_episode_steps is 20 to 30)."
    )
    said = run({"alpha": [0.01, 0.5, 1]}, episodes=1, max_episode_steps=2)[0].notes
    assert said[0].startswith("Each of 2 configurations (alpha 0.5; alpha 1): each update moves")
    assert said[0].endswith(
        "4 to 8 times its error, since 8 tilings add up. Did you mean alpha 0.5/8, 1/8?"
    )
    assert len(said) == 2
