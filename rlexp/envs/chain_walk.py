"""The chain walk."""

import numpy as np

from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register
from rlexp.envs.finite import FiniteTask, table_policy

PAPER = {4: [1, 2], 50: [9, 40]}  # its chain of 20 states is rewarded at the ends
SUCCESS = 0.9


@register("chain_walk")
class ChainWalk(FiniteTask):
    """A line of states between two walls, which never ends (Lagoudakis & Parr 2003).

    A move goes the chosen way 9 times in 10, and otherwise the other way. A step from a rewarded
    state pays 1. It starts anywhere, and has the policies `left` and `right`.
    """

    states: int = param(4, "States on the line", ge=2, le=limits.STATES)
    rewarded: list[int] | None = param(
        None, "Counted from 0; default: 1 and 2 of 4 states, 9 and 40 of 50, else both ends"
    )
    actions = ("left", "right")
    gamma = 0.9

    def setup(self) -> None:
        last = self.states - 1
        self.rewarded = sorted({*(self.rewarded or PAPER.get(self.states, [0, last]))})
        if self.rewarded[0] < 0 or self.rewarded[-1] > last:
            raise InputError(f"the states are 0 to {last}", "rewarded")
        state, action, direction = np.indices((self.states, 2, 2)).reshape(3, -1)
        landing = (state + 2 * direction - 1).clip(0, last)
        probability = np.where(direction == action, SUCCESS, 1 - SUCCESS)
        rows = np.transpose([state, action, landing, probability, np.isin(state, self.rewarded)])
        self.define(rows, np.full(self.states, 1 / self.states))
        always = np.eye(2)[:, None].repeat(self.states, 1)
        self.policies = dict(zip(self.actions, map(table_policy, always), strict=True))

    def resolved(self) -> Settings:
        return {"rewarded": self.rewarded}
