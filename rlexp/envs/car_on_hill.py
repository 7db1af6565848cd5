"""The car on the hill."""

import numpy as np

from rlexp.core.arrays import ZERO, Bools, Floats, Ints
from rlexp.core.parts import register
from rlexp.core.randomness import fixed_uniform
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

ONE, TWO, FIVE, FIFTEEN, GRAVITY, DT = map(np.array, (1.0, 2.0, 5.0, 15.0, 9.81, 0.001))
FORCE = np.array([-4.0, 4.0])
SUBSTEPS = 100
BOTTOM = np.array([[-0.5], [0.0]])


def _test_states() -> Floats:
    """The paper's grid: the usual start first, and then in an order that spreads any few out."""
    grid = np.mgrid[-8:9, -8:9].reshape(2, -1) * [[0.125], [0.375]]
    order = fixed_uniform("test states", 1, grid.shape[1])[0] - (grid == BOTTOM).all(0)
    states: Floats = grid[:, order.argsort()]
    return states


@register("car_on_hill")
class CarOnHill(Environment):
    """Reach the top of a hill without going too fast (Ernst, Geurts & Wehenkel 2005).

    Passing position 1 pays +1. Passing -1, or a speed of 3, pays -1. Each ends the episode.
    Episodes start at rest at the bottom, and a batch agent is scored from the paper's 289 states.
    """

    space = Space.box({"position": (-1, 1), "speed": (-3, 3)}, walled=True)
    actions = ("left", "right")
    gamma = 0.95
    time_limit = 300  # by then the discount is below a millionth
    largest_reward = 1.0
    step_nanoseconds = 2000

    def setup(self) -> None:
        self.test_states = _test_states()

    def start(self, u: Floats) -> Floats:
        return BOTTOM.repeat(u.shape[1], 1)

    def step(self, state: Floats, action: Ints, u: Floats) -> tuple[Floats, Floats, Bools]:
        state, force = state.copy(), FORCE[action]
        p, s = state
        for _ in range(SUBSTEPS):  # Euler's method; each half of the hill adds 0 on the other half
            right = np.maximum(p, ZERO)
            q = ONE + FIVE * right * right
            slope = ONE / (q * np.sqrt(q))
            curvature = TWO * (p < ZERO) - FIFTEEN * right * slope / q
            slope += TWO * (p - right)
            acceleration = (force - slope * (GRAVITY + s * s * curvature)) / (ONE + slope * slope)
            p += DT * s
            s += DT * acceleration
        lost = (p < -1) | (abs(s) > 3)
        reward = np.where(lost, -1.0, p > 1)
        return state.clip(*self.space.bounds.T[..., None]), reward, reward != 0

    @staticmethod
    def height(position: Floats) -> Floats:
        return np.where(
            position < 0, position**2 + position, position / np.sqrt(1 + 5 * position**2)
        )
