"""Pendulum swing-up."""

import numpy as np

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

SECONDS, GRAVITY, PI, TURN = map(np.array, (0.05, 4.9, np.pi, 2 * np.pi))
TORQUE = np.array([-1.0, 0.0, 1.0])
HANGING = np.array([[-np.pi], [0.0]])


@register("pendulum")
class Pendulum(Environment):
    """Swing a pendulum up and hold it there for ever, with a torque too weak to lift it at once.

    This is the task of the Reinforcement Learning Specialization (University of Alberta). A step
    pays minus the size of the angle from upright. The pendulum starts hanging at rest, and is put
    back there whenever it spins faster than a turn a second. Tiles wrap around its angle.
    """

    space = Space.box(
        {"angle": (-np.pi, np.pi), "angular velocity": (-2 * np.pi, 2 * np.pi)},
        walled=True,
        angles=(0,),
    )
    actions = ("negative", "none", "positive")
    episodic = False
    largest_reward = np.pi

    def start(self, u: Floats) -> Floats:
        return HANGING.repeat(u.shape[1], 1)

    def step(self, state: Floats, action: Ints, u: Floats) -> tuple[Floats, Floats, Bools]:
        state = state.copy()
        angle, spin = state[0], state[1]
        spin += SECONDS * (TORQUE[action] + GRAVITY * np.sin(angle))
        angle += SECONDS * spin
        angle -= TURN * np.floor((angle + PI) / TURN)
        (too_fast,) = (abs(spin) > TURN).nonzero()
        if len(too_fast):
            state[:, too_fast] = HANGING
        return state, -abs(angle), np.zeros(len(action), bool)
