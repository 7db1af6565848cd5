"""The short corridor, where the best policy that the features allow is a random one."""

from rlexp.core.parts import register
from rlexp.envs.finite import END, FiniteTask


@register("short_corridor")
class ShortCorridor(FiniteTask):
    """Three states and a goal, with the actions swapped in the second (Example 13.1).

    Every step pays -1. Under its own features, `constant`, all states look alike, and the best
    policy goes right with probability 0.586, for a return of -11.66.
    """

    actions = ("left", "right")
    default_features = "constant"

    def setup(self) -> None:
        landings = (0, 1), (2, 0), (1, END)
        rows = [
            (state, action, landing, 1, -1)
            for state, by_action in enumerate(landings)
            for action, landing in enumerate(by_action)
        ]
        self.define(rows, [1, 0, 0])
