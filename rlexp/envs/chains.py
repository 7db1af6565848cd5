"""The classic prediction tasks."""

import numpy as np

from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.envs.finite import END, FiniteTask, table_policy


@register("random_walk")
class RandomWalk(FiniteTask):
    """A walk from the middle of a line (Sutton & Barto, Examples 7.1 and 9.1).

    Leaving on the left pays -1 and on the right +1. With `controlled`, actions choose the side, and
    the uniform policy walks as before.
    """

    states: int = param(19, "States on the line", ge=1, le=limits.STATES)
    jump: int = param(1, "A step lands on one of this many states on either side", ge=1)
    controlled: bool = param(False, "The actions left and right choose the side", "0.2.0")

    def setup(self) -> None:
        self.actions = ("left", "right") if self.controlled else ("walk",)
        if self.states * 2 * self.jump > limits.TRANSITIONS:
            raise InputError(f"2 x states x jump may be at most {limits.TRANSITIONS:,}", "jump")
        moves = np.r_[-self.jump : 0, 1 : self.jump + 1]
        state = np.arange(self.states).repeat(len(moves))
        landing = state + np.tile(moves, self.states)
        reward = (landing >= self.states).astype(float) - (landing < 0)
        action, probability = (landing > state) * self.controlled, len(self.actions) / len(moves)
        columns = (state, action, np.where(reward != 0, END, landing), probability, reward)
        middle = np.arange(self.states) == (self.states - 1) // 2
        self.define(np.transpose(np.broadcast_arrays(*columns)), middle)


@register("boyan_chain")
class BoyanChain(FiniteTask):
    """Twelve states and an end (Boyan 1999): move on by one or two, for -3.

    From the last state the only move is to the end, for -2.
    """

    actions = ("walk",)
    default_features = "boyan"

    def setup(self) -> None:
        rows = [
            (state, 0, state + move if state + move < 12 else END, 0.5, -3)
            for state in range(11)
            for move in (1, 2)
        ]
        self.define([*rows, (11, 0, END, 1, -2)], np.arange(12) == 0)


@register("baird")
class Baird(FiniteTask):
    """Baird's counterexample (Sutton & Barto, Figure 11.1): seven states and no reward.

    Dashed goes to one of the six upper states and solid to the lower one. By default the target
    policy is `solid` and the behaviour `mostly_dashed`, which takes dashed six times in seven.
    """

    stop: float = param(0.0, "The probability that the lower state ends the episode", ge=0, le=1)
    actions = ("dashed", "solid")
    gamma = 0.99
    default_features = "baird"
    default_policies = ("solid", "mostly_dashed")

    def setup(self) -> None:
        lower = 6
        rows: list[tuple[float, ...]] = []
        for state in range(7):
            stop = self.stop if state == lower else 0
            rows += [(state, 0, upper, (1 - stop) / 6, 0) for upper in range(6)]
            rows += [(state, 1, lower, 1 - stop, 0)]
            rows += [(state, action, END, stop, 0) for action in (0, 1)]
        self.define(rows, np.full(7, 1 / 7))
        probabilities = {"dashed": (1, 0), "solid": (0, 1), "mostly_dashed": (6 / 7, 1 / 7)}
        self.policies = {name: table_policy([row] * 7) for name, row in probabilities.items()}


@register("collision")
class Collision(FiniteTask):
    """A vehicle drives through eight states toward an obstacle (Ghiassian & Sutton 2021).

    It starts in one of the first four, where both actions go forward. In the last four, turning
    ends the episode for 0; going forward from the last pays 1. By default the target policy is
    `forward` and the behaviour `hesitant`, which turns half of the time once it can.
    """

    actions = ("forward", "turn")
    gamma = 0.9
    default_features = "random_binary"
    default_policies = ("forward", "hesitant")

    def setup(self) -> None:
        forward = [(state, 0, state + 1, 1, 0) for state in range(7)] + [(7, 0, END, 1, 1)]
        turn = [(state, 1, state + 1 if state < 4 else END, 1, 0) for state in range(8)]
        self.define(forward + turn, [0.25] * 4 + [0] * 4)
        self.policies = {
            "forward": table_policy([(1, 0)] * 8),
            "hesitant": table_policy([(1, 0)] * 4 + [(0.5, 0.5)] * 4),
        }
