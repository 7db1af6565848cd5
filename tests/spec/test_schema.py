"""What editors and shells are told of specs."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator
from typer.testing import CliRunner

from rlexp.cli.commands import app
from rlexp.spec.bundled import bundled_specs

SPEC = """\
env: {name: FrozenLake-v1, kwargs: {is_slippery: false}}
features: [tabular, {name: mlp, layers: [[8], [4, 4]]}]
agent:
  name: [sarsa, q_learning]
  alpha: {from: 1/128, to: 0.5, scale: log}
  epsilon: [0, 0.1]
  alpha_end: alpha/10
cases: [{label: short, episodes: 1e3, snapshots: [5, 428 steps]}]
"""


def validator(*options):
    schema = json.loads(CliRunner().invoke(app, ["schema", *options]).stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.fixture(scope="module")
def editor():
    return validator()


def test_every_bundled_spec_is_accepted(editor):
    for path in bundled_specs().values():
        editor.validate(yaml.safe_load(path.read_bytes()))
    editor.validate(yaml.safe_load(SPEC))


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("epsilon", "epsilom"),
        ("features", "feature"),
        ("episodes", "episode"),
        ("scale", "scales"),
        ("sarsa", "sarza"),
        ("[0, 0.1]", "[0, 1.1]"),
        ("layers", "epsilon"),
    ],
)
def test_a_mistake_is_rejected(editor, clean, typed):
    assert not editor.is_valid(yaml.safe_load(SPEC.replace(clean, typed)))


def test_a_plugins_parts_can_be_included(editor, pytestconfig):
    spec = {"agent": {"name": "slow_target", "tau": 0.5}}
    plugin = pytestconfig.rootpath / "docs" / "plugins" / "slow_target.py"
    assert validator("--plugin", str(plugin)).is_valid(spec) and not editor.is_valid(spec)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("run mc_sar", "mc_sarsa"),
        ("run x --set agent.epsilon_", "agent.epsilon_end"),
        ("tu", "tune"),
    ],
)
def test_the_shell_completes_commands_specs_and_keys(typed, offered):
    asked = {"_RLEXP_COMPLETE": "complete_bash", "COMP_WORDS": f"rlexp {typed}"}
    asked["COMP_CWORD"] = str(len(typed.split()))
    assert offered in CliRunner().invoke(app, env=asked, prog_name="rlexp").stdout.split()
