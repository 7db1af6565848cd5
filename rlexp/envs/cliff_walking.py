"""Cliff walking."""

from itertools import product

import numpy as np

from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.finite import END, FiniteTask

ROWS, COLUMNS = 4, 12
START, GOAL = 36, 47  # the cliff lies between them
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))


@register("cliff_walking")
class CliffWalking(FiniteTask):
    """Walk along a cliff on a 4 x 12 grid (Sutton & Barto, Example 6.6).

    A step pays -1. A fall pays -100 and leads back to the start. States and actions are numbered
    as in Gymnasium's CliffWalking-v1; the cliff and the goal, where no step begins, are worth 0.
    """

    space = Space.discrete({"row": ROWS, "column": COLUMNS})
    actions = ("up", "right", "down", "left")

    def setup(self) -> None:
        rows = []
        for state, (action, (down, right)) in product(range(ROWS * COLUMNS), enumerate(MOVES)):
            row = min(max(state // COLUMNS + down, 0), ROWS - 1)
            landing = row * COLUMNS + min(max(state % COLUMNS + right, 0), COLUMNS - 1)
            if state > START:
                rows.append((state, action, END, 1, 0))
            elif START < landing < GOAL:
                rows.append((state, action, START, 1, -100))
            else:
                rows.append((state, action, END if landing == GOAL else landing, 1, -1))
        self.define(rows, np.arange(ROWS * COLUMNS) == START)
