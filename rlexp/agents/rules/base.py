"""What a rule is given, and what it may do."""

from dataclasses import dataclass
from typing import TypeVar

from rlexp.approximators.base import Approximator
from rlexp.approximators.directions import Direction
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import NO_LANES, ZERO, Array, Floats, Ints, overridden
from rlexp.core.lanes import PerLane

Amount = TypeVar("Amount", Floats, Direction)


@dataclass(slots=True)
class Step:
    """The transition S, A, R, S′ of every lane, with its features and its target.

    A lane between two episodes is `idle`: it made no transition, and its `alpha` is 0.
    """

    observation: Array  # S
    x: Array  # the features of S
    action: Ints
    reward: Floats | float
    discount: Floats  # γ, or 0 where S′ is terminal
    x_next: Array
    next_value: Floats  # what the agent bootstraps from at S′
    alpha: Floats
    rho: Floats | None  # π(A|S) / b(A|S); None when there is nothing to correct
    idle: Ints
    truncated: Ints  # the lanes whose episode the time limit ends here

    @property
    def target(self) -> Floats:
        """R + γ v̂(S′)"""
        target = self.discount * self.next_value
        target += self.reward
        return target

    def weigh(self, amount: Amount) -> Amount:
        """ρ × amount"""
        return amount if self.rho is None else self.rho * amount

    def unless_idle(self, amount: Floats, otherwise: Array = ZERO) -> Floats:
        return overridden(amount, self.idle, otherwise)


class Rule(PerLane):
    """Works out a direction from each step, and gives it to the optimizer.

    Arrays kept on a rule have one row for each lane; the engine retires and saves them.
    """

    idles = True

    def __init__(self, values: Approximator, optimizer: Optimizer) -> None:
        self.values, self.optimizer = values, optimizer

    def update(self, step: Step) -> None:
        raise NotImplementedError

    def restart(self, lanes: Ints) -> None:
        """Forget the last episode in these lanes. Called after each update that they idle in."""

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        """A rule with updates left over keeps its lane idle, and makes one of them in each tick."""
        return ended, ended if self.idles else NO_LANES

    def solved(self, lanes: Ints) -> dict[str, Array]:
        """Arrays that the rule works out only when they are asked for."""
        return {}
