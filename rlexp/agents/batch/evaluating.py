"""Batch agents that learn the values of a given policy."""

from collections.abc import Sequence
from functools import cached_property

from rlexp.agents.batch.base import BatchAgent
from rlexp.agents.problem import Problem
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param
from rlexp.envs.base import Environment, Policy
from rlexp.envs.mdp import MDP
from rlexp.envs.policies import WrittenPolicy, as_table, fixed_policy


class Evaluating(BatchAgent):
    policy: WrittenPolicy | None = param(
        None, "The target: uniform, a policy that the task names, or {table: [[...]]}"
    )
    predicts = True

    @cached_property
    def target(self) -> Policy:
        assert self.policy
        return fixed_policy(self.problem.env, self.policy)

    @cached_property
    def pi(self) -> Floats:
        """The target's probabilities [A, S] at the data's states."""
        return self.target(self.data.states.observation)

    def needed(self) -> Bools:
        return self.pi > 0

    def policy_of(self, versions: Sequence[Floats], which: Ints, observation: Array) -> Floats:
        return self.target(observation)

    def greedy(self, observation: Array) -> Array:
        raise InputError(f"{self.name} learns the values of a given policy, not a policy")

    def exact_values(self, mdp: MDP) -> Floats:
        from rlexp.exact.evaluation import Evaluation

        table = as_table(self.problem.env, self.target)
        exact = Evaluation(mdp, table, table, self.gamma_)
        return exact.action_values.T if self.action_values else exact.values[None]

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        policy = settings["policy"] or env.default_policies[0]
        return super().defaults(settings, env) | {"policy": policy}

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if settings["policy"]:
            fixed_policy(problem.env, settings["policy"])
