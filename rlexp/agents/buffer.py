"""The replay buffer."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rlexp.agents.base import Transition
from rlexp.approximators.base import Approximator
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane, drop_derived
from rlexp.core.randomness import keys_for, uniform

DRAWS_AHEAD = 2048  # random numbers that are made at once for each lane


class Minibatch(NamedTuple):
    """B transitions in each lane."""

    inputs: Floats  # [L, n, B]
    next_inputs: Floats
    reward: Floats  # [L, 1, B]
    discount: Floats  # γ, or 0 where S′ is terminal
    share: Floats  # [L, A, B]: ρ / B for the action that was taken, and 0 for the others


class ReplayBuffer(PerLane):
    """The latest `capacity` transitions of each lane, one in each row. It grows as it fills."""

    def __init__(self, values: Approximator, clock: Clock, capacity: int, batch_size: int) -> None:
        self.values, self.capacity, self.batch_size = values, capacity, batch_size
        self.keys = keys_for(clock.keys, "replay")
        n = len(values.inputs(values.features.space.placeholder(1)))
        ends = np.cumsum([0, n, n, 1, 1, values.outputs]).tolist()
        self.fields = [slice(*pair) for pair in pairwise(ends)]
        self.rows = np.zeros((len(clock), 0, ends[-1]), values.w.dtype)
        self.added = self.sampled = 0

    def add(
        self,
        transition: Transition,
        inputs: Array,
        next_inputs: Array,
        discount: Floats,
        rho: Floats | None,
    ) -> None:
        place = self.added % self.capacity
        if place == self.rows.shape[1]:
            more = min(3 * place + 1024, self.capacity - place)
            self.rows = np.pad(self.rows, ((0, 0), (0, more), (0, 0)))
            drop_derived(self)
        row, (state, next_state, reward, gamma, share) = self.rows[:, place].T, self.fields
        row[state], row[next_state] = inputs, next_inputs
        row[reward], row[gamma] = transition.reward, discount
        taken = self.shares.take(transition.action, 1, mode="clip")
        row[share] = taken if rho is None else rho * taken
        self.added += 1

    def sample(self) -> Ints:
        """The places [L, B] of a minibatch, drawn uniformly with replacement."""
        if self.sampled - self.draws[0] == len(self.draws[1]):
            del self.draws
        first, u = self.draws
        places: Ints = (u[self.sampled - first] * min(self.added, self.capacity)).astype(np.intp)
        places += self.first_places
        self.sampled += 1
        return places

    def minibatch(self, places: Ints) -> Minibatch:
        rows = self.rows.reshape(-1, self.rows.shape[2]).take(places, 0, mode="clip").mT.copy()
        return Minibatch(*[rows[:, field] for field in self.fields])

    @cached_property
    def first_places(self) -> Ints:
        return np.repeat(self.values.lane[:, None] * self.rows.shape[1], self.batch_size, 1)

    @cached_property
    def shares(self) -> Floats:
        """State values have one output, which every action updates."""
        return np.eye(self.values.outputs) / self.batch_size

    @cached_property
    def draws(self) -> tuple[int, Floats]:
        """The number of the next minibatch, and uniform numbers [minibatches, L, B] from it on."""
        count, size = max(DRAWS_AHEAD // self.batch_size, 1), self.batch_size
        counter = self.sampled * size + np.arange(count * size).reshape(count, 1, size)
        return self.sampled, uniform(self.keys[:, None], counter)
