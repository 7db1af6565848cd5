"""The batch jobs in MushroomRL: collect, fit, and score the last policy from the 289 test states.

Arguments: the job (neighbors, trees or lspi), episodes, iterations, runs, and the job's size.
"""

import sys

import numpy as np
from mushroom_rl.algorithms.value import FQI, LSPI
from mushroom_rl.core import Core
from mushroom_rl.environments import CarOnHill
from mushroom_rl.features import Features
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.dataset import compute_J
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.neighbors import KNeighborsRegressor

job, (episodes, iterations, runs, size) = sys.argv[1], map(int, sys.argv[2:])
HALF_RANGE = np.array([1.0, 3.0])
FREQUENCIES = np.pi * np.indices((size + 1, size + 1)).reshape(2, -1)


class Patience:
    """MushroomRL's LSPI has no limit on its iterations, but asks for its tolerance in each."""

    def __init__(self):
        self.left = iterations

    def __call__(self):
        self.left -= 1
        return 1e-2 if self.left >= 0 else np.inf


def fourier(state):
    return np.cos((state / HALF_RANGE + 1).clip(0, 2) / 2 @ FREQUENCIES)


def agent_for(task, policy):
    if job == "lspi":
        count = FREQUENCIES.shape[1]
        shape = {"input_shape": (count,), "output_shape": (2,), "n_actions": 2}
        features = Features(n_outputs=count, function=fourier)
        agent = LSPI(task.info, policy, shape, features=features)
        agent._epsilon = Patience()
        return agent
    model, keys = {
        "neighbors": (KNeighborsRegressor, {"n_neighbors": size}),
        "trees": (ExtraTreesRegressor, {"n_estimators": size}),
    }[job]
    keys |= {"input_shape": (2,), "n_actions": 2}
    return FQI(task.info, policy, model, iterations, keys, quiet=True)


for run in range(runs):
    np.random.seed(run)  # noqa: NPY002 (MushroomRL draws from the global generator)
    task, policy = CarOnHill(horizon=300), EpsGreedy(1.0)
    core = Core(agent_for(task, policy), task)
    core.learn(n_episodes=episodes, n_episodes_per_fit=episodes, quiet=True)
    policy.set_epsilon(0.0)
    starts = np.mgrid[-8:9, -8:9].reshape(2, -1).T * [0.125, 0.375]
    print(np.mean(compute_J(core.evaluate(initial_states=starts, quiet=True), task.info.gamma)))
