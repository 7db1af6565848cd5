"""What a rule is given, and what it may do."""

from dataclasses import dataclass

from rlexp.approximators.base import Values
from rlexp.approximators.traces import Trace, trace_for
from rlexp.core.arrays import ZERO, Array, Floats, Ints
from rlexp.core.lanes import PerLane


@dataclass(slots=True)
class Step:
    """The transition S, A, R, S′ of every lane.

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
    cut: Ints  # the lanes whose episode the time limit ends here

    @property
    def target(self) -> Floats:
        """R + γ v̂(S′)"""
        target = self.discount * self.next_value
        target += self.reward
        return target

    def weigh(self, amount: Floats) -> Floats:
        """ρ × amount"""
        return amount if self.rho is None else self.rho * amount

    def unless_idle(self, amount: Floats, otherwise: Array = ZERO) -> Floats:
        return overridden(amount, self.idle, otherwise)


def overridden(amount: Floats, lanes: Ints, value: Array = ZERO) -> Floats:
    if len(lanes):
        amount = amount.copy()
        amount[lanes] = value
    return amount


class Rule(PerLane):
    """Arrays kept on a rule have one row for each lane; the engine retires and saves them."""

    z: Trace
    has_trace = False
    average_reward: Floats | None = None

    def __init__(self, values: Values) -> None:
        self.values = values

    def update(self, step: Step) -> None:
        raise NotImplementedError

    def add_trace(self) -> None:
        """Give the rule an eligibility trace `z`, which is cleared between episodes."""
        self.z, self.has_trace = trace_for(self.values), True
        self.values = self.z.values

    def restart(self, lanes: Ints) -> None:
        """Forget the last episode in these lanes. Called after each update that they idle in."""
        if self.has_trace:
            self.z.clear(lanes)

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        """The lanes that have now made an episode's last update, and all that must idle next.

        A rule with updates left over holds its lane, and makes one of them in each tick.
        """
        return ended, ended

    def weights(self, lanes: Ints) -> Floats:
        return self.values.weights(lanes)
