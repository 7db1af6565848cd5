"""Where a configuration's features and learner can take the weights, in prediction."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rlexp.agents.base import FixedPoint
from rlexp.agents.problem import Problem
from rlexp.agents.value_based import first_weights
from rlexp.core.arrays import Floats
from rlexp.core.parts import Settings
from rlexp.core.randomness import run_keys
from rlexp.exact.linear import LinearFit, weighted_fit
from rlexp.exact.prediction import PredictionProblem
from rlexp.exact.sparse import Matrix
from rlexp.features.base import Features
from rlexp.registry import build
from rlexp.registry.config import Config

QUICK_STATES, QUICK_WEIGHTS = 20_000, 700  # solved in about half a second
QUICK_RUNS = 200  # with features of their own


class Limit(NamedTuple):
    name: str
    weights: Floats


def starting_weights(config: Config, run: int = 0) -> Floats:
    init, given = np.array([config.agent["init"]], float), config.agent["init_weights"]
    weights = first_weights(build.problem(config), init, given, run_keys(config.seed, run))
    return np.array(weights[0], float)


def fixed_point(config: Config) -> FixedPoint | None:
    """The agent's own, unless one of its settings weighs the errors in another way."""
    agent = config.agent
    huber, emphasis = agent.get("loss") == "huber", agent.get("followon_decay") is not None
    reweighted = config.optimizer or huber or emphasis
    return None if reweighted else build.agent_class(config).fixed_point


def lookahead(agent: Settings) -> tuple[int, float]:
    """The agent's n and lambda, or those of TD(0) if it has none."""
    return agent.get("n", 1), agent.get("lambda", 0.0)


class Fits:
    """Linear features on a prediction problem, and the weights that learning starts from."""

    def __init__(self, prediction: PredictionProblem, features: Features, start: bytes) -> None:
        self.prediction, self.features, self.start = prediction, features, np.frombuffer(start)

    @cached_property
    def X(self) -> Matrix:
        """A row for each true value, in the order of `truth.values.ravel()`."""
        truth, features = self.prediction.truth, self.features
        if features.by_action:
            return features.of_every_state.swapaxes(0, 1).reshape(-1, features.size)
        rows = features.matrix(truth.observation)
        if not self.prediction.action_values:
            return rows
        return sparse.kron(sparse.eye_array(len(truth.values)), rows, format="csr")

    @cached_property
    def exact(self) -> LinearFit | None:
        """TD's fixed point is known only for the state values of a finite task."""
        if not self.prediction.env.mdp or self.prediction.action_values:
            return None
        return LinearFit(self.prediction.evaluation, self.X, self.start)

    @cached_property
    def best(self) -> Floats:
        return self.exact.best_weights() if self.exact else self.best_under(self._share)

    def best_under(self, distribution: Floats) -> Floats:
        if self.exact:
            return self.exact.best_weights(distribution)
        return weighted_fit(self.X, self.prediction.truth.values.ravel(), distribution, self.start)

    @cached_property
    def first_visit(self) -> Floats | None:
        """First-visit Monte Carlo weights a state by the probability that an episode visits it."""
        probabilities = self.prediction.evaluation.first_visit_distribution if self.exact else None
        return None if probabilities is None else self.best_under(probabilities)

    def msve(self, w: Floats) -> float:
        if self.exact:
            return self.exact.msve(w)
        return float(self._share @ (self.X @ w - self.prediction.truth.values.ravel()) ** 2)

    def limit(self, config: Config) -> Limit | None:
        """Where this learner's expected update is zero, if that is known."""
        agent, exact, aim = config.agent, self.exact, fixed_point(config)
        (n, lam), label, weights = lookahead(agent), "", None
        if (
            self.prediction.env.mdp
            and self.prediction.evaluation.splits
            and not agent.get("expected")
        ):
            return None
        if aim == "best" or (
            aim == "returns" and agent["visit"] == "every" and not self.prediction.time_limit
        ):
            label, weights = "best weights", self.best
        elif aim == "returns" and agent["visit"] == "first":
            label, weights = "first-visit limit", self.first_visit
        elif exact and aim == "emphatic":
            label, weights = "emphatic TD's fixed point", exact.emphatic_weights(lam)
        elif exact and aim in ("td", "td_solved") and not self.biased_average(agent):
            label, weights = "TD's fixed point", exact.td_weights(n, lam)
            if aim == "td" and not exact.td_stability(n, lam).stable:
                label += " (unstable)"
        if self.moved_by_truncation(config):
            label += ", without a time limit"
        return None if weights is None else Limit(label, weights)

    def moved_by_truncation(self, config: Config) -> bool:
        """A time limit shortens returns and traces, which the fixed points leave out."""
        looks_far = lookahead(config.agent) != (1, 0.0) or fixed_point(config) == "emphatic"
        return looks_far and self.exact is not None and self.prediction.evaluation.truncates

    def biased_average(self, agent: Settings) -> bool:
        """Off-policy, the mean reward in the behaviour's states is not the target's gain."""
        return self.prediction.off_policy and agent.get("average_from") == "reward"

    @property
    def _share(self) -> Floats:
        return self.prediction.truth.distribution.ravel()


_shared_fits = lru_cache(maxsize=8)(Fits)


@lru_cache(maxsize=2 * QUICK_RUNS)
def _own_fits(prediction: PredictionProblem, features: Features, start: bytes, key: int) -> Fits:
    return Fits(prediction, features.for_runs(np.array([key], np.uint64)), start)


def fits_of(config: Config, run: int = 0) -> Fits | None:
    """None in control, and for a network. Configurations that differ in alpha share the work."""
    problem = build.problem(config)
    if not problem.prediction or not problem.features.linear:
        return None
    shared = problem.prediction, problem.features, starting_weights(config).tobytes()
    if problem.features.per_run:
        return _own_fits(*shared, run_keys(config.seed, run).item())
    return _shared_fits(*shared)


def fits_of_runs(config: Config, runs: Sequence[int]) -> list[Fits]:
    """One for each run, or one for all if they have the same features."""
    distinct = runs if build.problem(config).features.per_run else [0]
    return [fits for run in distinct if (fits := fits_of(config, run))]


def solves_quickly(problem: Problem, runs: int = 1) -> bool:
    """Whether a figure can afford to wait for the exact answers."""
    features = problem.features
    if features.per_run and runs > 1:
        size = problem.env.space.states * problem.weight_count
        return runs <= QUICK_RUNS and runs * size <= QUICK_STATES * 10
    one_each = features.binary and features.entries == 1  # so that the equations stay sparse
    small = problem.weight_count <= QUICK_WEIGHTS or one_each
    return problem.env.space.states <= QUICK_STATES and (small or not problem.prediction)
