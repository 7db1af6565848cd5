"""An environment: walk along a line against gusts of wind."""

import numpy as np

import rlexp


@rlexp.register("windy_line")
class WindyLine(rlexp.Environment):
    """Reach the right end of the line. Every step pays -1."""

    wind: float = rlexp.param(0.05, "The strongest gust", ge=0)

    space = rlexp.Space.box({"position": (0.0, 1.0)})
    actions = ("left", "right")
    step_draws = 1  # uniform numbers that each step is given

    def start(self, u):
        return 0.2 * u

    def step(self, state, action, u):
        move = np.where(action == 1, 0.05, -0.05)
        position = np.clip(state + move - self.wind * u, 0.0, 1.0)
        return position, -1.0, position[0] >= 1
