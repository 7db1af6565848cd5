"""A finite task as arrays. The simulator samples from them and the solvers read them."""

from dataclasses import dataclass

from rlexp.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class MDP:
    """One entry for each possible transition, sorted by state and then by action.

    Every state has every action, and every probability is above 0. The same next state may be
    listed more than once. A next state equal to `states` is the end of the episode.
    """

    state: Ints
    action: Ints
    next_state: Ints
    probability: Floats
    reward: Floats
    start: Floats

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def actions(self) -> int:
        return int(self.action[-1]) + 1

    @property
    def episodic(self) -> bool:
        return bool((self.next_state == self.states).any())
