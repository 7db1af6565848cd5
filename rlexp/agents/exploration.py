"""How control agents choose actions from action values q [A, L]."""

from functools import cache

import numpy as np

from rlexp.agents.schedules import Schedule
from rlexp.core.arrays import Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.core.randomness import StepStream, keys_for, sample, uniform

highest = np.maximum.reduce


class Exploration(PerLane):
    """A subclass needs only `probabilities`."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.stream = StepStream(clock, "explore")

    def probabilities(self, q: Floats) -> Floats:
        """Of each action, in the shape of q: actions first, and lanes last."""
        raise NotImplementedError

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        """Each lane's action, and that action's value."""
        return self.drawn(self.probabilities(q), q)

    def drawn(self, odds: Floats, q: Floats) -> tuple[Ints, Floats]:
        action = sample(odds, self.stream.draw()[0])
        return action, q[action, np.arange(len(action))]

    def expectation(self, q: Floats) -> Floats:
        """The mean value of the action that `choose` would pick."""
        mean: Floats = np.add.reduce(self.probabilities(q) * q)
        return mean

    def exploit(self, q: Floats) -> Ints:
        """The action that is taken in an evaluation."""
        return self.choose(q)[0]


class Greedy(Exploration):
    """A best action, with ties broken at random."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.tie_keys = keys_for(clock.keys, "ties")

    def probabilities(self, q: Floats) -> Floats:
        best = q == highest(q)
        shares: Floats = best / best.sum(0)
        return shares

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        value = highest(q)
        worse = q < value  # unlike ==, this leaves a lane of NaNs something to choose from
        action = _tally(len(q)).dot(worse).astype(np.intp)
        if np.count_nonzero(worse) < worse.size - len(value):
            (tied,) = (np.add.reduce(worse, 0, np.intp) < len(q) - 1).nonzero()
            u = uniform(self.tie_keys[tied], self.clock.steps[tied])
            action[tied] = sample(~worse.take(tied, 1), u)
        return action, value

    def expectation(self, q: Floats) -> Floats:
        best: Floats = highest(q)
        return best

    def exploit(self, q: Floats) -> Ints:
        return Greedy.choose(self, q)[0]


class EpsilonGreedy(Greedy):
    """Any action with probability ε, and otherwise a best one."""

    def __init__(self, clock: Clock, epsilon: Schedule) -> None:
        super().__init__(clock)
        self.epsilon = epsilon

    def probabilities(self, q: Floats) -> Floats:
        epsilon = self.epsilon.now()
        return epsilon / len(q) + (1 - epsilon) * super().probabilities(q)

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        action, value = super().choose(q)
        u, epsilon = self.stream.draw()[0], self.epsilon.now()
        (lanes,) = (u < epsilon).nonzero()
        if len(lanes):
            action[lanes] = explored = (u[lanes] / epsilon[lanes] * len(q)).astype(np.intp)
            value[lanes] = q[explored, lanes]
        return action, value

    def expectation(self, q: Floats) -> Floats:
        best = super().expectation(q)
        best += self.epsilon.now() * (np.add.reduce(q) / len(q) - best)
        return best


class Softmax(Greedy):
    """Each action with a probability in proportion to exp(q / temperature)."""

    def __init__(self, clock: Clock, temperature: Schedule) -> None:
        super().__init__(clock)
        self.temperature = temperature

    def odds(self, q: Floats) -> Floats:
        odds: Floats = np.exp((q - highest(q)) / self.temperature.now())
        return odds

    def probabilities(self, q: Floats) -> Floats:
        odds = self.odds(q)
        shares: Floats = odds / sum(odds)
        return shares

    def choose(self, q: Floats) -> tuple[Ints, Floats]:
        return self.drawn(self.odds(q), q)

    def expectation(self, q: Floats) -> Floats:
        odds = self.odds(q)
        mean: Floats = np.add.reduce(odds * q) / np.add.reduce(odds)
        return mean


@cache
def _tally(actions: int) -> Floats:
    """Summed over all actions but one, these give that one: far quicker than `argmax`."""
    return actions / 2 - np.arange(actions, dtype=float)
