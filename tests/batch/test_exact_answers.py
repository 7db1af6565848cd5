"""Batch agents against answers that are worked out in another way."""

import numpy as np
import pytest
from batch_kit import ACTIONS, EVERY_STATE, GAMMA, STATES, fit, fixed_point, random_log, saved
from scipy.special import logsumexp, softmax

import rlexp
from rlexp.envs.car_on_hill import CarOnHill

SEEDS = range(3)
ONE_HOT = {"name": "matrix", "rows": np.eye(STATES).tolist()}
PAIRS = {"name": "matrix", "action_rows": np.eye(18).reshape(STATES, ACTIONS, -1).tolist()}
EXACT_FITS = [
    *(("fqi", f) for f in ("tabular", ONE_HOT, PAIRS, {"name": "neighbors", "k": 1})),
    *(("fqi", {"name": "trees", "trees": 1, "frozen": frozen}) for frozen in (False, True)),
    *(("lspi", features) for features in ("tabular", ONE_HOT, PAIRS)),
]


@pytest.mark.parametrize(("seed", "name", "features"), [(i, *f) for i, f in enumerate(EXACT_FITS)])
def test_the_optimum_of_the_logs_own_task(tmp_path, seed, name, features):
    log, agent = random_log(seed), {"name": name, "gamma": GAMMA}
    run, learned = fit(data=saved(log, tmp_path), features=features, agent=agent, iterations=90)
    q = fixed_point(log, lambda q: q.max(1))
    assert pytest.approx(q, abs=1e-8) == learned.predict(EVERY_STATE).T
    begins = (log.terminated | log.truncated).shift(fill_value=True)
    assert run.columns["start_value"][-1] == pytest.approx(q.max(1)[log.state[begins]].mean())


@pytest.mark.parametrize("seed", SEEDS)
def test_fqe_gives_the_policys_values(tmp_path, seed):
    log, pi = random_log(seed), np.random.default_rng(seed).dirichlet([1] * ACTIONS, STATES)
    agent = {"name": "fqe", "gamma": GAMMA, "policy": {"table": pi.tolist()}}
    _, learned = fit(data=saved(log, tmp_path), agent=agent, iterations=90)
    q = fixed_point(log, lambda q: (pi * q).sum(1))
    assert pytest.approx(q, abs=1e-8) == learned.predict(EVERY_STATE).T


def test_sbeed_reaches_the_smoothed_optimum_only_at_eta_1(tmp_path):
    log = random_log(0, rows=200)
    q = fixed_point(log, lambda q: logsumexp(q, 1))
    steps = {"alpha": 1, "alpha_end": 0.001, "batch_size": 256, "updates": 300}
    agent = {"name": "sbeed", "gamma": GAMMA, "temperature": 1, **steps}
    _, learned = fit(data=saved(log, tmp_path), agent=agent, iterations=8)
    assert learned.predict(EVERY_STATE)[0] == pytest.approx(logsumexp(q, 1), abs=0.1)
    assert pytest.approx(softmax(q, 1), abs=0.03) == learned.probabilities(EVERY_STATE).T
    _, biased = fit(data=saved(log, tmp_path), agent=agent | {"eta": 0}, iterations=2)
    assert abs(biased.predict(EVERY_STATE)[0] - logsumexp(q, 1)).min() > 0.5


def test_a_network_fits_the_optimum(tmp_path):
    log = random_log(1)
    agent = {"name": "fqi", "gamma": GAMMA, "alpha": 0.02, "alpha_end": 1e-4, "updates": 40}
    features = {"name": "mlp", "layers": [16]}
    _, learned = fit(data=saved(log, tmp_path), features=features, agent=agent, iterations=30)
    q = fixed_point(log, lambda q: q.max(1))
    assert abs(learned.predict(EVERY_STATE).T - q).max() < 0.1 * np.ptp(q)


@pytest.mark.parametrize(
    "agent",
    [
        {"name": "lstd"},
        {"name": "lstd", "lambda": 0.6},
        {"name": "batch_mc", "visit": "every"},
        {"name": "batch_mc", "visit": "first"},
    ],
    ids=str,
)
def test_least_squares_prediction_off_policy(tmp_path, agent):
    log, rng = random_log(2), np.random.default_rng(2)
    x, pi = rng.normal(size=(STATES, 3)), rng.dirichlet([9] * ACTIONS, STATES)
    A, b = np.zeros((3, 3)), np.zeros(3)
    for _, episode in log.groupby(
        (log.terminated | log.truncated).shift(fill_value=False).cumsum()
    ):
        rows, z = list(episode.itertuples()), np.zeros(3)
        rho = [pi[row.state, row.action] * ACTIONS for row in rows]
        for t, row in enumerate(rows):
            if agent["name"] == "lstd":
                z = rho[t] * (GAMMA * agent.get("lambda", 0) * z + x[row.state])
                used = [row]
            else:
                seen = agent["visit"] == "first" and row.state in [r.state for r in rows[:t]]
                z, used = np.prod(rho[t:]) * x[row.state] * (not seen), rows[t:]
            tail = GAMMA ** len(used) * (not used[-1].terminated) * x[used[-1].next_state]
            A += np.outer(z, x[row.state] - tail)
            b += z * sum(GAMMA**k * later.reward for k, later in enumerate(used))
    agent = agent | {"gamma": GAMMA, "policy": {"table": pi.tolist()}, "behavior": "uniform"}
    features = {"name": "matrix", "rows": x.tolist()}
    run, _ = fit(data=saved(log, tmp_path), features=features, agent=agent)
    assert run.arrays["weights"] == pytest.approx(np.linalg.solve(A, b))


def test_lspi_on_the_chains_own_probabilities(tmp_path):
    """Ten rows for each state and action, nine of which go the chosen way."""
    rows = [
        f"{s},{a},{int(s in (1, 2))},{np.clip(s + (2 * a - 1) * (1 if i else -1), 0, 3)},0"
        for s, a, i in np.ndindex(4, 2, 10)
    ]
    (path := tmp_path / "log.csv").write_text(
        "\n".join(["state,action,reward,next_state,terminated", *rows])
    )
    features = {"name": "polynomial", "order": 2}
    run, learned = fit(env="chain_walk", data={"file": str(path)}, features=features, agent="lspi")
    q = learned.predict(np.arange(4)[None]).T
    assert q[:2].ravel() == pytest.approx([6.177019, 6.847826, 7.400621, 7.624224], abs=5e-7)
    assert q[2:] == pytest.approx(q[1::-1, ::-1])
    assert run.columns["discounted_return"][-1] == pytest.approx(8.6)
    assert run.columns["change"][-1] == 0


def test_the_chains_exact_values():
    def solved(states=4, **agent):
        env = {"name": "chain_walk", "states": states}
        return rlexp.solve({"env": env, "agent": agent or "lspi"})[0]

    assert solved()["optimal_values"] == pytest.approx([8.1, 9.1, 9.1, 8.1])
    for states, known in {20: [9.0226, 2.8820, 5.4212], 50: [1.5333, 4.8002, 2.3524]}.items():
        values = solved(states)["optimal_values"]
        assert [values[0], values[9], np.mean(values)] == pytest.approx(known, abs=5e-5)
    for temperature, first, right in [(1, 12.06594, 0.67261), (0.1, 8.10075, 0.99925)]:
        answer = solved(name="sbeed", temperature=temperature)
        assert answer["smoothed_values"][:2] == pytest.approx([first, first + 1], abs=5e-6)
        assert answer["smoothed_policy"][0][1] == pytest.approx(right, abs=5e-6)


def test_the_cars_step_and_its_ends():
    car = CarOnHill()
    states = np.array([[-0.5, 0.99, -0.99, 0.99], [0, 1, -1, 2.99]])
    following, reward, ends = car.step(states, np.array([1, 1, 0, 1]), None)
    assert following[:, 0] == pytest.approx([-0.4805115, 0.38708314], abs=5e-8)
    assert (reward.tolist(), ends.tolist()) == ([0, 1, -1, -1], [False, True, True, True])
    assert len({*map(tuple, car.test_states.T)}) == 289
