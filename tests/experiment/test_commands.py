"""`run`, `sweep`, `list` and `init`, as a user types them."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import rlexp

WALK = """
env: {name: random_walk, states: 5}
agent: {name: td, alpha: 2^-9}
runs: 20
episodes: 30
"""


@pytest.fixture
def walk(tmp_path):
    (tmp_path / "walk.yaml").write_text(WALK)
    return tmp_path / "results" / "walk"


def test_run_prints_results_on_stdout_and_the_rest_on_stderr(cli, tmp_path):
    done = cli("run", "mc_sarsa", "--runs", 2, "--episodes", 2, "--set", "agent.epsilon=0,0.1")
    assert [line.split()[:3] for line in done.stdout.splitlines()[1:4]] == [
        ["agent.alpha", "agent.epsilon", "runs"],
        ["0.1/8", "0", "2"],
        ["0.1/8", "0.1", "2"],
    ]
    assert "12 runs in" in done.stderr
    assert len([*tmp_path.glob("results/mc_sarsa/*/run_*.csv")]) == 12


def test_a_dry_run_shows_what_is_done_and_writes_nothing(cli, walk):
    assert "0 runs done, 20 to do" in cli("run", "walk.yaml", "--dry-run").stdout
    assert not walk.parent.exists()
    assert cli("run", "walk.yaml", "--runs", 5, "--quiet").stderr == ""
    plan = cli("sweep", "walk.yaml", "--dry-run").stdout
    assert "5 runs done, 95 to do" in plan and "memory" in plan and "disk" in plan


def test_a_sweep_spreads_one_step_size_and_warns_of_the_edge(cli, walk):
    said = cli("sweep", "walk.yaml").stdout
    assert [*pd.read_csv(walk / "summary.csv")["agent.alpha"]] == [2.0**k for k in range(-11, -6)]
    assert "Best step size: 2^-7" in said and "edge of the range" in said


def test_extending_finds_an_inner_best_and_confirming_uses_fresh_seeds(cli, walk):
    said = cli("sweep", "walk.yaml", "--alpha", "1/64,1/32", "--extend", "--confirm", 7).stdout
    means = pd.read_csv(walk / "summary.csv").set_index("agent.alpha")["mean"].sort_index()
    assert means.index[0] < means.idxmin() == means.index[-2]
    assert "On 7 fresh seeds" in said and "edge" not in said
    (repeat,) = json.loads((walk / "experiment.json").read_text())["confirmations"].values()
    assert repeat["settings"]["agent"]["alpha"] == means.idxmin()
    assert (
        repeat["settings"]["seed"] >= 2**63 and len([*(walk / repeat["config"]).glob("*.csv")]) == 7
    )


def test_a_confirmation_outlives_later_commands(walk, tmp_path):
    first = rlexp.sweep(tmp_path / "walk.yaml", confirm=3, out=walk, workers=1)
    (row,) = first.confirmed.itertuples()
    assert (row.config, row.runs) == (first.best(), 3) and row.mean not in {*first.summary["mean"]}
    again = rlexp.sweep(tmp_path / "walk.yaml", out=walk, workers=1)
    pd.testing.assert_frame_equal(again.confirmed, first.confirmed)
    rlexp.run(tmp_path / "walk.yaml", out=walk, workers=1)  # without the winner
    pairs = rlexp.compare(rlexp.load(walk, all=True))
    assert len(pairs) and not pairs.sentence.str.contains("fresh").any()


def test_too_many_confirming_runs_are_refused_before_any_work(cli, walk):
    assert "limit" in cli("sweep", "walk.yaml", "--confirm", 10**7, code=2).stderr
    assert not [*walk.glob("*/run_*")]


def test_step_sizes_that_all_tie_have_no_best(cli, tmp_path):
    small = "--runs", 2, "--episodes", 1, "--set", "max_episode_steps=20"
    said = cli("sweep", "mc_sarsa", *small, "--extend", "--confirm", 2).stdout
    assert "No step size is best" in said and "fresh" not in said
    assert len([*tmp_path.glob("results/mc_sarsa/*/config.json")]) == 3


def test_extending_is_bounded(walk):
    spec = {"env": "boyan_chain", "agent": {"name": "td", "alpha": [1e-9, 2e-9]}, "episodes": 2}
    assert len(rlexp.sweep(spec, extend=True, out=walk, workers=1).summary) == 2 + 6


def test_the_ranking_can_go_by_final_performance(walk, tmp_path):
    spec = {"agent": {"name": "td", "alpha": [0.02, 0.1], "init": 10}, "episodes": 1500}
    spec["env"] = {"name": "random_walk", "states": 5}  # the larger step is quicker but noisier
    results = rlexp.sweep(spec, out=walk, workers=1)
    assert [results.best("final"), results.best("mean")] == [*results.summary.config]


def test_bad_input_writes_nothing(cli, walk):
    message = cli("run", "walk.yaml", "--set", "agent.alfa=1", "--runs", "10,000", code=2).stderr
    assert "did you mean alpha?" in message and "--runs" in message
    assert "workers" in cli("run", "walk.yaml", "--workers", 0, code=2).stderr
    assert not walk.parent.exists()


def test_list(cli):
    assert all(name in cli("list").stdout for name in ("greedy_gq", "puddle_world", "mc_sarsa"))
    assert ["tilings", "8"] in [
        line.split()[:2] for line in cli("list", "Tiles").stdout.splitlines()
    ]
    assert "did you mean sarsa?" in cli("list", "sarza", code=2).stderr


def test_init_never_overwrites(cli, tmp_path):
    cli("init", "mc_sarsa")
    assert "mountain_car" in (tmp_path / "mc_sarsa.yaml").read_text()
    (tmp_path / "mc_sarsa.yaml").write_text("mine")
    cli("init", "mc_sarsa", code=2)
    assert (tmp_path / "mc_sarsa.yaml").read_text() == "mine"


def test_version(cli):
    assert cli("--version").stdout == f"rlexp {rlexp.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy"}),
        (
            "run mc_sarsa --runs 2 --episodes 1",
            {"pandas", "matplotlib", "gymnasium", "scipy.stats"},
        ),
    ],
)
def test_commands_import_only_what_they_need(tmp_path, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "rlexp", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unwanted


def test_a_reader_that_has_gone_stops_nothing(walk, tmp_path):
    command = [sys.executable, "-m", "rlexp", "run", "walk.yaml"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 0 and errors.splitlines()[-1].startswith("20 runs in")


def test_a_reader_of_the_progress_that_has_gone_stops_nothing(walk, tmp_path):
    script = "from rlexp.cli import main, terminal; terminal.LINE_SECONDS = 0; main()"
    command = [sys.executable, "-c", script, "run", "walk.yaml"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        process.stderr.close()
        assert "rmsve" in process.stdout.read()
    assert process.returncode == 0


def test_a_damaged_index_is_named_and_written_anew(cli, walk):
    cli("run", "walk.yaml")
    index = json.loads((walk / "experiment.json").read_text())
    (walk / "experiment.json").write_text(json.dumps(index | {"confirmations": None}))
    assert "is damaged" in cli("report", walk).stderr
    assert "20 reused" in cli("run", "walk.yaml").stderr
