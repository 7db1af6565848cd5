"""The acrobot."""

import numpy as np

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

GRAVITY, SECONDS = 9.8, 0.2
TORQUE = np.array([-1.0, 0.0, 1.0])
MAX_SPEED = np.array([[4 * np.pi], [9 * np.pi]])


def derivative(state: Floats, torque: Floats) -> Floats:
    """The equations of motion for links of mass, length and inertia 1, with central masses."""
    theta1, theta2, speed1, speed2 = state
    cos2, sin2 = np.cos(theta2), np.sin(theta2)
    d1 = 3.5 + cos2
    d2 = 1.25 + 0.5 * cos2
    phi2 = 0.5 * GRAVITY * np.sin(theta1 + theta2)
    phi1 = 1.5 * GRAVITY * np.sin(theta1) + phi2 - sin2 * speed2 * (0.5 * speed2 + speed1)
    ratio = d2 / d1
    acceleration2 = (torque + ratio * phi1 - 0.5 * speed1 * speed1 * sin2 - phi2) / (
        1.25 - ratio * d2
    )
    acceleration1 = -(d2 * acceleration2 + phi1) / d1
    return np.array([speed1, speed2, acceleration1, acceleration2])


@register("acrobot")
class Acrobot(Environment):
    """Swing a two-link arm up (Sutton 1996), with the dynamics of Gymnasium's Acrobot-v1.

    Every step but the last pays -1, for at most 500 steps. The agent sees the two angles, where
    Gymnasium gives their sines and cosines, so there are four dimensions instead of six.
    """

    space = Space.box(
        {
            "shoulder angle": (-np.pi, np.pi),
            "elbow angle": (-np.pi, np.pi),
            "shoulder speed": (-4 * np.pi, 4 * np.pi),
            "elbow speed": (-9 * np.pi, 9 * np.pi),
        }
    )
    actions = ("torque -1", "no torque", "torque +1")
    start_draws = 4
    time_limit = 500
    largest_reward = 1.0

    def start(self, u: Floats) -> Floats:
        return 0.2 * u - 0.1

    def step(self, state: Floats, action: Ints, u: Floats) -> tuple[Floats, Floats, Bools]:
        torque = TORQUE[action]
        k1 = derivative(state, torque)  # one step of fourth-order Runge-Kutta
        k2 = derivative(state + SECONDS / 2 * k1, torque)
        k3 = derivative(state + SECONDS / 2 * k2, torque)
        k4 = derivative(state + SECONDS * k3, torque)
        state = state + SECONDS / 6 * (k1 + 2 * (k2 + k3) + k4)
        state[:2] -= 2 * np.pi * np.rint(state[:2] / (2 * np.pi))
        state[2:] = np.maximum(np.minimum(state[2:], MAX_SPEED), -MAX_SPEED)
        raised = np.cos(state[0]) + np.cos(state[0] + state[1]) < -1
        return state, raised - 1.0, raised
