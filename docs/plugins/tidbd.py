"""An agent that logs a quantity of its own: TD(lambda) that learns a step size for each weight."""

import numpy as np

import rlexp


@rlexp.register("tidbd")
class TIDBD(rlexp.Prediction):
    """Semi-gradient TIDBD(lambda) (Kearney et al. 2018). Every step size starts at `alpha`."""

    theta: rlexp.Floats = rlexp.param(0.01, "The step size of the log step sizes", ge=0)
    lambda_: rlexp.Floats = rlexp.param(0.0, "How slowly the trace decays", ge=0, le=1)
    linear_only = True
    columns = (rlexp.Column("mean_alpha", "Mean step size", log_scale=True),)

    def setup(self):
        self.z, self.h = self.values.zeros(), self.values.zeros()
        self.beta = self.values.zeros() + np.log(self.alpha)[:, None]

    @property
    def mean_alpha(self):
        return np.exp(self.beta).mean(1)

    def update(self, step):
        value, gradient = self.values.at(step.x, step.action)
        x = step.unless_idle(gradient.as_vector(self.values.w))
        delta = step.unless_idle(step.target - value)[:, None]
        self.beta += self.theta[:, None] * delta * x * self.h
        alpha = np.exp(self.beta)
        self.z = step.weigh(self.gamma * self.lambda_ * self.z.T + x.T).T
        self.values.w += alpha * delta * self.z
        self.h = self.h * np.maximum(0, 1 - alpha * x * self.z) + alpha * delta * self.z

    def restart(self, lanes):
        self.z[lanes] = 0
