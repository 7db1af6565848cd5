"""A spec as people type and save it gives the clean spec's result, or names the cause."""

import codecs

import numpy as np
import pytest

from rlexp import InputError
from rlexp.spec.load import load_spec
from rlexp.spec.overrides import parse_assignment

CLEAN = """\
env: mountain_car
features: {name: tiles, tilings: 8}
agent:
  name: q_learning
  alpha: 0.001
runs: 3
steps: 100000
"""


@pytest.fixture
def load(tmp_path):
    def load(text, *assignments):
        path = tmp_path / "spec.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_spec(path, [parse_assignment(one) for one in assignments]).entries

    return load


@pytest.fixture
def refusal(load):
    def refusal(*arguments):
        with pytest.raises(InputError) as raised:
            load(*arguments)
        return str(raised.value)

    return refusal


def names(entries):
    return [entry.config.name for entry in entries]


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *[("0.001", t) for t in ["1e-3", "1.0e-3", '"0.001"', "1E-3", ".001", "10^-3", "10**-3"]],
        *[("0.001", t) for t in ["1 / 1000", "0.008/tilings", "1e−3", "“0.001”", "10^(-3)"]],
        ("0.001", '[1e-3, 1.0e-3, 0.001, "0.001"]'),
        *[("100000", t) for t in ["1e5", "100_000", "10^5", "100000.0", "'100000'"]],
        *[("q_learning", t) for t in ["Q-Learning", "Q learning", "QLearning", "Q_LEARNING"]],
        *[("mountain_car", t) for t in ["Mountain Car", "mountaincar", "{name: mountain-car}"]],
        ("alpha:", "Alpha:"),
        ("agent:", "AGENT :"),
        ("runs: 3", "runs: 3\t"),
        ("runs: 3", "runs: 3  # few\nseed: 0\ndescription:"),
        ("env:", "---\nenv:"),
        ("alpha: 0.001", "alpha: 0.001\n  gamma: 1\n  epsilon: 0.1\n  alpha_end: null"),
        ("alpha: 0.001", "<<: {alpha: 0.5}\n  alpha: 0.001"),
        ("features: {name: tiles, tilings: 8}\n", ""),
        ("\n", "\r\n"),
    ],
)
def test_spellings_of_the_same_spec(load, clean, typed):
    assert clean in CLEAN
    assert names(load(CLEAN.replace(clean, typed))) == names(load(CLEAN))


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    ],
)
def test_encodings(load, saved):
    assert names(load(saved)) == names(load(CLEAN))


def test_the_same_spellings_work_on_the_command_line_and_in_dicts(load):
    clean = names(load(CLEAN))
    other = CLEAN.replace("q_learning", "sarsa").replace("0.001", "1").replace("steps", "episodes")
    assert names(load(other, "Agent.Name=Q-Learning", "agent.alpha=1e-3", "steps=1e5")) == clean
    agent = {"name": "Q-Learning", "Alpha": np.array([0.001])}
    as_dict = {"env": "Mountain Car", "agent": agent, "steps": 1e5, "runs": np.int64(3)}
    assert names(load_spec(as_dict).entries) == clean


@pytest.mark.parametrize(
    ("clean", "typed", "line", "cause"),
    [
        ("runs: 3", "runs: 010", 6, "leading zero"),
        ("runs: 3", "runs: 1:30", 6, "not a number"),
        ("runs: 3", "runs: yes", 6, "not a number"),
        ("runs: 3", "runs: 2.5", 6, "not a whole number"),
        ("runs: 3", "runs: [3, 4]", 6, "cannot be swept"),
        ("runs: 3", "runs: 2024-13-45", 6, "not a number"),
        ("runs: 3", "runs:", 6, "has no value"),
        ("0.001", "0,5", 5, "comma"),
        ("100000", "10,000", 7, "comma"),
        ("100000", "10.000", 7, "could be 10 or 10000"),
        ("tilings: 8", "tilings: 8,5", 2, "comma"),
        ("tilings: 8", "tilings:8", 2, "colon and a space"),
        ("runs: 3", "snapshots: [500, 1,500, 2,500]", 6, "the comma in 1,500"),
        ("runs: 3", "snapshots: [1,500 steps]", 6, "the comma in 1,500"),
        ("100000", "[100,000]", 7, "the comma in 100,000"),
        ("0.001", "0.1\n  epsilon: [0,001]", 6, "the comma in 0,001"),
        ("0.001", "{from: 0.1, to: 1}", 5, "rlexp tune"),
        ("0.001", "0.1\n  epsilon: 20*alpha", 6, "at most 1, not 2.0"),
        ("0.001", "0.1\n  epsilon: alpha*alpha", 6, "not a number"),
        ("0.001", "0.1\n  epsilon: 2*alpah", 6, "not a number"),
        ("0.001", "0.1\n  epsilon: {from: alpha, to: 1, num: 2}", 6, "the other must be too"),
        ("0.001", "2*epsilon\n  epsilon: alpha", 5, "needs `epsilon` set to a number"),
        ("0.001", "0.1\n  schedule: {a: 1}", 6, "must be linear or"),
        ("runs: 3", "visits: maybe", 6, "must be true or false"),
        ("runs: 3", "label: {a: 1}", 6, "must be text"),
        ("name: tiles, tilings: 8", "name: mlp, layers: [1, x]", 2, "not a number"),
        ("name: tiles, tilings: 8", "name: mlp, layers: {from: 1, to: 30, num: 30}", 2, "most 20"),
        ("0.001", "[0,5]", 5, "decimals with a point"),
        ("0.001", ".nan", 5, "not a number"),
        ("0.001", "-1", 5, "greater than 0"),
        ("0.001", "1/0", 5, "not a finite number"),
        ("0.001", "9^9^9^9", 5, "not a number"),
        ("0.001", "9^999999999", 5, "not a finite number"),
        ("0.001", "2²", 5, "not a number"),
        ("0.001", "true", 5, "not a number"),
        ("0.001", "[]", 5, "empty"),
        ("0.001", "!!python/object/apply:os.getcwd []", 5, "tags"),
        ("0.001", "0.1\n  epsilom: 0.2", 6, "did you mean epsilon?"),
        ("0.001", "0.1\n  n: 4", 6, "not a key of q_learning, but of sarsa"),
        ("0.001", "0.1\nepsilon: 0", 6, "belongs under `agent`"),
        ("0.001", "0.1\n  episodes: 5", 6, "top level"),
        ("0.001", "0.1\n  alpha: 0.2", 6, "spec.yaml:5"),
        ("0.001", "0.1\n  Alpha: 0.2", 6, "spec.yaml:5"),
        ("  alpha: 0.001\n", "", 4, "alpha: missing"),
        ("q_learning", "q_lerning", 4, "did you mean q_learning?"),
        ("mountain_car", "montain_car", 1, "did you mean mountain_car?"),
        ("  name", "\tname", 4, "tab"),
        ("  name", "\xa0\xa0name", 5, "YAML"),
        ("  ", "\xa0\xa0", 4, "no-break"),
        ("env", "```yaml\nenv", 1, "Markdown"),
        ("runs: 3", "episodes: 3", 7, "not both"),
        ("runs: 3", "metric: rmsve", 6, "use one of: steps, return"),
        ("runs: 3", "---\nruns: 3", 7, "second document"),
        ("name: tiles, tilings: 8", "name: tabular", 2, "need a discrete task"),
        ("tilings: 8", "bounds: [[0, 1]]", 2, "the task has 2: position, velocity"),
    ],
)
def test_an_error_names_the_line_and_the_cause(refusal, clean, typed, line, cause):
    message = refusal(CLEAN.replace(clean, typed))
    assert any(f"spec.yaml:{line}: " in one and cause in one for one in message.splitlines())


@pytest.mark.parametrize("typed", ["2,500", "1,500,2,500", "1,000,000", "500,1,500"])
def test_a_thousands_comma_on_the_command_line(refusal, typed):
    assert f"the comma in {typed}" in refusal(CLEAN, f"steps={typed}")


@pytest.mark.parametrize("typed", ["2, 500", "100,200", "10,50,100", "5,2500"])
def test_commas_that_can_only_be_lists(load, typed):
    steps = [entry.config.budget.number for entry in load(CLEAN, f"steps={typed}")]
    assert steps == [int(number) for number in typed.split(",")]


def test_advice_has_no_caret_for_a_shell_to_drop(refusal):
    assert "^" not in refusal(CLEAN, "agent.alpha=2-7:2-2:6", "agent.epsilon={a: 1}")


def test_all_errors_are_reported_at_once(refusal):
    typed = CLEAN.replace("0.001", "-1\n  epsilom: 0").replace("runs: 3", "runs: x\nsed: 1")
    lines = refusal(typed.replace("tilings: 8", "tiles_per_dim: [4]")).splitlines()
    assert sorted(int(line.split(".yaml:")[1].split(":")[0]) for line in lines) == [2, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "empty"),
        ("- env: mountain_car\n", "not a mapping"),
        ("env: " + "[" * 100_000, "nest"),
        ("env: &a [*a]", "contains itself"),
        ("env: caf\xe9".encode("latin-1"), "UTF-8"),
        (b"\x89PNG\r\n\x1a\n\x00", "UTF-8"),
    ],
    ids=range(7),
)
def test_files_that_are_not_specs(refusal, text, cause):
    assert cause in refusal(text)


def test_a_folder_or_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        load_spec(tmp_path)
    with pytest.raises(InputError, match="did you mean mc_sarsa"):
        load_spec("mc_sarza")


@pytest.mark.parametrize("value", [True, "nan", float("inf"), None, {}, object(), 10**400])
def test_python_values_that_are_not_step_sizes(value):
    with pytest.raises(InputError, match=r"agent\.alpha"):
        load_spec({"env": "mountain_car", "agent": {"name": "sarsa", "alpha": value}, "steps": 1})


MDP = """\
env:
  name: mdp
  start: [1, 0]
  transitions:
    - [0, 0, 1, 1, -1]
    - [1, 0, 0, 0.5, 0]
    - [1, 0, end, 0.5, 2]
agent: {name: td, alpha: 0.01}
episodes: 10
"""


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("end, 0.5", "end, 0.4", r":6: .*state 1, action 0, from row 2, add up to 0.9 "),
        ("0, 0, 1, 1", "0, 0, 2, 1", r":5: .*row 1 has a next state that is out of range"),
        ("0, 0, 1, 1", "0, 0, -1, 1", r":5: .*row 1 has a next state that is out of range"),
        ("[1, 0, end", "[5, 0, end", r":7: .*row 3 has a state that is out of range"),
        ("0, 0, 1, 1", "0, 1, 1, 1", r"state 0 has no row for action 0"),
        ("0.5, 2]", "0.5]", r":7: .*needs 5 values"),
        ("[1, 0]", "[1, 1]", r":3: env.start: .*add up to 2"),
    ],
)
def test_a_faulty_table_names_its_row(load, clean, typed, message):
    with pytest.raises(InputError, match=message):
        load(MDP.replace(clean, typed))
