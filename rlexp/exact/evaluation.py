"""The true values of a policy, and the distributions that learners weight their errors by."""

from functools import cached_property

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.chains import Chain, Lookahead, normalised
from rlexp.exact.sparse import Solver, Sparse

NEGLIGIBLE = 1e-9


def surely_ends(mdp: MDP, policy: Floats) -> bool:
    """Whether an episode under `policy` [S, A] ends with probability 1 from the start states."""
    return Chain(mdp, policy).surely_ends


class Evaluation:
    """The target `policy` [S, A], with states visited by `behavior` [S, A].

    `gamma` None is the average-reward criterion. A `time_limit` truncates episodes, which changes
    the distributions but not the values.
    """

    def __init__(
        self,
        mdp: MDP,
        policy: Floats,
        behavior: Floats,
        gamma: float | None,
        time_limit: int | None = None,
    ) -> None:
        if gamma is None and mdp.episodic:
            raise InputError("Average reward needs a task that never ends, and this one can end.")
        self.mdp = mdp
        self.gamma = gamma
        self.discount = 1.0 if gamma is None else gamma
        self.time_limit = time_limit
        self.off_policy = not np.allclose(policy, behavior, rtol=0, atol=1e-12)
        self._target = Chain(mdp, policy)
        self._behavior = Chain(mdp, behavior) if self.off_policy else self._target

    @property
    def transitions(self) -> Sparse:
        """The target policy's P, [S, S]. A row falls short of 1 by the probability of ending."""
        return self._target.transitions

    @property
    def rewards(self) -> Floats:
        return self._target.rewards

    @cached_property
    def gain(self) -> float:
        """The target policy's long-run reward a step, from the start distribution."""
        return float(self.mdp.start @ self._gains)

    @cached_property
    def excess_rewards(self) -> Floats:
        """What the values add up: the rewards, less the gain under average reward."""
        return self.rewards - self.gain if self.gamma is None else self.rewards

    @cached_property
    def values(self) -> Floats:
        if self.gamma is not None:
            return self._discounted.solve(self.rewards)
        gains = self._gains
        if np.ptp(gains) > NEGLIGIBLE * np.abs(self.rewards).max():
            advice = self._if_unused(int(gains.argmin()), int(gains.argmax()), to="a start state")
            raise InputError(
                f"The policy earns {gains.min():.6g} a step from state {gains.argmin()} but "
                f"{gains.max():.6g} from state {gains.argmax()}, so it has no single differential "
                "value function. Use a policy that connects those states, or a discounted "
                f"learner.{advice}",
                "agent.policy",
            )
        return self._target.bias(self.rewards)

    @cached_property
    def action_values(self) -> Floats:
        backup = Lookahead(self.mdp).backup(self.values, self.discount).T
        return np.ascontiguousarray(backup - self.gain if self.gamma is None else backup)

    @cached_property
    def distribution(self) -> Floats:
        """The behaviour's share of visits to each state."""
        return (
            self._behavior.distribution
            if self.time_limit is None
            else normalised(self._within_limit[0])
        )

    @property
    def splits(self) -> bool:
        """Whether there are several closed sets of states, so that a run stays in only one."""
        return self.time_limit is None and self._behavior.closed_classes > 1

    @property
    def truncates(self) -> bool:
        """Whether the time limit truncates more than a negligible share of the episodes."""
        return self.time_limit is not None and self._within_limit[1] > NEGLIGIBLE

    @cached_property
    def first_visit_distribution(self) -> Floats | None:
        """The probability that an episode visits each state, normalised.

        None if episodes may never end, are truncated, or reach too many states to work it out.
        """
        if not self._behavior.surely_ends or self.truncates:
            return None
        probabilities = self._behavior.visit_probabilities()
        return None if probabilities is None else normalised(probabilities)

    @cached_property
    def emphasis(self) -> Floats:
        """(I - γ Pᵀ)⁻¹ d: each state's share of visits times its expected follow-on trace."""
        if self.gamma is None:
            raise InputError("Emphatic TD needs a discount: its trace grows forever without one.")
        return np.maximum(self._discounted.solve(self.distribution, transposed=True), 0)

    @cached_property
    def _gains(self) -> Floats:
        return self._target.gains(self.rewards)

    @cached_property
    def _within_limit(self) -> tuple[Floats, float]:
        """Expected visits in an episode, and the probability that it is truncated."""
        if self.time_limit is None:
            return self._behavior.visits, 0.0
        return self._behavior.visits_within(self.time_limit)

    @cached_property
    def _discounted(self) -> Solver:
        if self.gamma == 1 and self._target.recurrent.any():
            state = int(self._target.recurrent.argmax())
            raise InputError(
                f"The policy never terminates from state {state}, so its values at gamma 1 are "
                "not defined. Set gamma below 1, or use a policy that reaches the end from every "
                f"state.{self._if_unused(state, to='`end`')}",
                "agent.gamma",
            )
        return self._target.discounted(self.discount)

    def _if_unused(self, *states: int, to: str) -> str:
        for state in states:
            if not self._behavior.reachable[state]:
                return f" No run reaches state {state}: if it is unused, let it lead to {to}."
        return ""
