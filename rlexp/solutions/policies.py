"""The best policy that a policy-gradient agent's features allow."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rlexp.core.errors import InputError
from rlexp.envs.base import Environment
from rlexp.exact.chains import Chain
from rlexp.exact.policy_gradient import STARTS, BestPolicy, best_softmax
from rlexp.features.base import Features
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.solutions.base import Piece, Question, state_columns, tidy

MOST_PAIRS, MOST_WEIGHTS = 1000, 2000
RARELY = 1e-4  # a time limit that truncates this share of episodes moves no line in a figure
LEVEL = "best that the features allow"


def questions(config: Config) -> Iterator[Question]:
    if _applies(config):
        yield Question("Best policy that the features allow", ("features.", "agent.gamma"), _answer)


def levels(config: Config, metric: str) -> Iterator[tuple[str, float]]:
    """The best in the plotted metric itself, whatever the agent's gamma."""
    if not _applies(config) or metric not in ("return", "steps", "reward", "average_reward"):
        return
    problem = build.problem(config)
    env, limit = problem.env, problem.time_limit
    sign = (1.0 if env.survival else -1.0) if metric == "steps" else None
    best = _best(env, problem.features, 1.0 if env.episodic else None, sign)
    assert env.mdp is not None
    if limit and Chain(env.mdp, best.probabilities).visits_within(limit)[1] > RARELY:
        return
    if env.episodic or not best.unconstrained:  # that would be the optimal gain again
        yield LEVEL, (sign or 1.0) * best.objective


def _applies(config: Config) -> bool:
    problem = build.problem(config)
    has_actor = build.agent_class(config).has_actor
    return has_actor and problem.features.linear and problem.env.mdp is not None


@lru_cache(maxsize=16)
def _best(
    env: Environment, features: Features, gamma: float | None, reward: float | None = None
) -> BestPolicy:
    """With `reward`, every step pays that instead."""
    mdp = env.mdp
    assert mdp is not None
    count = features.weight_count(mdp.actions)
    if mdp.states * mdp.actions > MOST_PAIRS or count > MOST_WEIGHTS:
        raise InputError(
            f"Policies are searched with up to {MOST_PAIRS:,} pairs of a state and an action, and "
            f"{MOST_WEIGHTS:,} weights."
        )
    if reward:
        mdp = replace(mdp, reward=np.full(len(mdp.reward), reward))
    x = features.approximator.tabulate(
        features, mdp.actions, np.eye(count), features.of_every_state
    )
    return best_softmax(mdp, x, gamma)


def _answer(config: Config) -> Iterator[Piece]:
    problem, gamma = build.problem(config), config.agent.get("gamma")
    env, best = problem.env, _best(problem.env, problem.features, gamma)
    name = "best_policy_gain" if gamma is None else "best_policy_start_value"
    yield {"best_policy": best.probabilities, name: best.objective}
    worth = f"{tidy(best.objective):.8g}"
    earns = f"earns {worth} a step" if gamma is None else f"makes the start worth {worth}"
    if best.unconstrained:
        yield f"A softmax on these features can approach the optimal policy, which {earns}."
        return
    yield f"The best softmax policy that gradient ascent finds from {STARTS} starts {earns}."
    by_action = zip(env.actions, best.probabilities.T.round(6), strict=True)
    yield [*state_columns(env.space), *((f"pi({action})", column) for action, column in by_action)]
