"""No text ends in a traceback, and every combination of parts runs or is refused with a reason."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rlexp import InputError
from rlexp.core.parts import REQUIRED
from rlexp.engine.batch import Batch, Lane
from rlexp.registry.catalogue import catalogue
from rlexp.results.run_files import encode
from rlexp.spec import spelling
from rlexp.spec.load import load_spec
from rlexp.spec.options import Options
from rlexp.spec.overrides import parse_assignment

PARTS = catalogue()
BASE = {"env": "cliff_walking", "agent": {"name": "sarsa", "alpha": 0.1}, "steps": 20, "runs": 1}
TEXT = """\
env: random_walk
features: {name: tiles, tilings: 2}
agent:
  name: td
  alpha: 1/8
steps: 5
"""
WORDS = ["end", "log", "from", "to", "num", "table", "name", "null", "true", "tilings", "uniform"]

number_like = st.text("0123456789.eE+-_/*^(), tilings", max_size=12)
scalars = st.one_of(
    st.sampled_from([*WORDS, None, True, 0, 1, 2, -1, 0.5, 1e300, 10**30, "3 steps", "", "\x00"]),
    number_like,
    st.text(max_size=4),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4)
    ),
    max_leaves=6,
)
parameters = [
    (kind, name, key)
    for kind, parts in PARTS.items()
    for name, part in parts.items()
    for key in part.parameters()
    if name != "gymnasium"
]
top_level = [*Options.parameters(), *PARTS, "cases", "name", "description", "plugins"]


def run_or_refuse(source, overrides=()):
    """Whether it ran. Anything but a refusal is a failure."""
    try:
        entries = load_spec(source, overrides).entries
    except InputError as refusal:
        assert str(refusal)
        return False
    assert entries
    config = entries[0].config
    if config.budget.number <= 100 and config.budget.unit == "steps":
        (run,) = Batch([Lane(config, 0)]).run()
        assert encode(config.name, 0, run, budget_in_steps=True).csv.count(b"\n") > 1
    return True


@given(number_like | st.text(max_size=8))
def test_any_text_is_a_finite_number_or_is_refused(text):
    for parse in (spelling.number, spelling.whole_number):
        with suppress(ValueError):
            assert abs(parse(text, {"tilings": 8})) < float("inf")


@given(st.integers(1, 999), st.integers(1, 64), st.integers(-9, 9))
def test_expressions_have_their_arithmetic_value(a, b, k):
    exact = Fraction(a, b) * Fraction(2) ** k
    assert spelling.number(f"{a}/tilings * 2^{k}", {"tilings": b}) == float(exact)


@settings(max_examples=200)
@example([(0, 0, "#é\n"), (len(TEXT) + 2, 0, " ")])
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(TEXT)),
            st.integers(0, 4),
            st.text("[]{}:,-&*!|>#'\"\n\t ?<a1%é", max_size=3),
        ),
        max_size=3,
    )
)
def test_a_damaged_spec(tmp_path_factory, edits):
    text = TEXT
    for at, dropped, added in edits:
        text = text[:at] + added + text[at + dropped :]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(text, "utf-8")
    ran = run_or_refuse(path)
    with suppress(yaml.YAMLError):
        if "!" not in text and yaml.load(text, yaml.CSafeLoader) == yaml.safe_load(TEXT):
            assert ran


@settings(max_examples=300)
@example(("agent", "sarsa", "epsilon"), 0.5)
@given(st.sampled_from(parameters), values)
def test_any_value_for_any_parameter(parameter, value):
    kind, name, key = parameter
    declared = PARTS[kind][name].parameters()
    part = {"name": name} | ({"alpha": 0.1} if "alpha" in declared else {})
    ran = run_or_refuse(BASE | {kind: part | {key: value}})
    if key == "epsilon" and name == "sarsa" and type(value) in (int, float):
        assert ran == (0 <= value <= 1)


def test_a_default_that_is_written_out_changes_nothing():
    accepted = 0
    for kind, name in dict.fromkeys(parameter[:2] for parameter in parameters):
        declared = PARTS[kind][name].parameters()
        part = {"name": name} | ({"alpha": 0.1} if "alpha" in declared else {})
        defaults = {k: p.default for k, p in declared.items() if p.default not in (REQUIRED, None)}
        try:
            (plain,) = load_spec(BASE | {kind: part}).entries
        except InputError:  # the part does not fit the others
            continue
        (full,) = load_spec(BASE | {kind: defaults | part}).entries
        assert full.config.name == plain.config.name
        accepted += 1
    assert accepted > 20


@settings(max_examples=150)
@example("seed", 2)
@given(st.sampled_from(top_level), values)
def test_any_value_at_the_top_level(key, value):
    ran = run_or_refuse(BASE | {key: value})
    if key in ("runs", "seed", "steps") and type(value) in (int, float):
        assert ran == (value in (1, 2) or (key, value) == ("seed", 0))


@settings(max_examples=150)
@example("agent.alpha", "1,11")
@example("agent.n", "10")
@given(
    st.sampled_from(
        [*top_level, "agent.alpha", "agent.n", "env.kwargs", "env.kwargs.a", "a.b", "seed.x"]
    ),
    st.text("[]{}:,'\"01.a-", max_size=7),
)
def test_any_override(key, text):
    ran = run_or_refuse(BASE, [parse_assignment(f"{key}={text}")])
    if key in ("seed", "agent.alpha", "agent.n") and re.fullmatch(r"1[01]?(,1[01]?)*", text):
        assert ran


@pytest.mark.parametrize("env", sorted(PARTS["env"].keys() - {"mdp", "gymnasium", "log"}))
def test_every_combination_of_parts(env):
    ran = 0
    for features, agent in product(PARTS["features"], PARTS["agent"]):
        takes = PARTS["agent"][agent].parameters()
        wanted = {"alpha": 0.01, "gamma": 0.5}
        keys = {key: value for key, value in wanted.items() if key in takes}
        small = {"tiles": {"tiles": 2, "tilings": 2}, "aggregation": {"groups": 2}}
        small |= {"fourier": {"order": 1}, "polynomial": {"order": 1}, "rbf": {"centers": 2}}
        parts = {
            "env": env,
            "features": {"name": features} | small.get(features, {}),
            "agent": {"name": agent} | keys,
        }
        ran += run_or_refuse(parts | {"steps": 6, "max_episode_steps": 4, "record_every": 6})
    assert ran > 80
