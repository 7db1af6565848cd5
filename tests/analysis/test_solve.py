import json

import numpy as np
import pytest
from pytest import approx

from rlexp.api.solving import solve
from rlexp.cli.solving import solve_spec
from rlexp.core.errors import InputError

WALK = {"name": "random_walk", "states": 1000, "jump": 100}
TWO_STATES = {
    "name": "mdp",
    "start": [1, 0],
    "transitions": [[0, 0, 1, 1, -1], [1, 0, 0, 0.5, 0], [1, 0, "end", 0.5, 2]],
}


def digits(value, decimals):
    return approx(value, abs=0.5 * 10.0**-decimals)


def ring(*rewards):
    size = len(rewards)
    rows = [[state, 0, (state + 1) % size, 1, reward] for state, reward in enumerate(rewards)]
    return {"name": "mdp", "start": [1] + [0] * (size - 1), "transitions": rows}


@pytest.fixture
def printed(tmp_path, capsys):
    def run(spec, *assignments):
        (tmp_path / "spec.yaml").write_text(json.dumps(spec))
        solve_spec(str(tmp_path / "spec.yaml"), assignments, as_json=False)
        return capsys.readouterr().out

    return run


def test_thousand_state_walk():
    (found,) = solve({"env": WALK, "features": {"name": "aggregation", "groups": 10}})
    assert found["values"][0] == digits(-0.92196, 5)
    assert found["mean_length"] == digits(83.152, 3)
    assert found["distribution"][499] == digits(0.013692, 6)
    assert found["first_msve"] ** 0.5 == digits(0.40544, 5)
    assert found["best_weights"][::9] == digits([-0.83005, 0.83005], 5)
    assert found["best_msve"] ** 0.5 == digits(0.05438, 5)
    assert found["td_weights"][::9] == digits([-0.69322, 0.73053], 5)
    assert found["td_msve"] ** 0.5 == digits(0.11674, 5)
    assert found["td_stable"] and not found["off_policy"] and "td_bound" not in found


def test_boyan_chain():
    (found,) = solve({"env": "boyan_chain"})
    assert found["td_weights"] == approx([-24, -16, -8, 0], abs=1e-9)


def test_baird_is_unstable_only_off_policy():
    off, on = solve({"env": "baird", "cases": [{"agent": "etd"}, {"agent": {"policy": "dashed"}}]})
    assert off["first_msve"] ** 0.5 == digits(5.3184, 4)
    assert off["off_policy"] and not off["td_stable"] and "td_bound" not in off
    assert off["etd_weights"] == approx(np.array([22] * 6 + [88, -44]) / 13)
    assert off["etd_msve"] == approx(0)
    assert not on["off_policy"] and on["td_stable"]


@pytest.mark.parametrize(
    ("policy", "gain", "hub"), [("left", 0.2, [0.4, 1.4]), ("right", 0.4, [-1.8, -0.8])]
)
def test_two_loops(policy, gain, hub):
    (found,) = solve({"env": "two_loops", "agent": {"policy": policy}})
    assert found["gain"] == approx(gain)
    assert found["differential_action_values"][0] == approx(hub)
    assert found["optimal_gain"] == approx(0.4)


def test_discounting_prefers_the_poorer_loop():
    low, high = solve({"env": "two_loops", "agent": {"name": "q_learning", "gamma": [0.8, 0.9]}})
    assert (low["agent.gamma"], low["optimal_policy"][0], high["optimal_policy"][0]) == (0.8, 0, 1)
    assert low["critical_gamma"] == approx(2**-0.25)
    for row in low["gamma_sweep"]:
        gain = 0.4 if row["gamma"] > 2**-0.25 else 0.2
        assert (row["gain"], row["mean_value"]) == approx((gain, gain / (1 - row["gamma"])))


def test_access_control():
    (found,) = solve({"env": "access_control", "agent": "differential_sarsa"})
    assert found["optimal_gain"] == digits(2.74764, 5)
    assert found["epsilon_gain"] == digits(2.64689, 5)
    accepts = np.reshape(found["optimal_policy"], (11, 4))[1:]
    assert accepts.T.tolist() == [[0] * 10, [0] * 3 + [1] * 7, [1] * 10, [1] * 10]


@pytest.mark.parametrize(
    ("rewards", "gain", "values"),
    [((1, 0), 1 / 2, [1 / 4, -1 / 4]), ((0, 0, 1), 1 / 3, [-1 / 3, 0, 1 / 3])],
)
def test_periodic_rings(rewards, gain, values):
    (found,) = solve({"env": ring(*rewards)})
    assert found["gain"] == approx(gain)
    assert found["differential_values"] == approx(values)


@pytest.mark.parametrize(
    ("env", "gamma", "value"), [("CliffWalking-v1", 1, -13), ("FrozenLake-v1", 0.99, 0.542026)]
)
def test_gymnasium_tables(env, gamma, value):
    (found,) = solve({"env": env, "agent": {"name": "q_learning", "gamma": gamma}})
    assert found["optimal_start_value"] == digits(value, 6)


def test_mountain_car_on_a_grid():
    (found,) = solve({"env": "mountain_car", "agent": "sarsa"})
    assert found["greedy_mean_steps"] == approx(97.8, abs=0.2)
    position, velocity = found["grid"]
    assert np.shape(found["optimal_values"]) == (len(position), len(velocity))
    assert found["optimal_values"][-1][-1] == approx(-1)


def test_a_task_worked_by_hand():
    """v = (-1 + v₁ / 2, 1 + v₀ / 4), d = (1/2, 1/2), x = (1, 2): A = 7/4 and b = 1/2."""
    features = {"name": "matrix", "rows": [[1], [2]]}
    (found,) = solve({"env": TWO_STATES, "features": features, "agent": {"gamma": 0.5}})
    assert found["values"] == approx([-4 / 7, 6 / 7])
    assert found["best_weights"] == approx([8 / 35])
    assert found["td_weights"] == approx([2 / 7])
    assert found["td_msve"] <= found["td_bound"] == approx(2 * found["best_msve"])


def test_action_values_are_fitted_under_the_behaviour():
    agent = {"name": "oracle", "gamma": 0.5, "learns": "action_values"}
    (found,) = solve({"env": "two_loops", "features": "constant", "agent": agent})
    assert found["best_weights"] == approx(found["distribution"] @ np.array(found["action_values"]))


def test_ten_thousand_states():
    (found,) = solve({"env": {"name": "random_walk", "states": 10_000}})
    assert found["td_weights"] == approx(np.linspace(-1, 1, 10_002)[1:-1], abs=1e-7)


def test_what_does_not_matter_is_printed_once(printed):
    spec = {"env": WALK, "features": "aggregation", "agent": {"alpha": [0.1, 0.2]}}
    text = printed(spec, "agent.n=1,4")
    assert text.count("True values") == text.count("Best weights") == 1
    assert [line for line in text.splitlines() if line.startswith("TD's")] == [
        "TD's fixed point (random_walk, n 1)",
        "TD's fixed point (random_walk, n 4)",
    ]
    assert "990 rows are not shown" in text and "RMSVE 0.11674" in text


def test_an_answer_that_is_left_out_spoils_no_other(printed):
    spec = {"env": ["random_walk", "puddle_world"], "features": "mlp"}
    walk, puddle = solve(spec | {"agent": {"gamma": 0.1}})
    assert len(walk["values"]) == 19 and "best_weights" not in walk
    assert "network" in walk["left_out"][0] and "cannot be solved" in puddle["left_out"][0]
    assert "Left out. A network" in printed(spec | {"env": "random_walk"})


def test_a_policy_that_never_terminates():
    with pytest.raises(InputError, match="never terminates"):
        solve({"env": "cliff_walking", "agent": {"policy": {"table": [[1, 0, 0, 0]] * 48}}})


def test_the_command_prints_strict_json(cli, tmp_path):
    (tmp_path / "baird.yaml").write_text("env: baird\nagent: {name: td, alpha: [0.1, 0.2]}")
    done = cli("solve", "baird.yaml", "--json")
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert [(one["agent.alpha"], one["td_stable"]) for one in found] == [(0.1, False), (0.2, False)]


def test_the_command_refuses_a_task_without_a_table(cli, tmp_path):
    (tmp_path / "pole.yaml").write_text("env: cart_pole\nagent: sarsa")
    assert "cart_pole cannot be solved" in cli("solve", "pole.yaml", code=2).stderr


def test_a_huge_penalty_on_a_forbidden_action_blurs_nothing():
    rows = [[0, 0, 0, 1, 1], [0, 1, 1, 1, 0], [1, 0, 0, 1, 3], [1, 1, 1, 1, -1e12]]
    env = {"name": "mdp", "start": [1, 0], "transitions": rows}
    (found,) = solve({"env": env, "agent": {"name": "q_learning", "gamma": 0.6}})
    assert found["critical_gamma"] == approx(0.5)  # where 3 γ / (1 - γ²) = 1 / (1 - γ)
    assert found["optimal_start_value"] == approx(3 * 0.6 / (1 - 0.6**2))


def test_an_unused_state_that_never_ends_is_called_unused():
    env = TWO_STATES | {"start": [1, 0, 0]}
    env["transitions"] = [*env["transitions"], [2, 0, 2, 1, 0]]
    with pytest.raises(InputError, match="No run reaches state 2"):
        solve({"env": env})


def test_optimal_gains_that_differ_by_state_give_no_action_values():
    rows = [[0, 0, 0, 1, 1], [0, 1, 1, 1, 5], [1, 0, 1, 1, 0], [1, 1, 1, 1, 0]]
    env = {"name": "mdp", "start": [1, 0], "transitions": rows}
    (found,) = solve({"env": env, "agent": "differential_q_learning"})
    assert found["optimal_policy"][0] == 0 and "optimal_action_values" not in found
