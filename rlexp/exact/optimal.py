"""The best policies under discounted, total and average reward, and where they disagree."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rlexp.core.arrays import Floats, Ints
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.policy_iteration import PolicyIteration

NEGLIGIBLE = 1e-9
SCANNED_GAMMAS = 1 - np.geomspace(1e-5, 1, 51)


class Optimum(NamedTuple):
    values: Floats
    action_values: Floats
    policy: Ints
    start_value: float


class AverageOptimum(NamedTuple):
    gain: float
    policy: Ints
    values: Floats


class DiscountedChoice(NamedTuple):
    """The best policy at one discount, judged by its reward a step."""

    gamma: float
    policy: Ints
    gain: float
    falls_short: bool
    mean_value: float  # discounted values averaged over the policy's own distribution
    scaled_gain: float  # gain / (1 - gamma), which that always equals


def optimal(mdp: MDP, gamma: float) -> Optimum:
    """The optimal values, and a deterministic policy that achieves them."""
    search = PolicyIteration(mdp)
    policy = search.best_policy(gamma)
    chain = search.chain(policy)
    if gamma == 1:
        gains = chain.gains(chain.rewards)
        state = np.abs(gains).argmax()
        if abs(gains[state]) > NEGLIGIBLE * np.abs(chain.rewards[chain.recurrent]).max(initial=0):
            raise InputError(
                f"The optimal values at gamma 1 are unbounded: from state {state} the best policy "
                f"may never terminate, and earns {gains[state]:.6g} a step. Set gamma below 1.",
                "agent.gamma",
            )
    values = search.values(chain, gamma)
    action_values = np.ascontiguousarray(search.lookahead.backup(values, gamma).T)
    return Optimum(values, action_values, policy, float(mdp.start @ values))


def optimal_gain(mdp: MDP, epsilon: float = 0.0) -> AverageOptimum:
    """The best epsilon-greedy policy: its gain from the start, greedy actions and bias."""
    search = PolicyIteration(mdp, epsilon)
    policy = search.best_policy(1.0)
    chain = search.chain(policy)
    gain = float(mdp.start @ chain.gains(chain.rewards))
    return AverageOptimum(gain, policy, search.values(chain, 1.0))


def discount_sweep(mdp: MDP, gammas: Iterable[float]) -> list[DiscountedChoice]:
    """What each discount below 1 chooses on a continuing task."""
    comparison = _Comparison(mdp)
    return [comparison.choice(gamma) for gamma in gammas]


def critical_discount(mdp: MDP) -> float | None:
    """The discount above which the discounted optimum has the optimal gain; None if all have.

    It scans down from 1, ten steps to each decade of 1 - γ, and bisects the first shortfall. One
    that comes and goes between two steps is missed.
    """
    comparison = _Comparison(mdp)
    high = 1.0
    for low in SCANNED_GAMMAS.tolist():
        if comparison.choice(low).falls_short:
            break
        high = low
    else:
        return None
    while high - low > NEGLIGIBLE:
        middle = (low + high) / 2
        low, high = (middle, high) if comparison.choice(middle).falls_short else (low, middle)
    return high


class _Comparison:
    """Solves one discount after another, each starting from the policy before."""

    def __init__(self, mdp: MDP) -> None:
        self._search = PolicyIteration(mdp)
        self._best_gain, self._policy, _ = optimal_gain(mdp)
        rewards = self._search.chain(self._policy).rewards
        self._tolerance = NEGLIGIBLE * float(np.abs(rewards).max())

    def choice(self, gamma: float) -> DiscountedChoice:
        if not 0 <= gamma < 1:
            raise InputError(f"A discount to compare must be from 0 to below 1, not {gamma:g}.")
        self._policy = self._search.best_policy(gamma, self._policy)
        chain = self._search.chain(self._policy)
        gain = float(chain.start @ chain.gains(chain.rewards))
        return DiscountedChoice(
            gamma,
            self._policy,
            gain,
            falls_short=gain < self._best_gain - self._tolerance,
            mean_value=float(chain.distribution @ self._search.values(chain, gamma)),
            scaled_gain=gain / (1 - gamma),
        )
