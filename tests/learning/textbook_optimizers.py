"""The optimizers as their papers state them, for one run."""

import numpy as np


class Optimizer:
    def __init__(self, settings):
        self.p, self.m, self.v, self.t = settings or {"name": "sgd", "clip": None}, 0, 0, 0

    def step(self, alpha, g):
        p, self.t = self.p, self.t + 1
        if p["clip"] and np.linalg.norm(g) > p["clip"]:
            g = g * p["clip"] / np.linalg.norm(g)
        if p["name"] == "adam":
            self.m = p["beta1"] * self.m + (1 - p["beta1"]) * g
            self.v = p["beta2"] * self.v + (1 - p["beta2"]) * g**2
            m, v = self.m / (1 - p["beta1"] ** self.t), self.v / (1 - p["beta2"] ** self.t)
            return alpha * m / (np.sqrt(v) + p["eps"])
        if p["name"] == "rmsprop":
            self.v = p["beta2"] * self.v + (1 - p["beta2"]) * g**2
        elif p["name"] == "adagrad":
            self.v = self.v + g**2
        else:
            return alpha * g
        return alpha * g / (np.sqrt(self.v) + p["eps"])


def optimized(values, settings, p):
    """A class of values whose `w += α g`, as the boxes write it, goes through an optimizer."""

    class Weights(np.ndarray):
        def __iadd__(self, change):
            return np.add(self, optimizer.step(p.alpha, np.asarray(change) / p.alpha))

        def __array_wrap__(self, array, context=None, return_scalar=False):
            return array[()] if return_scalar else np.asarray(array).view(Weights)

    class Optimized(values):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.w, self.optimizer_settings = self.w.view(Weights), settings

    optimizer = Optimizer(settings)
    return Optimized if settings else values
