"""`rlexp clean` deletes what the latest spec does not have, and nothing else."""

import numpy as np
import pytest
from typer.testing import CliRunner

import rlexp
from rlexp.cli.commands import app
from rlexp.results.folder import Folder

SPEC = {
    "env": "random_walk",
    "agent": {"name": "td", "alpha": [0.1, 0.2]},
    "episodes": 2,
    "runs": 2,
}


def clean(*arguments):
    return CliRunner().invoke(app, ["clean", *map(str, arguments)], catch_exceptions=False).output


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and ".rlexp" not in path.parts}


def test_only_unused_configurations_and_their_inputs_go_and_only_when_asked(tmp_path):
    out = tmp_path / "results/walk"
    rlexp.sweep(SPEC, confirm=2, out=out, workers=1)
    wanted = files(out)
    np.savez(tmp_path / "task.npz", transitions=[[0, 0, -1, 1, 1]], start=[1])
    other = SPEC | {"env": {"name": "mdp", "file": tmp_path / "task.npz"}}
    old = rlexp.run(other, out=out, workers=1).summary.config
    rlexp.run(SPEC, out=out, workers=1)
    everything = files(out)
    listing = clean(out.parent)
    assert all(name in listing for name in old) and "2 configurations, " in listing
    assert files(out) == everything
    clean(out, "--yes")
    assert files(out) == wanted
    assert len(rlexp.load(out).confirmed) == 1
    assert "has every stored configuration" in clean(out)


def test_what_a_user_added_or_changed_stays(tmp_path):
    old = tmp_path / rlexp.run(SPEC, out=tmp_path, workers=1).summary.config[0]
    rlexp.run(SPEC | {"seed": 1}, out=tmp_path, workers=1)
    (old / "notes.txt").write_text("mine")
    (old / "run_0001.csv").write_text((old / "run_0001.csv").read_text().replace("\n", ",mine\n"))
    assert f"Left {old}" in clean(tmp_path, "--yes")
    assert {path.name for path in old.iterdir()} == {"notes.txt", "run_0001.csv"}


def test_nothing_is_deleted_under_a_running_command(tmp_path):
    rlexp.run(SPEC, out=tmp_path, workers=1)
    with Folder(tmp_path).locked(), pytest.raises(rlexp.InputError, match="another rlexp"):
        clean(tmp_path, "--yes")
