"""The optimum when the policy's entropy is rewarded too, which SBEED seeks."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import entr, softmax

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.chains import Chain, Lookahead

MOST_ROUNDS, TOLERANCE = 200, 1e-11


class SmoothedOptimum(NamedTuple):
    values: Floats
    policy: Floats  # [S, A]


@lru_cache(maxsize=16)
def smoothed_optimum(mdp: MDP, gamma: float, temperature: float) -> SmoothedOptimum:
    """V(s) = λ ln Σₐ exp(Q(s, a)/λ), by policy iteration with a softmax in place of the max."""
    values, lookahead = np.zeros(mdp.states), Lookahead(mdp)
    for _ in range(MOST_ROUNDS):
        policy = softmax(lookahead.backup(values, gamma).T / temperature, axis=1)
        chain, earlier = Chain(mdp, policy), values
        if gamma == 1 and chain.recurrent.any():
            break
        values = chain.discounted(gamma).solve(chain.rewards + temperature * entr(policy).sum(1))
        if abs(values - earlier).max() <= TOLERANCE * max(abs(values).max(), 1):
            return SmoothedOptimum(values, policy)
    raise InputError(
        "The smoothed values do not settle, as when it pays never to terminate. Lower gamma or "
        "the temperature.",
        "agent.gamma",
    )
