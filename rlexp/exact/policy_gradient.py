"""The exact policy gradient on a finite task, and the best softmax policy that it leads to."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.randomness import fixed_uniform
from rlexp.envs.mdp import MDP
from rlexp.exact.chains import Chain
from rlexp.exact.optimal import AverageOptimum, optimal, optimal_gain
from rlexp.exact.policy_iteration import PolicyIteration

TRIED_PER_WEIGHT, MOST_TRIED = 50, 500  # random policies
STARTS = 6  # of the ascent: the uniform policy, and the best of those
WORST = 1e15  # stands for the cost of a policy that takes too long to be solved


class BestPolicy(NamedTuple):
    probabilities: Floats  # [S, A]
    objective: float
    unconstrained: bool  # whether the features can stand for any policy


def policy_gradient(
    search: PolicyIteration, pi: Floats, gamma: float | None
) -> tuple[float, Floats]:
    """J, and its slope in each preference [A, S] (Sutton & Barto, Sections 13.2 and 13.6).

    J is the start's value or, with no gamma, the gain.  ∂J/∂h(s, a) = μ(s) π(a|s) [q(s, a) − v(s)]
    """
    chain, discount = Chain(search.mdp, pi.T), 1.0 if gamma is None else gamma
    values = search.values(chain, discount)
    if gamma is None:
        mu = chain.distribution
    else:
        mu = chain.visits if gamma == 1 else chain.discounted(gamma).solve(chain.start, True)
    q = search.lookahead.backup(values, discount)
    return float(mu @ chain.rewards), mu * pi * (q - (pi * q).sum(0))


def best_softmax(mdp: MDP, x: Floats, gamma: float | None) -> BestPolicy:
    """Among the policies whose preferences [A, S] are sums of multiples of `x` [D, A, S].

    J may have several peaks, so this is the highest that L-BFGS finds from several starts.
    """
    from scipy import linalg, optimize, special

    differences = (x - x.mean(1, keepdims=True)).reshape(len(x), -1)  # all that a softmax sees
    basis = linalg.orth(differences.T).T.reshape(-1, mdp.actions, mdp.states)
    if len(basis) == (mdp.actions - 1) * mdp.states:
        best = optimal_gain(mdp) if gamma is None else optimal(mdp, gamma)
        objective = best.gain if isinstance(best, AverageOptimum) else best.start_value
        return BestPolicy(np.eye(mdp.actions)[best.policy], objective, True)
    if gamma == 1 and not Chain(mdp, np.ones((mdp.states, mdp.actions)) / mdp.actions).surely_ends:
        raise InputError("Some episodes never end, so policies are compared at a gamma below 1.")
    search, basis = PolicyIteration(mdp), basis / abs(basis).max((1, 2), keepdims=True)

    def policy(theta: Floats) -> Floats:
        pi: Floats = special.softmax(np.tensordot(theta, basis, 1), 0)
        return np.maximum(pi, np.finfo(float).eps ** 2)  # so that no action becomes impossible

    def cost(theta: Floats) -> tuple[float, Floats]:
        try:
            J, slope = policy_gradient(search, policy(theta), gamma)
        except InputError:
            return float(np.arcsinh(WORST)), np.zeros(len(theta))
        # Returns can span many orders of magnitude, which arcsinh evens out.
        return -float(np.arcsinh(J)), -np.tensordot(basis, slope) / np.hypot(1, J)

    def best_first(thetas: Iterable[Floats]) -> list[Floats]:
        return sorted(thetas, key=lambda theta: cost(theta)[0])

    theta = np.zeros(len(basis))
    if len(basis):
        u = fixed_uniform(
            "policies", min(TRIED_PER_WEIGHT * len(basis), MOST_TRIED), len(basis) + 1
        )
        tried = (2 * u[:, 1:] - 1) * 100 ** u[:, :1]  # from nearly uniform to nearly deterministic
        options = {"ftol": 1e-13, "gtol": 1e-9, "maxfun": 200}
        ascend = partial(optimize.minimize, cost, jac=True, method="L-BFGS-B", options=options)
        starts = theta, *best_first(tried)[: STARTS - 1]
        theta = best_first(ascend(start).x for start in starts)[0]
    pi = policy(theta)
    return BestPolicy(pi.T, policy_gradient(search, pi, gamma)[0], False)
