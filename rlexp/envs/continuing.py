"""Tasks that never end, for average-reward learning."""

from itertools import product
from math import comb

import numpy as np

from rlexp.core.parts import register
from rlexp.core.spaces import Space
from rlexp.envs.finite import FiniteTask, table_policy

SERVERS, PAYMENTS, FREEING = 10, (1, 2, 4, 8), 0.06


@register("two_loops")
class TwoLoops(FiniteTask):
    """Two loops of five steps from one hub, where a discount can prefer the poorer one.

    The left loop pays +1 on leaving the hub and the right one +2 on returning to it. Only the
    hub's action matters. The policies `left` and `right` always take that loop.
    """

    actions = ("left", "right")

    def setup(self) -> None:
        rows = [(0, 0, 1, 1, 1), (0, 1, 5, 1, 0)]
        for state, action in product(range(1, 9), range(2)):
            rows.append((state, action, state + 1 if state % 4 else 0, 1, 2 * (state == 8)))
        self.define(rows, np.arange(9) == 0)
        self.policies = {"left": table_policy([(1, 0)] * 9), "right": table_policy([(0, 1)] * 9)}


@register("access_control")
class AccessControl(FiniteTask):
    """Accept or reject customers for ten servers (Sutton & Barto, Example 10.2).

    Customers of priority 0 to 3 pay 1, 2, 4 or 8. After each decision every busy server frees
    with probability 0.06. State 4 f + p has f free servers and a customer of priority p.
    """

    space = Space.discrete({"free servers": SERVERS + 1, "priority": len(PAYMENTS)})
    actions = ("reject", "accept")

    def setup(self) -> None:
        kinds = len(PAYMENTS)
        rows = []
        for free, priority, action in product(range(SERVERS + 1), range(kinds), range(2)):
            served = min(action, free)
            busy = SERVERS - free + served
            for freed, arrival in product(range(busy + 1), range(kinds)):
                p = comb(busy, freed) * FREEING**freed * (1 - FREEING) ** (busy - freed)
                next_state = (SERVERS - busy + freed) * kinds + arrival
                reward = served * PAYMENTS[priority]
                rows.append((free * kinds + priority, action, next_state, p / kinds, reward))
        self.define(rows, (np.arange(self.space.states) >= SERVERS * kinds) / kinds)
