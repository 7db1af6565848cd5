"""Results in every released format open whole. The folders beside this file must never change."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlexp
from rlexp.results.folder import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(str(request.param)), tmp_path / "results")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("every", [False, True])
def test_the_summary_and_every_row(folder, every):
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


def test_a_report_can_be_made(folder):
    assert "One small configuration" in rlexp.report(folder).read_text("utf-8")
