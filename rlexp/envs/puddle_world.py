"""Puddle World."""

import numpy as np

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment

MOVES = 0.05 * np.array([[0, 1, 0, -1], [1, 0, -1, 0]])
NOISE, GOAL, RADIUS, PENALTY = 0.01, 0.95, 0.1, 400
# The two ends of each puddle's centre line, as [dimension, puddle, 1]. Both lie along an axis.
PUDDLE_FROM = np.array([[0.1, 0.45], [0.75, 0.4]])[..., None]
PUDDLE_TO = np.array([[0.45, 0.45], [0.75, 0.8]])[..., None]


@register("puddle_world")
class PuddleWorld(Environment):
    """Reach the corner of the unit square around two puddles (after Boyan & Moore 1995).

    Moves are 0.05 long, with Gaussian noise of 0.01. A step pays -1, less 400 times the depth of
    its end in each puddle. Starts are uniform outside the goal, where x and y are 0.95 or more.
    """

    space = Space.box({"x": (0.0, 1.0), "y": (0.0, 1.0)}, walled=True)
    actions = ("up", "right", "down", "left")
    start_draws = 2
    step_draws = 2
    largest_reward = 1 + 2 * PENALTY * RADIUS

    def start(self, u: Floats) -> Floats:
        # Sweep the area from left to right: the columns under the goal are shorter.
        area = u[0] * (1 - (1 - GOAL) ** 2)
        under_goal = area >= GOAL
        x = np.where(under_goal, GOAL + (area - GOAL) / GOAL, area)
        return np.array([x, np.where(under_goal, GOAL * u[1], u[1])])

    def step(self, state: Floats, action: Ints, u: Floats) -> tuple[Floats, Floats, Bools]:
        length, angle = NOISE * np.sqrt(-2 * np.log(1 - u[0])), 2 * np.pi * u[1]  # Box-Muller
        noise = length * np.array([np.cos(angle), np.sin(angle)])
        state = np.maximum(np.minimum(state + MOVES.take(action, 1) + noise, 1.0), 0.0)
        point = state[:, None]
        dx, dy = point - np.maximum(np.minimum(point, PUDDLE_TO), PUDDLE_FROM)
        depth = np.maximum(RADIUS - np.sqrt(dx * dx + dy * dy), 0.0)
        return state, -1 - PENALTY * (depth[0] + depth[1]), np.minimum(state[0], state[1]) >= GOAL
