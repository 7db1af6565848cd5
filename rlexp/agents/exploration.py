"""How control agents choose actions from action values q [A, L]."""

from functools import cached_property

import numpy as np

from rlexp.agents.schedules import Schedule
from rlexp.core.arrays import Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.core.randomness import StepStream, keys_for, sample, uniform

highest = np.maximum.reduce


class Exploration(PerLane):
    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        """Each lane's action, and that action's value."""
        raise NotImplementedError

    def expectation(self, q: Floats) -> Floats:
        """The mean value of the action that `choose` would pick."""
        raise NotImplementedError


class EpsilonGreedy(Exploration):
    """Any action with chance ε, and otherwise a best one, with ties broken at random."""

    def __init__(self, clock: Clock, actions: int, epsilon: Schedule) -> None:
        self.clock, self.actions, self.epsilon = clock, actions, epsilon
        self.explores = bool(epsilon.start.any()) or epsilon.end is not None
        self.stream = StepStream(clock, "explore")
        self.tie_keys = keys_for(clock.keys, "ties")

    @cached_property
    def tally(self) -> Floats:
        """Summed over all actions but one, these give that one: far quicker than `argmax`."""
        return self.actions / 2 - np.arange(self.actions, dtype=float)

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        value = highest(q)
        worse = q < value  # unlike ==, this leaves a lane of NaNs something to choose from
        action = self.tally.dot(worse).astype(np.intp)
        if np.count_nonzero(worse) < worse.size - len(value):
            (tied,) = (np.add.reduce(worse, 0, np.intp) < self.actions - 1).nonzero()
            u = uniform(self.tie_keys[tied], self.clock.steps[tied])
            action[tied] = sample(~worse.take(tied, 1), u)
        if self.explores:
            u, epsilon = self.stream.draw()[0], self.epsilon.now()
            (lanes,) = (u < epsilon).nonzero()
            action[lanes] = explored = (u[lanes] / epsilon[lanes] * self.actions).astype(np.intp)
            value[lanes] = q[explored, lanes]
        return action, value

    def expectation(self, q: Floats) -> Floats:
        best: Floats = highest(q)
        if self.explores:
            best += self.epsilon.now() * (np.add.reduce(q) / self.actions - best)
        return best


class Softmax(Exploration):
    """Each action with a chance in proportion to exp(q / temperature)."""

    def __init__(self, clock: Clock, temperature: Schedule) -> None:
        self.temperature = temperature
        self.stream = StepStream(clock, "explore")

    def odds(self, q: Floats) -> Floats:
        odds: Floats = np.exp((q - highest(q)) / self.temperature.now())
        return odds

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        action = sample(self.odds(q), self.stream.draw()[0])
        return action, q[action, np.arange(len(action))]

    def expectation(self, q: Floats) -> Floats:
        odds = self.odds(q)
        mean: Floats = np.add.reduce(odds * q) / np.add.reduce(odds)
        return mean
