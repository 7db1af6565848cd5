"""Results in every released format open whole. The folders beside this file must never change."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.experiment.runner import session
from rlexp.results.folder import FORMAT
from rlexp.spec.load import load_spec


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(str(request.param)), tmp_path / "results")


def share(folder):
    """As git on Windows would, if it ignored the weights."""
    for path in folder.glob("*/*.npz"):
        path.unlink()
    for path in [*folder.rglob("*.csv"), *folder.rglob("*.json")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("every", "shared"), [(False, False), (True, False), (False, True)])
def test_the_summary_and_every_row(folder, every, shared):
    if shared:
        share(folder)
    results, stored = rlexp.load(folder, all=every), pd.read_csv(folder / "summary.csv")
    for column in ("config", "label", "runs", "diverged", "truncated", "mean_low", "final"):
        pd.testing.assert_series_equal(results.summary[column], stored[column], check_dtype=False)
    for (config, run), rows in results.curves.groupby(["config", "run"]):
        written = pd.read_csv(folder / config / f"run_{run:04d}.csv")
        pd.testing.assert_frame_equal(
            rows[[*written]].reset_index(drop=True), written, check_dtype=False
        )
    assert results.curves.groupby(["config", "run"]).ngroups == 8


def test_weights_mean_what_they_meant(folder):
    results = rlexp.load(folder)
    np.testing.assert_allclose(
        results.values([-0.5, 0], "episodic"), [-4.38801068, -4.23533354, -4.2706293], rtol=1e-6
    )
    np.testing.assert_array_equal(
        results.values([0, 1], "prediction"), results.weights("prediction")
    )
    assert {*results.arrays("episodic")} == {
        "weights",
        "snapshots",
        "greedy_steps",
        "greedy_return",
        "greedy_truncated",
    }
    assert results.arrays("continuing")["visits"].sum() == 20


@pytest.mark.parametrize("folder", [1], indirect=True)
def test_a_report_can_be_made_even_without_weights(folder):
    share(folder)
    assert "One small configuration" in rlexp.report(folder).read_text("utf-8")


def test_a_file_that_was_cut_short_is_noticed_without_weights(folder):
    share(folder)
    for path in folder.glob("[mt]*/run_0001.csv"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    with pytest.warns(UserWarning, match="5 of 8 runs|Left out"):
        assert [*rlexp.load(folder).summary.runs] == [1, 1, 1, 2]


@pytest.mark.filterwarnings("ignore:.*summary.csv may hold your edits")
def test_the_runs_are_reused_and_keep_their_versions(folder):
    index = json.loads((folder / "experiment.json").read_bytes())
    shutil.copy(next(folder.glob("inputs/*")), folder.parent / "task.npz")
    (folder.parent / "spec.yaml").write_text(index["source"])
    with session(folder, workers=1) as running:
        running.run(load_spec(folder.parent / "spec.yaml"))
    assert running.computed == 0
    assert [*rlexp.load(folder).versions.rlexp] == [index["versions"]["rlexp"]] * 8
