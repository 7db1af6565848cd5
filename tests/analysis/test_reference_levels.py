import pytest
from pytest import approx

import rlexp
from rlexp.results.stored import Stored
from rlexp.solutions.reference_levels import reference_levels

# Values (1, 2); an episode visits the states 1 and 2 times on average, and each at least once.
LOOP = {
    "name": "mdp",
    "start": [1, 0],
    "transitions": [[0, 0, 1, 1, -1], [1, 0, 1, 0.5, 1], [1, 0, "end", 0.5, 1]],
}
BEST = (2 / 9) ** 0.5  # at the weight 5/3


def error(weight):
    return ((weight - 1) ** 2 / 3 + (weight - 2) ** 2 * 2 / 3) ** 0.5


@pytest.fixture
def levels(tmp_path):
    def run(**spec):
        rlexp.run({"runs": 1, "steps": 5} | spec, out=tmp_path, workers=1)
        stored = Stored.open(tmp_path)
        return reference_levels(stored, stored.records[0])

    return run


@pytest.mark.parametrize(
    ("agent", "limit"),
    [
        ({"name": "td", "alpha": 0.1}, {"TD's fixed point": error(1)}),
        ({"name": "lstd", "lambda": 1}, {"TD's fixed point": BEST}),
        ({"name": "tdc", "alpha": 0.1}, {"TD's fixed point": error(1)}),
        ({"name": "etd", "alpha": 0.1}, {"emphatic TD's fixed point": error(5 / 3)}),
        ({"name": "mc", "alpha": 0.1}, {"first-visit limit": error(1.5)}),
        ({"name": "mc", "alpha": 0.1, "visit": "every"}, {}),
    ],
)
def test_each_learner_has_its_own_limit(levels, agent, limit):
    found = levels(env=LOOP, features="constant", agent=agent)
    assert found == approx({"best possible": BEST} | limit)


def test_the_unweighted_error_has_its_own_best(levels):
    found = levels(env=LOOP, features="constant", agent="lstd", metric="rms")
    assert found == approx({"best possible": 0.5, "TD's fixed point": 0.5**0.5})


def test_an_unstable_fixed_point_is_called_so(levels):
    assert levels(env="baird", agent={"name": "td", "alpha": 0.01}) == {
        "best possible": 0,
        "TD's fixed point (unstable)": 0,
    }


def test_gains_of_continuing_control(levels):
    found = levels(env="two_loops", agent={"name": "differential_sarsa", "alpha": 0.1})
    assert found == approx({"optimal gain": 0.4, "best at epsilon 0.1": 0.95 * 0.4 + 0.05 * 0.2})


def test_a_network_has_no_floor(levels):
    assert levels(env=LOOP, features="mlp", agent={"name": "td", "alpha": 0.1}) == {}


@pytest.mark.parametrize(("lam", "label"), [(0, ""), (0.5, ", without a time limit")])
def test_a_fixed_point_says_if_cuts_would_move_it(levels, lam, label):
    agent = {"name": "lstd", "lambda": lam}
    found = levels(env=LOOP, features="constant", agent=agent, max_episode_steps=2)
    assert [*found] == ["best possible", f"TD's fixed point{label}"]


def test_runs_that_are_shut_in_different_states_have_no_common_limit(levels):
    rows = [[0, 0, 1, 0.5, 0], [0, 0, 2, 0.5, 0], [1, 0, 1, 1, 1], [2, 0, 2, 1, -1]]
    spec = {"env": {"name": "mdp", "start": [1, 0, 0], "transitions": rows}}
    spec["agent"] = {"name": "td", "alpha": 0.1, "gamma": 0.9}
    assert [*levels(**spec)] == ["best possible"]
    assert "several closed sets of states" in rlexp.solve(spec)[0]["td_caveats"][0]
    assert "TD's fixed point" in levels(**spec, max_episode_steps=3)
