"""Cart-pole balancing."""

import numpy as np

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

CART_MASS, POLE_MASS, HALF_LENGTH = 1.0, 0.1, 0.5
GRAVITY, SECONDS, MASS = map(np.array, (9.8, 0.02, CART_MASS + POLE_MASS))
MOMENT, LENGTH = map(np.array, (POLE_MASS * HALF_LENGTH, HALF_LENGTH * 4 / 3))
LEVER = np.array(MOMENT / MASS)
TRACK, TILT = 2.4, float(np.radians(12))
FORCE = np.array([-10.0, 10.0])


@register("cart_pole")
class CartPole(Environment):
    """Balance a pole on a cart (Barto, Sutton & Anderson 1983), as Gymnasium's CartPole-v1.

    Every step pays +1 until the pole tilts 12 degrees or the cart leaves the track, for at most
    500 steps. The speeds have no limit; their bounds cover what a standing pole reaches.
    """

    space = Space.box(
        {
            "position": (-TRACK, TRACK),
            "velocity": (-3.0, 3.0),
            "angle": (-TILT, TILT),
            "angular velocity": (-3.5, 3.5),
        }
    )
    actions = ("left", "right")
    start_draws = 4
    time_limit = 500
    largest_reward = 1.0
    survival = True

    def start(self, u: Floats) -> Floats:
        return 0.1 * u - 0.05

    def step(self, state: Floats, action: Ints, u: Floats) -> tuple[Floats, float, Bools]:
        velocity, angle, spin = state[1], state[2], state[3]
        sin, cos = np.sin(angle), np.cos(angle)
        push = (FORCE[action] + MOMENT * spin * spin * sin) / MASS
        angular_acceleration = (GRAVITY * sin - cos * push) / (LENGTH - LEVER * cos * cos)
        acceleration = push - LEVER * angular_acceleration * cos
        state = state + SECONDS * np.array([velocity, acceleration, spin, angular_acceleration])
        return state, 1.0, (abs(state[0]) > TRACK) | (abs(state[2]) > TILT)
