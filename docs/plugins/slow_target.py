"""An agent: Q-learning that bootstraps from a slowly moving copy of its weights."""

import rlexp


@rlexp.register("slow_target")
class SlowTarget(rlexp.Control):
    """Linear Q-learning with target weights that trail the learned ones."""

    tau: rlexp.Floats = rlexp.param(0.1, "How fast the target weights follow", gt=0, le=1)
    linear_only = True

    def setup(self):
        self.slow = self.values.w.copy()

    def update(self, step):
        w = self.values.w
        value, x = self.values.at(step.x, step.action)
        greedy = self.values.of(step.x_next).argmax(0)
        _, x_next = self.values.at(step.x_next, greedy)
        delta = step.reward + step.discount * x_next.dot(self.slow) - value
        x.add_to(w, step.alpha * delta)
        self.slow += step.unless_idle(self.tau)[:, None] * (w - self.slow)
