"""Logs as people save them give the clean file's transitions, or an error that names the cause."""

import re
import subprocess
import sys

import numpy as np
import pytest
from batch_kit import configure, fit

from rlexp.core.errors import InputError
from rlexp.data.log import logged_transitions
from rlexp.registry import build

CLEAN = """\
state,action,reward,next_state,terminated,truncated
0.5,0,-1.5,1.5,0,0
1.5,1,2.25,2.5,1,0
3.5,1,-1,4.5,0,0
4.5,0,-2,5.5,0,1
0.25,0,7,0.75,1,0
"""
UNPAIRED = "state,action,reward,terminated,episode\n0,0,1,0,a\n1,0,2,0,a\n2,0,3,0,b\n3,0,4,1,b\n"


@pytest.fixture
def read(tmp_path):
    def transitions(content, env=None, **data):
        path = tmp_path / "log"
        if isinstance(content, dict):
            np.savez(path := path.with_suffix(".npz"), **content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        config = configure(
            data={"file": str(path), **data}, agent="fqi", **({"env": env} if env else {})
        )
        found = vars(logged_transitions(config.data, build.problem(config).env))
        return {name: found[name].ravel().tolist() for name in [*found][:6]}

    return transitions


def column(number, *cells):
    """The clean log with another column."""
    head, *rows = (line.split(",") for line in CLEAN.splitlines())
    changed = [
        [*row[:number], cell, *row[number + 1 :]] for row, cell in zip(rows, cells, strict=True)
    ]
    return "\n".join(map(",".join, [head, *changed]))


def test_the_clean_file(read):
    assert read(CLEAN) == {
        "observation": [0.5, 1.5, 3.5, 4.5, 0.25],
        "action": [0, 1, 1, 0, 0],
        "reward": [-1.5, 2.25, -1, -2, 7],
        "next_observation": [1.5, 1.5, 4.5, 5.5, 0.25],
        "terminated": [False, True, False, False, True],
        "last": [False, True, False, True, True],
    }


SAME = {
    "flags": column(4, "FALSE", "True", "0.0", "no", "1.0"),
    "words": column(1, "left", "Right", " right.", "LEFT", "ｌｅｆｔ"),
    "forces": column(1, "-4", "4", "4.0", "-4", "-4"),
    "no terminal state": column(3, "1.5", "", "4.5", "5.5", "end"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "title": 'Pump 3, "state" log, March\n\n' + CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,,,\r\n\r\n",
    "empty lines": CLEAN.replace("\n", "\n\n"),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "index": re.sub("(?m)^(?=.)", "0,", CLEAN)[1:],
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "headings": CLEAN.replace("state,action", "State,Actions").replace("next_state", "Next State"),
    "minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("name", SAME)
def test_another_spelling(read, name):
    assert read(SAME[name]) == read(CLEAN)


WRONG = {
    "line 3: reward is empty": column(2, "1", "", "1", "1", "1"),
    "line 4: state is 'NaN'": column(0, "1", "1", "NaN", "1", "1"),
    "line 2: next_state is 'inf'": column(3, "inf", "1", "1", "1", "1"),
    "line 6: terminated is '2'": column(4, "0", "0", "0", "0", "2"),
    "line 5: action is 'n/a'": column(1, "0", "1", "1", "n/a", "0"),
    "line 7: it has 5 cells": "Title\n\n\n" + CLEAN.replace("3.5,1,-1,", "3.5,1,"),
    "line 3: it has 7 cells": CLEAN.replace("2.25", "2,25"),
    "line 2: reward is '1,500'": CLEAN.replace(",", ";").replace("-1.5", "1,500"),
    "does done mark terminal states or time limits": CLEAN.replace("terminated", "done"),
    "no column `reward`": CLEAN.replace("reward", "cost"),
    "2 columns named": CLEAN.replace("truncated", "reward"),
    "s_next cannot be matched": CLEAN.replace("next_state", "s_next"),
    "no rows": CLEAN.splitlines()[0],
    "in UTF-8": CLEAN.encode("utf-16"),
    "line 6: episode is 'a'": UNPAIRED + "4,0,5,0,a\n",
    "cannot be read as plain arrays": {"observations": np.array([None], object)},
}


@pytest.mark.parametrize("complaint", WRONG)
def test_a_fault_is_named(read, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        read(WRONG[complaint])


def test_columns_say_what_other_names_mean(read):
    renamed = "x,a,reward,next_x,done,late" + CLEAN[CLEAN.index("\n") :]
    names = {"state": "x", "action": "a", "terminated": "done", "truncated": "late"}
    assert read(renamed, columns=names) == read(CLEAN)


def test_without_next_states_no_transition_spans_two_episodes(read):
    found = read(UNPAIRED)
    assert (found["observation"], found["next_observation"]) == ([0, 2, 3], [1, 3, 3])
    assert (found["terminated"], found["last"]) == ([False, False, True], [True, False, True])
    arrays = {
        "observations": np.arange(4.0)[:, None],
        "actions": np.zeros(4),
        "rewards": [1, 2, 3, 4],
    }
    assert read(arrays | {"terminals": [0, 0, 0, 1], "timeouts": [0, 1, 0, 0]}) == found


def test_a_time_limit_bootstraps(tmp_path):
    (path := tmp_path / "log.csv").write_text(CLEAN.splitlines()[0] + "\n0,0,1,0,0,1")
    run, _ = fit(data={"file": str(path)}, agent={"name": "fqi", "gamma": 0.5})
    assert run.columns["start_value"][-1] == pytest.approx(2)


def test_a_log_must_fit_its_env(read):
    log = "state,action,reward,next_state,terminated\n0,{},0,1,0\n1,{},1,{},0\n".format
    assert read(log("Right", "left", 2), "chain_walk") == read(log(1, 0, 2), "chain_walk")
    with pytest.raises(InputError, match=r"line 3: action is '2'.* left, right, or 0 to 1"):
        read(log(1, 2, 2), "chain_walk")
    with pytest.raises(InputError, match=r"line 3: next state 4.* from 0 to 3"):
        read(log(1, 0, 4), "chain_walk")
    with pytest.raises(InputError, match="the task's is position, speed"):
        read(log(1, 0, 2), "car_on_hill")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minari_data_set_is_its_csv(tmp_path, monkeypatch):
    minari, gymnasium = pytest.importorskip("minari"), pytest.importorskip("gymnasium")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, rng, episodes = gymnasium.make("CartPole-v1", 15), np.random.default_rng(0), []
    lines = ["state_0,state_1,state_2,state_3,action,reward,terminated,truncated,"]
    lines[0] += ",".join(f"next_state_{i}" for i in range(4))
    for seed in range(8):
        seen, steps = [env.reset(seed=seed)[0]], []
        while not (steps and any(steps[-1][2:])):
            following, *outcome, _ = env.step(action := int(rng.integers(2)))
            lines.append(
                ",".join(map(str, [*seen[-1].tolist(), action, *outcome, *following.tolist()]))
            )
            seen, steps = [*seen, following], [*steps, (action, *outcome)]
        own = map(list, zip(*steps, strict=True))
        episodes.append(minari.data_collector.EpisodeBuffer(None, seed, None, seen, *own))
    minari.create_dataset_from_buffers("pole-v0", episodes, env=env)
    (tmp_path / "pole.csv").write_text("\n".join(lines))
    ours, theirs = (
        fit(data={"file": str(tmp_path / name)}, features="neighbors", agent="fqi")[0]
        for name in ("pole.csv", "pole-v0")
    )
    assert ours.arrays["weights"].tolist() == theirs.arrays["weights"].tolist()
    assert ours.columns["start_value"].tolist() == theirs.columns["start_value"].tolist()


def test_libraries_are_imported_only_when_used():
    code = (
        "import sys, rlexp.cli.running; from rlexp.spec.load import load_spec;"
        "load_spec('car_trees'); print({'sklearn', 'pandas', 'minari'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
