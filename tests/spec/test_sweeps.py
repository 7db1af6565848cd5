"""Lists, ranges, cases and overrides, and the defaults that depend on the task."""

import re

import numpy as np
import pytest

from rlexp import InputError
from rlexp.results.records import Record
from rlexp.spec.bundled import bundled_specs
from rlexp.spec.load import load_spec
from rlexp.spec.overrides import parse_assignment
from rlexp.spec.writing import spec_of, to_yaml

BASE = {"env": "mountain_car", "agent": {"name": "sarsa", "alpha": 0.1}, "episodes": 5}


def configs(*assignments, **keys):
    spec = {key: value for key, value in (BASE | keys).items() if value is not None}
    return [e.config for e in load_spec(spec, list(map(parse_assignment, assignments))).entries]


def test_lists_multiply_and_a_step_size_can_follow_the_tilings():
    found = configs(
        features={"name": "tiles", "tilings": [4, 8], "tiles_per_dim": [4, 7]},
        agent={"name": "sarsa", "alpha": ["0.5/tilings", 0.01]},
    )
    pairs = [(c.features["tilings"], c.agent["alpha"]) for c in found]
    assert pairs == [(4, 0.125), (4, 0.01), (8, 0.0625), (8, 0.01)]
    assert {tuple(c.features["tiles_per_dim"]) for c in found} == {(4, 7)}


def test_a_list_of_lists_sweeps_a_key_that_is_a_list():
    found = configs(features={"name": "mlp", "layers": [[8], [4, 4]]})
    assert [c.features["layers"] for c in found] == [[8], [4, 4]]
    typed = configs("features=mlp", "features.layers=[8],[4,4]")
    assert [c.name for c in typed] == [c.name for c in found]


def test_ranges():
    ranged = {"from": "2^-7", "to": "2^-2", "num": 6, "scale": "log"}
    powers = [2.0**k for k in range(-7, -1)]
    assert [c.agent["alpha"] for c in configs(agent={"name": "sarsa", "alpha": ranged})] == powers
    assert [c.agent["alpha"] for c in configs("agent.alpha=2^-7:2^-2:6")] == powers
    assert [c.agent["alpha"] for c in configs("agent.alpha=1e-3:0.1:3")] == [0.001, 0.01, 0.1]
    odd = [c.agent["alpha"] for c in configs("agent.alpha=0.1/8:1/8:4")]
    np.testing.assert_allclose(odd, np.geomspace(0.1, 1, 4) / 8, rtol=1e-11)
    linear = configs(agent={"name": "sarsa", "alpha": 1, "n": {"from": 1, "to": 7, "num": 4}})
    assert [c.agent["n"] for c in linear] == [1, 3, 5, 7]


def test_a_range_of_fractions_is_shown_as_fractions():
    entries = load_spec(BASE, [parse_assignment("agent.alpha=1/16:1/4:3")]).entries
    assert [entry.written["agent.alpha"] for entry in entries] == ["1/16", "1/8", "1/4"]
    assert [entry.config.agent["alpha"] for entry in entries] == [1 / 16, 1 / 8, 1 / 4]


@pytest.mark.parametrize(
    ("typed", "seeds"),
    [
        ("1:5:5", [1, 2, 3, 4, 5]),
        ("5:1:5", [5, 4, 3, 2, 1]),
        ("0:6:4", [0, 2, 4, 6]),
        ("1:16:5", [1, 2, 4, 8, 16]),
    ],
)
def test_a_range_of_whole_numbers_has_as_many_as_were_asked_for(typed, seeds):
    assert [config.seed for config in configs(f"seed={typed}")] == seeds
    with pytest.raises(InputError, match="does not hold 20 different"):
        configs(f"seed={typed[:-1]}20")


@pytest.mark.parametrize(
    ("beta", "factors"),
    [
        ("4*alpha", [4]),
        ("Alpha / 2", [0.5]),
        ("alpha,alpha*2", [1, 2]),
        ("alpha/4:alpha:3", [0.25, 0.5, 1]),
    ],
)
def test_a_setting_may_be_a_multiple_of_another(beta, factors):
    agent = {"name": "tdc", "alpha": [0.01, 0.03]}
    found = configs(f"agent.beta={beta}", env="random_walk", agent=agent)
    pairs = [(config.agent["alpha"], config.agent["beta"]) for config in found]
    assert pairs == [(alpha, alpha * factor) for alpha in (0.01, 0.03) for factor in factors]


@pytest.mark.parametrize("name", ["actor_critic", "greedy_gq"])
def test_a_default_that_follows_alpha_does_not_split_a_sweep(name):
    spec = load_spec(BASE | {"agent": {"name": name, "alpha": [0.1, 0.2]}})
    assert len({Record.of(entry).apart_from("agent.alpha") for entry in spec.entries}) == 1


def test_a_varied_entry_is_the_one_that_the_spec_would_give():
    def entry(alpha):
        agent = {"name": "tdc", "alpha": alpha, "beta": "alpha/3"}
        return load_spec(
            BASE | {"env": "random_walk", "features": "tiles", "agent": agent}
        ).entries[0]

    doubled = entry("0.1/tilings").scaled("agent.alpha", 2)
    assert doubled.config.name == entry("0.2/tilings").config.name
    assert doubled.written == entry("0.2/tilings").written


def test_a_key_goes_to_the_agents_that_take_it():
    found = configs("agent.n=2,4", agent={"name": ["sarsa", "mc_control"], "alpha": 0.1})
    assert [(c.agent["name"], c.agent.get("n")) for c in found] == [
        ("sarsa", 2),
        ("sarsa", 4),
        ("mc_control", None),
    ]
    with pytest.raises(InputError, match=r"--set agent\.beta: agent\.beta: not a key of sarsa"):
        configs("agent.beta=0.1")


def test_cases_lie_over_the_spec_and_overrides_over_both():
    cases = [{"label": "a"}, {"features": "fourier", "agent": {"alpha": 5e-5}, "steps": 7}]
    features = {"name": "tiles", "tilings": 4}
    first, second = configs("agent.epsilon=0", cases=cases, features=features)
    assert (first.features["tilings"], first.agent["alpha"], first.budget.number) == (4, 0.1, 5)
    assert (second.features["name"], second.agent["alpha"]) == ("fourier", 5e-5)
    assert second.budget == (7, "steps")
    assert first.agent["epsilon"] == second.agent["epsilon"] == 0
    assert {c.agent["alpha"] for c in configs("agent.alpha=0.3", cases=cases)} == {0.3}


def test_an_override_of_one_of_the_kwargs_keeps_the_others():
    env = {"name": "FrozenLake-v1", "kwargs": {"map_name": "8x8"}}
    found = configs("env.kwargs.is_slippery=true,false", env=env)
    assert [c.env["kwargs"] for c in found] == [
        {"map_name": "8x8", "is_slippery": slippery} for slippery in (True, False)
    ]


@pytest.mark.parametrize(
    ("env", "agent", "gamma", "cap", "every"),
    [
        ("mountain_car", "sarsa", 1, 10_000, None),
        ("cart_pole", "sarsa", 1, 500, None),
        ("FrozenLake-v1", "sarsa", 0.99, 100, None),
        ("FrozenLake-v1", "td", 0.99, None, 3),
        ("random_walk", "td", 1, None, 3),
        ("baird", "td", 0.99, None, 3),
        ("two_loops", "differential_sarsa", None, None, 3),
    ],
)
def test_defaults_that_depend_on_the_task(env, agent, gamma, cap, every):
    (config,) = configs(env=env, agent={"name": agent, "alpha": 0.1}, episodes=None, steps=2500)
    assert (config.agent.get("gamma"), config.max_episode_steps, config.record_every) == (
        gamma,
        cap,
        every,
    )


@pytest.mark.parametrize(
    ("given", "policies"),
    [({}, ("solid", "mostly_dashed")), ({"policy": "Solid"}, ("solid", "solid"))],
)
def test_baird_is_off_policy_unless_a_policy_is_set(given, policies):
    (config,) = configs("steps=1", env="baird", agent={"name": "td", "alpha": 0.1} | given)
    assert (config.agent["policy"], config.agent["behavior"]) == policies


@pytest.mark.parametrize(
    ("env", "features", "agent", "reason"),
    [
        ("two_loops", "tabular", {"name": "sarsa"}, "needs a `gamma` below 1"),
        ("two_loops", "tabular", {"name": "mc_control", "gamma": 0.9}, "max_episode_steps"),
        ("mountain_car", "tiles", {"name": "differential_sarsa"}, "tasks that never end"),
        ("mountain_car", "mlp", {"name": "sarsa", "lambda": 0.9, "trace": "true_online"}, "linear"),
        ("mountain_car", "rbf", {"name": "sarsa", "lambda": 0.9, "trace": "replacing"}, "binary"),
        ("mountain_car", "tiles", {"name": "sarsa", "lambda": 0.9, "n": 2}, "alternatives"),
        ("mountain_car", "tiles", {"name": "oracle"}, "finite task"),
        ("mountain_car", "tiles", {"name": "td", "policy": "uniform"}, "does not always end"),
        ("baird", "baird", {"name": "td", "behavior": "dashed"}, "never takes the action 'solid'"),
        ("random_walk", "baird", {"name": "td"}, "the task has 19 states"),
        ("random_walk", "tabular", {"name": "td", "init_weights": [1, 2]}, "need 19"),
        ("random_walk", "tabular", {"name": "lstd"}, "not a key of lstd"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(env, features, agent, reason):
    with pytest.raises(InputError, match=reason):
        configs("steps=1", env=env, features=features, agent=agent | {"alpha": 0.1})


@pytest.mark.parametrize(
    "keys",
    [
        {"cases": [{"agent": {"name": "mc_control", "n": 4}}, {}]},
        {"cases": [{"features": {"name": "fourier", "tilings": 4}}, {"features": "tiles"}]},
        {"agent": [BASE["agent"], {"name": "mc_control", "alpha": 0.1, "n": 4}]},
    ],
)
def test_a_key_written_for_one_part_is_not_excused_by_another(keys):
    with pytest.raises(InputError, match=r"not a key of (mc_control|fourier), but of"):
        configs(**keys)


def test_an_override_may_replace_a_cases_key_or_its_agent():
    cases = [{"agent": {"n": 4}}]
    assert [c.agent["n"] for c in configs("agent.n=2", cases=cases)] == [2]
    assert [c.agent["name"] for c in configs("agent=mc_control", cases=cases)] == ["mc_control"]


def test_cases_that_come_to_the_same_keep_their_labels_and_may_not_differ_in_metric():
    cases = [{"label": "a", "runs": 2}, {"label": "b", "runs": 5, "agent": {"epsilon": 0.1}}]
    (entry,) = load_spec(BASE | {"cases": cases}).entries
    assert (entry.label, entry.runs) == ("a = b", 5)
    with pytest.raises(InputError, match="scoring by steps and return"):
        configs(cases=[{}, {"metric": "return"}])


@pytest.mark.parametrize(
    ("assignment", "labels"),
    [
        ("agent.name=sarsa", ["on", "off (with sarsa)"]),
        ("agent.epsilon=0.5", ["on", "off (with epsilon 0.5)"]),
        ("agent.epsilon=0,0.5", ["on", "on", "off", "off"]),
        ("runs=3", ["on", "off"]),
    ],
)
def test_a_label_says_when_the_command_line_overrules_its_case(assignment, labels):
    cases = [
        {"label": "on", "agent": "sarsa"},
        {"label": "off", "agent": {"name": "q_learning", "alpha": 0.2, "epsilon": 0}, "runs": 2},
    ]
    spec = load_spec(BASE | {"cases": cases}, [parse_assignment(assignment)])
    assert [entry.label for entry in spec.entries] == labels


def test_episodes_of_a_task_that_never_ends_stay_the_unit_of_other_keys():
    agent = {"name": "sarsa", "alpha": 0.1, "gamma": 0.9, "epsilon_end": 0, "decay_over": 3}
    keys = {"max_episode_steps": 10, "record_every": 2, "snapshots": [4, "7 steps"]}
    (config,) = configs(env="two_loops", agent=agent, **keys)
    assert (config.budget, config.agent["decay_over"], config.record_every) == (
        (50, "steps"),
        30,
        20,
    )
    assert config.snapshots == ((7, "steps"), (40, "steps"))


def test_one_of_the_kwargs_may_be_a_list():
    (config,) = configs("env.kwargs.desc=[SF, FG]", env="FrozenLake-v1")
    assert config.env["kwargs"] == {"desc": ["SF", "FG"]}
    with pytest.raises(InputError, match="kwargs: must be a mapping"):
        configs("env.kwargs=3", env="FrozenLake-v1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_stored_text_is_the_file_as_written(tmp_path, encoding):
    text = "# Why\nname: 007\nenv: mountain_car\nagent: {name: sarsa, alpha: 0.00001}\nsteps: 5\n"
    (tmp_path / "spec.yaml").write_text(text, encoding)
    spec = load_spec(tmp_path / "spec.yaml", [parse_assignment("runs=2")])
    assert spec.source == text + "# overridden: runs = 2\n"


def test_a_large_table_in_many_configurations_is_refused():
    env = {"name": "mdp", "start": [1], "transitions": [[0, 0, "end", 0.002, 0]] * 500}
    with pytest.raises(InputError, match="each of 4,000 configurations"):
        configs(env=env, seed=list(range(4000)))


NATIVE = [
    name for name, path in bundled_specs().items() if not re.search(rb"-v\d", path.read_bytes())
]


@pytest.mark.parametrize("name", NATIVE)
def test_an_entry_is_the_same_when_it_is_reread_or_written_out(name, tmp_path):
    """`sweep` and `tune` depend on this, for every kind of part."""
    *_, entry = load_spec(name).entries
    (tmp_path / "out.yaml").write_text(to_yaml(spec_of([entry], name, "")), "utf-8")
    (written,) = load_spec(tmp_path / "out.yaml").entries
    assert entry.config.name == entry.varied({}).config.name == written.config.name
    assert (entry.label, entry.runs, entry.metric) == (written.label, written.runs, written.metric)
