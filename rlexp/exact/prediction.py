"""A prediction problem, and the true values that its learners are scored against."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rlexp.core.arrays import Array, Bools, Floats
from rlexp.core.errors import InputError
from rlexp.envs.base import Environment, Policy
from rlexp.envs.policies import as_table
from rlexp.exact import rollouts

if TYPE_CHECKING:
    from rlexp.exact.evaluation import Evaluation


class Truth(NamedTuple):
    """Every state of a finite task, or a sample of a continuous one's."""

    observation: Array  # [N, S]
    values: Floats  # [A, S], with one row for state values
    distribution: Floats  # [A, S]: the behaviour's share of visits


@dataclass(frozen=True, eq=False)
class PredictionProblem:
    """`gamma` is None under the average-reward criterion."""

    env: Environment
    policy: Policy
    behavior: Policy
    gamma: float | None
    time_limit: int | None
    action_values: bool = False

    @cached_property
    def off_policy(self) -> bool:
        if self.policy is self.behavior:
            return False
        observation = self.truth.observation
        return not np.array_equal(self.policy(observation), self.behavior(observation))

    @cached_property
    def evaluation(self) -> "Evaluation":
        from rlexp.exact.evaluation import Evaluation

        assert self.env.mdp is not None
        policy, behavior = as_table(self.env, self.policy), as_table(self.env, self.behavior)
        return Evaluation(self.env.mdp, policy, behavior, self.gamma, self.time_limit)

    @cached_property
    def truth(self) -> Truth:
        if not self.env.mdp:
            assert self.gamma is not None
            states = rollouts.visited_states(self.env, self.behavior, self.time_limit)
            values = rollouts.mean_returns(self.env, self.policy, self.gamma, states)[None]
            return Truth(states, values, np.full(values.shape, 1 / values.size))
        exact, states = self.evaluation, np.arange(self.env.space.states)[None]
        if self.action_values:
            return Truth(states, exact.action_values.T, exact.distribution * self.behavior(states))
        return Truth(states, exact.values[None], exact.distribution[None])

    @cached_property
    def scored(self) -> Bools:
        """Which of the true values [A x S] count in the unweighted error."""
        states = self.env.scored_states
        return np.broadcast_to(True if states is None else states, self.truth.values.shape).ravel()

    @cached_property
    def mean_length(self) -> float:
        """Of the behaviour's episodes, on a finite task with no time limit."""
        mdp = self.evaluation.mdp
        taken = self.evaluation.distribution[:, None] * as_table(self.env, self.behavior)
        ends = mdp.next_state == mdp.states
        return 1 / float(taken[mdp.state[ends], mdp.action[ends]] @ mdp.probability[ends])

    def check_coverage(self) -> None:
        """Importance sampling cannot learn about an action that is never taken."""
        observation = self.truth.observation
        missed = (self.policy(observation) > 0) & (self.behavior(observation) == 0)
        missed &= self.truth.distribution.sum(0) > 0
        if missed.any():
            action = self.env.actions[int(missed.any(1).argmax())]
            raise InputError(
                f"in some states it never takes the action {action!r}, which the target policy "
                "does; off-policy learning needs it to try every such action",
                "behavior",
            )
