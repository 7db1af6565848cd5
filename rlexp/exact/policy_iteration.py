"""Policy iteration, discounted or not. Every value it returns is that of the policy it returns."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rlexp.core.arrays import Floats, Ints
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.chains import Chain, Lookahead

TIE = 1e-11
WARM_UP_WORK = 2e9  # transitions that value iteration may read
MOST_EVALUATED = 2.5e6  # states, over all the policies of one search
NEARLY_ONE = 1 - 1e-7


class PolicyIteration:
    """Searches the policies that take a chosen action, but with probability `epsilon` any."""

    def __init__(self, mdp: MDP, epsilon: float = 0.0) -> None:
        self.mdp = mdp
        self.lookahead = Lookahead(mdp)
        self._epsilon = epsilon

    def chain(self, policy: Ints) -> Chain:
        table = np.full((self.mdp.states, self.mdp.actions), self._epsilon / self.mdp.actions)
        table[np.arange(len(policy)), policy] += 1 - self._epsilon
        return Chain(self.mdp, table)

    def values(self, chain: Chain, gamma: float) -> Floats:
        """Discounted values or, at gamma 1, the bias: the total reward where the gain is zero."""
        if gamma == 1:
            return chain.bias(chain.rewards)
        return chain.discounted(gamma).solve(chain.rewards)

    def best_policy(self, gamma: float, guess: Ints | None = None) -> Ints:
        """At gamma 1, the policy with the most bias among those with the most gain."""
        if self.mdp.actions == 1:
            return np.zeros(self.mdp.states, np.intp)
        policy = self._warm_up(gamma) if guess is None else guess
        seen: set[int] = set()
        # Stop when a policy recurs: it is the best, or rounding is flipping a tie.
        while (key := hash(policy.tobytes())) not in seen:
            if len(seen) * self.mdp.states > MOST_EVALUATED:
                raise InputError(
                    f"Policy iteration was still improving after {len(seen):,} rounds on "
                    f"{self.mdp.states:,} states. Use a smaller task or a lower gamma."
                )
            seen.add(key)
            policy = self._improved(policy, gamma)
        return policy

    def _improved(self, policy: Ints, gamma: float) -> Ints:
        """Switch actions by the first score that can be raised; a later score only breaks ties."""
        states = np.arange(len(policy))
        tied = np.ones(self.lookahead.rewards.shape, bool)
        chain = self.chain(policy)
        reward_size = np.abs(chain.rewards).max()  # of this policy, so unused penalties are out
        for score in self._scores(chain, gamma):
            current = score[policy, states]
            tolerance = TIE * (np.abs(current) + reward_size)
            advantage = np.where(tied, score - current, -np.inf)
            better = advantage.max(axis=0) > tolerance
            if better.any():
                return np.where(better, advantage.argmax(axis=0), policy)
            tied = advantage >= -tolerance
        return policy

    def _scores(self, chain: Chain, gamma: float) -> Iterator[Floats]:
        """At gamma 1, the first three terms of the action values' expansion as γ nears 1.

        The third finds a free loop that beats a costly exit, which ties on the first two.
        """
        lookahead = self.lookahead
        if gamma < 1:
            yield lookahead.backup(self.values(chain, gamma), gamma)
            return
        gains = chain.gains(chain.rewards)
        yield lookahead.expected(gains)
        values = self.values(chain, gamma)
        yield lookahead.backup(values, gamma)
        # A free loop needs an action that never ends the episode, and pays at least the gain.
        goes_on = lookahead.expected(np.ones(len(gains))) > 1 - TIE
        if (goes_on & (lookahead.rewards >= gains - TIE * np.abs(gains))).any():
            yield lookahead.expected(chain.bias(-values))

    def _warm_up(self, gamma: float) -> Ints:
        """A first policy from value iteration, which spreads a far reward much more cheaply."""
        values = np.zeros(self.mdp.states)
        if gamma == 1:
            # Favour states near the end: a policy that drifts away may last too long to evaluate.
            values -= np.abs(self.lookahead.rewards).max() * _fewest_steps_to_end(self.mdp)
            gamma = NEARLY_ONE  # of equally good actions, this picks the one that pays soonest
        sweeps = min(2 * self.mdp.states, int(WARM_UP_WORK / len(self.mdp.state)))
        episodic = self.mdp.episodic
        for _ in range(sweeps):
            previous, values = values, self.lookahead.backup(values, gamma).max(axis=0)
            # Without an end, a change that is the same everywhere alters no choice.
            change = values - previous
            spread = np.abs(change).max() if episodic else np.ptp(change)
            if spread <= TIE * np.abs(values).max():
                break
        policy: Ints = self.lookahead.backup(values, gamma).argmax(axis=0)
        return policy


def _fewest_steps_to_end(mdp: MDP) -> Floats:
    """0 from a state that cannot reach it."""
    pairs = (mdp.next_state.astype(np.int32), mdp.state.astype(np.int32))
    backward = sparse.csr_array((mdp.probability, pairs), shape=(mdp.states + 1,) * 2)
    steps = csgraph.dijkstra(backward, indices=mdp.states, unweighted=True)[:-1]
    return np.where(np.isfinite(steps), steps, 0.0)
