"""A fixed set of transitions."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Array, Bools, Floats, Ints


class States(NamedTuple):
    """The data's S states, and the place among them of each transition's S and S′."""

    observation: Array  # [N, S]
    here: Ints
    there: Ints


@dataclass(frozen=True, eq=False)
class Transitions:
    """T transitions, episode after episode. Observations are [N, T], and all else is [T].

    A terminal state has no value, so where an episode terminates `next_observation` repeats S.
    """

    observation: Array
    action: Ints
    reward: Floats
    next_observation: Array
    terminated: Bools
    last: Bools  # of its episode, however that ended

    def __len__(self) -> int:
        return len(self.action)

    @cached_property
    def first(self) -> Bools:
        return np.append(True, self.last[:-1])

    @cached_property
    def lengths(self) -> Ints:
        """Of the episodes."""
        return np.diff(np.flatnonzero(self.last), prepend=-1)

    @cached_property
    def states(self) -> States:
        """A value is worked out once for each discrete state, and once for S′ and the next S."""
        if self.observation.dtype.kind == "i":
            both = np.hstack([self.observation, self.next_observation])
            distinct, places = np.unique(both[0], return_inverse=True)
            return States(distinct[None], places[: len(self)], places[len(self) :])
        here = np.arange(len(self))
        there, truncated = here + ~self.last, self.last & ~self.terminated
        there[truncated] = len(self) + np.arange(np.count_nonzero(truncated))
        states = np.hstack([self.observation, self.next_observation[:, truncated]])
        return States(states, here, there)

    @cached_property
    def pair(self) -> Ints:
        """The place of each transition's state and action in a flat table [A, S]."""
        pair: Ints = self.action * self.states.observation.shape[1] + self.states.here
        return pair
