from itertools import product

import numpy as np
import pytest
from exact_tasks import END, dense_chain, limiting, random_task, task
from numpy.testing import assert_allclose

from rlexp.core.errors import InputError
from rlexp.exact.grid import grid_values
from rlexp.exact.optimal import critical_discount, discount_sweep, optimal, optimal_gain


def every_chain(mdp, epsilon=0.0):
    tables = np.eye(mdp.actions) * (1 - epsilon) + epsilon / mdp.actions
    choices = product(range(mdp.actions), repeat=mdp.states)
    return {choice: dense_chain(mdp, tables[list(choice)]) for choice in choices}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("gamma", [0.0, 0.9, 1.0])
def test_no_policy_beats_the_optimum(seed, gamma):
    mdp = random_task(np.random.default_rng(seed), 5, ending=0.05)
    values = {
        choice: np.linalg.solve(np.eye(5) - gamma * P, r)
        for choice, (P, r) in every_chain(mdp).items()
    }
    best = optimal(mdp, gamma)
    assert_allclose(best.values, np.max(list(values.values()), axis=0))
    assert_allclose(best.values, values[tuple(best.policy)])
    assert_allclose(best.values, best.action_values.max(axis=1))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("epsilon", [0.0, 0.2])
def test_no_policy_beats_the_optimal_gain(seed, epsilon):
    # Deterministic moves make periodic chains, often with several classes.
    rng = np.random.default_rng(seed)
    rows = [(s, a, rng.integers(5), 1, rng.integers(4)) for s, a in np.ndindex(5, 2)]
    mdp = task(rows, np.full(5, 0.2))
    gains = {c: mdp.start @ limiting(P) @ r for c, (P, r) in every_chain(mdp, epsilon).items()}
    best = optimal_gain(mdp, epsilon)
    assert best.gain == pytest.approx(max(gains.values()))
    assert best.gain == pytest.approx(gains[tuple(best.policy)])


@pytest.mark.parametrize(("loop", "leave"), [(0, 1), (1, 0)])
@pytest.mark.parametrize("prize", [1, -1])
def test_a_free_loop_is_left_only_for_a_prize(loop, leave, prize):
    # The bait makes leaving look good at any finite horizon.
    rows = [(0, loop, 0, 1, 0), (0, leave, 1, 1, 5)] + [(1, a, END, 1, prize - 5) for a in (0, 1)]
    best = optimal(task(rows, [1, 0]), 1.0)
    assert best.start_value == pytest.approx(max(prize, 0))
    assert best.policy[0] == (leave if prize > 0 else loop)


@pytest.mark.parametrize(
    "rows",
    [[(0, 0, 0, 1, 1), (0, 1, END, 1, 5)], [(0, 0, 0, 1, -1), (0, 1, 0, 1, -2)]],
)
def test_unbounded_values_are_refused(rows):
    with pytest.raises(InputError, match="unbounded"):
        optimal(task(rows, [1]), 1.0)


def test_a_slippery_corridor_too_long_for_value_iteration():
    states, rows = 1500, []
    for s, a in np.ndindex(states, 2):
        forward = (0.45, 0.55)[a]
        rows.append((s, a, s + 1 if s + 1 < states else END, forward, -1))
        rows.append((s, a, max(s - 1, 0), 1 - forward, -1))
    best = optimal(task(rows, np.eye(1, states)[0]), 1.0)
    # Ten steps a state at this drift, less what the wall saves.
    assert best.start_value == pytest.approx(-(10 * states - 45))


def now_or_later(later):
    """1 every step, or `later` every second step, which discounting prefers if γ later > 1 + γ."""
    rows = [(0, 0, 0, 1, 1), (0, 1, 1, 1, 0), (1, 0, 0, 1, later), (1, 1, 0, 1, later)]
    return task(rows, [1, 0])


def test_a_low_discount_falls_short():
    low, high = discount_sweep(now_or_later(3), [0.4, 0.6])
    assert (low.policy[0], low.falls_short, high.policy[0], high.falls_short) == (0, True, 1, False)
    assert_allclose([low.gain, high.gain], [1, 1.5])
    assert_allclose([low.mean_value, high.mean_value], [1 / 0.6, 1.5 / 0.4])
    assert_allclose([low.scaled_gain, high.scaled_gain], [1 / 0.6, 1.5 / 0.4])


def test_critical_discount():
    assert critical_discount(now_or_later(3)) == pytest.approx(1 / 2)
    assert critical_discount(now_or_later(2.001)) == pytest.approx(1 / 1.001)
    assert critical_discount(now_or_later(1.5)) is None


def test_a_grid_counts_the_steps_to_a_corner():
    def step(state, action):
        following = np.minimum(state + np.eye(2)[:, action] * [[1], [2]], [[4], [8]])
        return following, -np.ones(len(action)), following.sum(axis=0) == 12

    solution = grid_values(step, [0, 0], [4, 8], 2, 1.0, 5)
    x, y = np.meshgrid(*solution.axes, indexing="ij")
    assert_allclose(solution.values, -np.maximum(4 - x + (8 - y) / 2, 1))
    assert solution.greedy(np.array([[4, 0.5], [1.5, 8]])).tolist() == [1, 0]


def test_a_grid_is_exact_on_values_that_are_multilinear():
    def step(state, action):
        return state * [[0.3], [0.7]], state.prod(axis=0), np.zeros(len(action), bool)

    solution = grid_values(step, [-1, 0], [2, 1], 1, 0.5, 4)
    assert_allclose(solution.values, np.outer(*solution.axes) / (1 - 0.5 * 0.21), atol=1e-6)


def test_a_grid_that_never_ends_is_refused():
    def step(state, action):
        return state, -np.ones(len(action)), np.zeros(len(action), bool)

    with pytest.raises(InputError, match="never reach the end"):
        grid_values(step, [0], [1], 1, 1.0, 2)


def grid_world(side, slip, reward_for_goal, reward_otherwise):
    """From one corner to the other. A move that slips goes in a random direction."""
    rows = []
    for state, action, (move, offset) in product(
        range(side**2), range(4), enumerate([(0, 1), (1, 0), (0, -1), (-1, 0)])
    ):
        row, column = np.clip(np.add(divmod(state, side), offset), 0, side - 1)
        goal = row == column == side - 1
        outcome = END if goal else row * side + column, slip / 4 + (1 - slip) * (move == action)
        rows.append([state, action, *outcome, reward_for_goal if goal else reward_otherwise])
    return task(rows, np.eye(side**2)[0])


@pytest.mark.parametrize(("slip", "rewards"), [(0, (1, 0)), (0.2, (1, 0)), (0.2, (-1, -1))])
def test_an_undiscounted_grid_takes_few_rounds(monkeypatch, slip, rewards):
    mdp = grid_world(25, slip, *rewards)
    monkeypatch.setattr("rlexp.exact.policy_iteration.MOST_EVALUATED", 10 * mdp.states)
    best = optimal(mdp, 1.0)
    assert_allclose(best.values, best.action_values.max(axis=1))
    if rewards == (1, 0):
        assert_allclose(best.values, 1)


def test_a_search_that_would_take_too_long_is_refused(monkeypatch):
    monkeypatch.setattr("rlexp.exact.policy_iteration.WARM_UP_WORK", 0)
    monkeypatch.setattr("rlexp.exact.policy_iteration.MOST_EVALUATED", 100)
    with pytest.raises(InputError, match="still improving after 2 rounds"):
        optimal(grid_world(10, 0, 1, 0), 0.9)
