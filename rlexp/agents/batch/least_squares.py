"""`lstd` and `batch_mc` when a spec gives them `data`: one linear system, solved once."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from rlexp.agents.batch.evaluating import Evaluating
from rlexp.agents.families import LAMBDA, MonteCarloAgent
from rlexp.agents.problem import Problem
from rlexp.agents.value_based import ValueBased, first_weights
from rlexp.approximators.regression import LeastSquares
from rlexp.core.arrays import Array, Bools, Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param
from rlexp.envs.base import Environment
from rlexp.envs.policies import WrittenPolicy, fixed_policy

AT_ONCE = 2**22  # entries of the traces


class Solving(Evaluating):
    """With no `policy`, it learns the values of whatever policy made the data."""

    behavior: WrittenPolicy | None = param(None, "The policy that made the data")
    init: Floats = ValueBased.init
    init_weights: list[float] | None = ValueBased.init_weights
    linear_only = True
    can_run_away = False
    iterations = 1
    model: LeastSquares

    @property
    def action_values(self) -> bool:
        return False

    def system(self) -> tuple[Array, Floats]:
        """A and b."""
        raise NotImplementedError

    def fit(self) -> None:
        of_actions = first_weights(self.problem, self.init, self.init_weights, self.clock.keys)
        first = of_actions[0, : self.features.size]
        A, b = self.system()
        self.model.weights = first + self.model.solver_of(A)(b - A @ first)
        values = self.model.on_data()
        self.stopped, self.values = np.array_equal(values, self.values), values

    def predict(self, observation: Array) -> Floats:
        return self.model(observation)

    def needed(self) -> Bools:
        return np.zeros_like(self.covered)  # state values need no particular action

    @cached_property
    def rho(self) -> Floats:
        data = self.data
        if self.policy == self.behavior or not self.behavior:
            return np.ones(len(data))
        b = fixed_policy(self.problem.env, self.behavior, "behavior")(data.states.observation)
        if not b.take(data.pair).all():
            raise InputError("the data has actions that `behavior` never takes")
        if ((self.pi > 0) & (b == 0))[:, data.states.here].any():
            raise InputError("in some states `behavior` never takes an action that `policy` does")
        return self.pi.take(data.pair) / b.take(data.pair)

    def backward_sums(self, factors: Floats | float) -> Callable[[Array], Floats]:
        """Gives y from terms, where yₜ = termₜ + factorₜ yₜ₊₁ within each episode."""
        from scipy.linalg import solve_banded

        bands = np.array([np.roll(-(factors * ~self.data.last), 1), np.ones(len(self.data))])
        return lambda terms: solve_banded((0, 1), bands, terms, check_finite=False)

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        return super().defaults(settings, env) | {"policy": settings["policy"]}

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        problem.features.check_state_values()
        if settings["init_weights"] and settings["init"]:
            raise InputError("give either `init` or `init_weights`, not both", "init_weights")
        if settings["behavior"]:
            fixed_policy(problem.env, settings["behavior"], "behavior")
        if (weights := settings["init_weights"]) and len(weights) != problem.features.size:
            needed = f"these features need {problem.features.size}"
            raise InputError(f"has {len(weights)} weights, but {needed}", "init_weights")


class LSTD(Solving):
    """Σ z (x − γ x′)ᵀ is summed backward, as Σ x dᵀ with d = ρ (x − γ x′ + γ λ d′)."""

    name = "lstd"
    lambda_: Floats = LAMBDA
    fixed_point = "td_solved"

    def system(self) -> tuple[Array, Floats]:
        model, (_, here, there), rho = self.model, self.data.states, self.rho
        sums = self.backward_sums(rho * self.gamma_ * self.lambda_)
        b = model.projected(sums(rho * self.data.reward))
        if not self.lambda_.any():
            M = model.pairs(here, here, rho) - model.pairs(here, there, rho * self.discounts_)
            return model.product(M), b
        (x,), size = model.blocks, len(b)
        columns, x_here = [], x[here].T
        for some in np.array_split(np.eye(size), min(len(here) * size // AT_ONCE + 1, size), 1):
            part = x @ some
            d = sums(rho[:, None] * (part[here] - self.discounts_[:, None] * part[there]))
            columns.append(x_here @ d)
        return np.hstack(columns), b


class BatchMonteCarlo(Solving):
    """A return that is truncated after k steps ends in γᵏ wᵀx′, for the w that is solved for."""

    name = "batch_mc"
    visit: Literal["first", "every"] = MonteCarloAgent.visit
    fixed_point = "returns"

    def system(self) -> tuple[Array, Floats]:
        data, model, (_, here, there) = self.data, self.model, self.data.states
        episode = data.first.cumsum() - 1
        weight = self.backward_sums(self.rho)(self.rho * data.last)  # the product of the ratios
        if self.visit == "first":
            _, firsts = np.unique(episode * (here.max() + 1) + here, return_index=True)
            weight *= np.bincount(firsts, minlength=len(data))
        discounted = self.backward_sums(self.gamma_)
        reach, end = discounted(self.discounts_ * data.last), there[data.last][episode]
        M = model.pairs(here, here, weight) - model.pairs(here, end, weight * reach)
        return model.product(M), model.projected(weight * discounted(data.reward))
