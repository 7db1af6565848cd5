"""Mountain Car."""

import numpy as np

from rlexp.core.arrays import ZERO, Array, Bools, Floats
from rlexp.core.parts import param, register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

WALL, GOAL, MIN_SPEED, MAX_SPEED, THREE, GRAVITY, REWARD = map(
    np.array, (-1.2, 0.5, -0.07, 0.07, 3.0, 0.0025, -1.0)
)
POWER = np.array(0.001)
PUSH = POWER * np.array([-1, 0, 1])


def with_velocity(state: Array) -> Floats:
    """Push the way that the car is moving, and forward when it is at rest."""
    forward = state[1] >= 0
    return np.array([~forward, np.zeros_like(forward), forward], float)


@register("mountain_car")
class MountainCar(Environment):
    """Rock an underpowered car up a hill (Sutton & Barto, Example 10.1).

    Every step pays -1 until the position reaches 0.5. Starts are at rest in [-0.6, -0.4).
    """

    continuous: bool = param(False, "The action is any force from -1 to 1", "0.2.0")

    space = Space.box({"position": (-1.2, 0.5), "velocity": (-0.07, 0.07)}, walled=True)
    actions: tuple[str, ...] = ("reverse", "coast", "forward")
    largest_reward = 1.0
    metric = "steps"
    default_policies = ("with_velocity", "with_velocity")

    def setup(self) -> None:
        self.policies = {"with_velocity": with_velocity}
        if self.continuous:
            self.actions, self.action_space = (), Space.box({"force": (-1, 1)})

    def start(self, u: Floats) -> Floats:
        return np.array([-0.6 + 0.2 * u[0], np.zeros_like(u[0])])

    def step(self, state: Floats, action: Array, u: Floats) -> tuple[Floats, Floats, Bools]:
        state = state.copy()
        x, v = state[0], state[1]
        pull = THREE * x
        np.cos(pull, pull)
        pull *= GRAVITY
        v += POWER * action[0] if self.continuous else PUSH[action]
        v -= pull
        np.maximum(np.minimum(v, MAX_SPEED, out=v), MIN_SPEED, out=v)
        x += v
        (crashed,) = (x <= WALL).nonzero()
        if len(crashed):
            x[crashed], v[crashed] = WALL, ZERO
        return state, REWARD, np.minimum(x, GOAL, out=x) == GOAL

    @staticmethod
    def height(position: Floats) -> Floats:
        return np.sin(3 * position)
