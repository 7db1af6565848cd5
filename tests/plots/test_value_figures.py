import numpy as np
import pytest
from pytest import approx

import rlexp
from rlexp.core.errors import InputError
from rlexp.plots.kinds import KINDS, ON_REQUEST, plots, render
from rlexp.plots.options import Options
from rlexp.results.stored import Stored

CAR = {
    "env": "mountain_car",
    "agent": {"name": "sarsa", "alpha": ["0.5/8", 1000], "epsilon": 0},
    "runs": 2,
    "steps": 600,
    "snapshots": [300, 428, "50 episodes"],
    "visits": True,
}


def run(folder, **spec):
    return rlexp.run({"runs": 1} | spec, out=folder, workers=1)


def plot(results, kind, **options):
    (only,) = plots(Stored.open(results.path), Options(**options), [kind])
    return only


def panels(figure):
    return {axes.get_title(): axes for axes in figure.axes}


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def notes(axes):
    return [text.get_text() for text in axes.texts]


@pytest.fixture(scope="module")
def car(tmp_path_factory):
    return run(tmp_path_factory.mktemp("car"), **CAR)


def test_only_the_kinds_that_fit_are_offered(car):
    stored = Stored.open(car.path)
    fitting = {name for name, kind in KINDS.items() if list(kind(stored, Options()))}
    assert fitting - ON_REQUEST == {
        "curves",
        "sensitivity",
        "distribution",
        "surface",
        "snapshots",
        "visits",
    }
    assert fitting >= ON_REQUEST


def test_the_surface_is_the_cost_to_go_of_the_chosen_run(car):
    figure = plot(car, "surface", run=1).draw()
    heat, policy = (axes.images[0] for axes in figure.axes if axes.images)
    assert heat.get_extent() == approx([-1.2, 0.5, -0.07, 0.07])
    state = [-1.2 + 1.7 * 45.5 / 120, -0.07 + 0.14 * 62.5 / 120]
    q = car.values(state, 0, run=1)
    assert heat.get_array()[62, 45] == approx(-q.max()) and q.max() < 0
    assert policy.get_array()[62, 45] == q.argmax()
    assert policy.get_array()[0, -1] == 3  # never visited, so the actions tie
    assert notes(panels(figure)["alpha 1000"]) == ["run 1 diverged"]


def test_a_run_or_dimension_that_is_not_there(car):
    with pytest.raises(InputError, match="run 2"):
        plot(car, "surface", run=2)
    with pytest.raises(InputError, match="dimensions are 0 to 1"):
        plot(car, "surface", dims=(0, 2)).draw()


def test_snapshots_say_why_one_is_missing(car):
    axes = plot(car, "snapshots").draw().axes
    names = [one.get_title().splitlines()[-1] for one in axes[:4]]
    assert names == ["step 300", "step 428", "episode 50", "step 600"]
    assert [notes(one) for one in axes] == [[], [], ["not reached"], [], *[["diverged"]] * 4]


def test_the_optimum_shares_its_scale_with_what_was_learned(car):
    best, learned = (a.images[0] for a in plot(car, "optimal").draw().axes if a.images)
    assert best.get_clim() == learned.get_clim()
    assert 90 < best.get_array()[60, 49] < 110  # at rest in the valley
    assert best.get_array()[-1, -1] == approx(1, abs=0.01)


def test_visits_add_up_to_the_steps_taken(car):
    figure = plot(car, "visits").draw()
    visits = [car.arrays(0, number)["visits"] for number in (0, 1)]
    shown = panels(figure)["alpha 0.5/8"].images[0].get_array()
    assert shown.filled(0) == approx(np.mean(visits, 0).T) and shown.sum() == 600
    covered = lines(figure.axes[0])
    assert covered["alpha 0.5/8 (2 runs)"].get_ydata()[[0, -1]] == approx(
        [1 / 1024, np.mean(np.array(visits) > 0)]
    )
    assert "alpha 1000 (2 runs, 2 diverged)" in covered


def test_the_replay_drives_by_the_real_dynamics(car):
    replay = plot(car, "replay")
    figure = replay.draw()
    hill, chart = figure.axes[:2]
    stages = []
    for _ in replay.frames(figure):
        position, velocity = chart.lines[0].get_data()
        assert hill.lines[0].get_xdata() == position[-1:] and position[0] == -0.5
        free = position[1:] > -1.2
        assert np.diff(position)[free] == approx(velocity[1:][free])
        stages.append(chart.get_title())
    assert list(dict.fromkeys(stages)) == ["after step 300", "after step 428", "after step 600"]


def test_a_slice_of_a_task_with_more_dimensions(tmp_path):
    results = run(tmp_path, env="cart_pole", agent={"name": "sarsa", "alpha": 0.01}, steps=200)
    (axes,) = (a for a in plot(results, "surface", dims=(2, 3)).draw().axes if a.get_title())
    left, right, bottom, top = axes.images[0].get_extent()
    state = [0, 0, left + (right - left) * 62.5 / 120, bottom + (top - bottom) * 57.5 / 120]
    assert axes.images[0].get_array()[57, 62] == approx(results.values(state).max())
    assert axes.images[0].get_array()[57, 62] > 0 and axes.get_title().count("= 0") == 2


def test_a_big_sweep_shows_its_best_few(tmp_path):
    agent = {"name": "td", "alpha": [1e-5 * 3**power for power in range(9)]}
    results = run(tmp_path, env="boyan_chain", agent=agent, episodes=3, runs=2)
    values = plot(results, "values")
    assert "6 of 9 configurations" in values.caption
    best = results.summary.nsmallest(6, "mean").sort_index().config
    for axes, config in zip(values.draw().axes, best, strict=False):
        learned = [results.values(range(12), config, number) for number in (0, 1)]
        assert lines(axes)["learned"].get_ydata() == approx(np.mean(learned, 0))
        assert lines(axes)["true"].get_ydata() == approx(np.arange(-24, 0, 2))


def test_action_values_and_rollouts(tmp_path):
    agent = {"name": "oracle", "alpha": 1, "gamma": 0.5, "learns": "action_values"}
    results = run(tmp_path / "q", env="two_loops", agent=agent, steps=500)
    drawn = lines(plot(results, "values").draw().axes[0])
    assert drawn["learned, right"].get_ydata() == approx(drawn["true, right"].get_ydata())
    assert drawn["true, left"].get_ydata()[0] - drawn["true, right"].get_ydata()[0] == approx(7 / 8)

    agent = {"name": "td", "alpha": 1e-9, "init": -7}
    results = run(tmp_path / "car", env="mountain_car", agent=agent, steps=5)
    true, learned = lines(plot(results, "values").draw().axes[0])["learned"].get_data()
    assert learned == approx(-7) and -130 < true.min() < -100 and true.max() == -1


def test_bairds_weights_start_from_the_books_and_diverge(tmp_path):
    agent = {"name": "td", "alpha": [0.01, 1], "expected": True}
    snapshots = {"from": 10, "to": 1000, "num": 100}
    results = run(tmp_path, env="baird", agent=agent, steps=1000, snapshots=snapshots)
    slow, fast = plot(results, "weights").draw().axes
    ends = {name: line.get_ydata()[[0, -1]].round(3).tolist() for name, line in lines(slow).items()}
    assert ends == {
        "$w_{1}$ to $w_{6}$": [1, 114.434],
        "$w_{7}$": [10, 6.850],
        "$w_{8}$": [1, 335.001],
    }
    assert "diverged" in fast.get_title() and fast.get_yscale() == "symlog"
    assert np.isfinite(fast.lines[0].get_ydata()).all()
    assert notes(plot(results, "values").draw().axes[1]) == ["run 0 diverged"]


def test_distance_in_the_geometry_is_rmsve(tmp_path):
    rows = [[0, 0, 1, 1, 1], [1, 0, 2, 1, -1], [2, 0, 0, 0.5, 3], [2, 0, 2, 0.5, 0]]
    results = run(
        tmp_path,
        env={"name": "mdp", "start": [1, 0, 0], "transitions": rows},
        features={"name": "matrix", "rows": [[1, 0], [1, 1], [0, 2]]},
        agent={"name": "td", "alpha": 0.5, "gamma": 0.5, "expected": True},
        steps=300,
    )
    P, r = np.array([[0, 1, 0], [0, 0, 1], [0.5, 0, 0.5]]), np.array([1, -1, 1.5])
    X, d, drop = np.array([[1, 0], [1, 1], [0, 2]]), np.array([1, 1, 2]) / 4, np.eye(3) - P / 2
    v = np.linalg.solve(drop, r)

    def rmsve(left, A, b):
        return np.sqrt(d @ (X @ np.linalg.solve(left.T * d @ A, left.T * d @ b) - v) ** 2)

    marks = lines(plot(results, "geometry").draw().axes[0])
    at = {name: np.ravel(line.get_data_3d()) for name, line in marks.items() if name[0] != "_"}
    true = at.pop("true values")
    assert {name: np.linalg.norm(point - true) for name, point in at.items()} == approx(
        {
            "projection (least MSVE)": rmsve(X, X, v),
            "TD's fixed point": rmsve(X, drop @ X, r),
            "least Bellman error": rmsve(drop @ X, drop @ X, r),
            "learner": results.curves.rmsve.iloc[-1],
        }
    )


def arrows(axes):
    (quiver,) = axes.collections
    found = {}
    for x, y, right, down in zip(quiver.X, quiver.Y, quiver.U, quiver.V, strict=True):
        found.setdefault((y, x), set()).add((np.sign(down), np.sign(right)))
    return found


@pytest.mark.parametrize(
    ("env", "start", "heading", "value", "empty"),
    [
        ("cliff_walking", (3, 0), (-1, 0), -(1 - 0.99**13) / 0.01, (3, 5)),
        ("CliffWalking-v1", (3, 0), (-1, 0), -(1 - 0.99**13) / 0.01, (3, 5)),
        ("FrozenLake-v1", (0, 0), (0, -1), 0.542026, (1, 1)),
    ],
)
def test_grid_maps_point_the_right_way(tmp_path, env, start, heading, value, empty):
    results = run(tmp_path, env=env, agent={"name": "sarsa", "alpha": 1, "gamma": 0.99}, steps=20)
    shown = panels(plot(results, "policy").draw())
    best = shown["optimal, gamma 0.99"]
    assert best.yaxis_inverted() and arrows(best)[start] == {heading}
    assert best.images[0].get_array()[start] == approx(value, abs=1e-6)
    assert empty not in arrows(shown["sarsa"]) and best.images[0].get_array().mask[empty]


def test_access_control_beside_its_optimum(tmp_path):
    agent = {"name": "differential_sarsa", "alpha": 0.1}
    results = run(tmp_path, env="access_control", agent=agent, steps=500)
    best, learned, _, values = plot(results, "policy").draw().axes
    assert best.collections[0].get_array().sum(1).tolist() == [0, 7, 10, 10]
    accepted = learned.collections[0].get_array().T.ravel() == 1
    assert (accepted == results.policy(range(4, 44))).all()
    assert lines(values)["pays 8"].get_ydata() == approx(results.values(range(3, 44, 4)).max(1))


def test_preferences_count_every_run(tmp_path):
    agent = {"name": "q_learning", "alpha": 1, "epsilon": 1}
    cases = [
        {"label": "$x_{", "agent": {"gamma": 0.8}},
        {"label": "far", "agent": {"gamma": 0.9}},
        {"label": "wild", "agent": {"gamma": 0.9, "alpha": 1000}},
    ]
    results = run(tmp_path, env="two_loops", agent=agent, cases=cases, steps=2000, runs=3)
    policy = plot(results, "policy")
    (hub,) = policy.draw().axes
    bars = [(bar.get_label(), bar[0].get_width()) for bar in hub.containers]
    assert bars == [("action left", 1), ("action right", 1), ("diverged", 1)]
    assert notes(hub) == ["optimal: left", "optimal: right", "optimal: right"]
    assert render(policy).startswith(b"\x89PNG")


def test_the_cliff_is_left_out_of_the_surface(tmp_path):
    results = run(tmp_path, env="cliff_walking", agent={"name": "sarsa", "alpha": 0.5}, episodes=2)
    heat = next(axes.images[0] for axes in plot(results, "surface").draw().axes if axes.images)
    assert np.flatnonzero(heat.get_array().mask).tolist() == [*range(37, 48)]


def test_customers_never_seen_are_not_shown_as_rejected(tmp_path):
    agent = {"name": "differential_sarsa", "alpha": 0.01}
    results = run(tmp_path, env="access_control", agent=agent, steps=3)
    learned = plot(results, "policy").draw().axes[1].collections[0].get_array()
    assert np.count_nonzero(learned == 2) >= 40 - 3
