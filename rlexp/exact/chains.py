"""The Markov chain that a policy makes of a finite task, and where it goes in the long run."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rlexp.core.arrays import Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.sparse import Solver, Sparse, identity_minus, inverse_diagonal

LONGEST_STAY = 1e12


class Chain:
    """A state is recurrent if it is in a closed class, one that neither ends nor is ever left.

    Long-run quantities are Cesàro limits. They come from linear systems and not from powers of
    P, so periodic chains need no special care.
    """

    def __init__(self, mdp: MDP, policy: Floats) -> None:
        states = mdp.states
        p = policy[mdp.state, mdp.action] * mdp.probability
        moves = (p > 0) & (mdp.next_state < states)
        self.start = mdp.start
        self.rewards: Floats = np.bincount(mdp.state, p * mdp.reward, states).astype(float)
        # SciPy keeps the type of the indices, and csgraph and SuperLU work in 32 bits.
        pairs = (mdp.state[moves].astype(np.int32), mdp.next_state[moves].astype(np.int32))
        self.transitions: Sparse = sparse.csr_array((p[moves], pairs), shape=(states, states))
        self._can_end = mdp.state[(p > 0) & ~moves]

    @cached_property
    def reachable(self) -> Bools:
        steps = csgraph.dijkstra(
            self.transitions, indices=np.flatnonzero(self.start), unweighted=True, min_only=True
        )
        reachable: Bools = np.isfinite(steps)
        return reachable

    @cached_property
    def recurrent(self) -> Bools:
        component = self._component
        source, target = (component[side] for side in self.transitions.tocoo().coords)
        return ~np.isin(component, np.append(source[source != target], component[self._can_end]))

    @property
    def closed_classes(self) -> int:
        """How many can be reached from the start."""
        return len(np.unique(self._component[self.recurrent & self.reachable]))

    @property
    def surely_ends(self) -> bool:
        return not self.closed_classes

    def discounted(self, gamma: float) -> Solver:
        """I - γP. At gamma 1 no state may be recurrent."""
        return self._transient if gamma == 1 else Solver(identity_minus(gamma * self.transitions))

    def gains(self, rewards: Floats) -> Floats:
        """The long-run mean of `rewards` from each state; 0 from a state that surely ends."""
        gains = np.zeros(len(rewards))
        gains[self.recurrent] = self._class_totals(self._stationary * rewards[self.recurrent])
        return self._extend(gains, 0.0)

    def bias(self, rewards: Floats) -> Floats:
        """The total of `rewards` less their gain, from each state. Its long-run mean is zero."""
        excess = rewards - self.gains(rewards)
        relative = self._closed.solve(excess[self.recurrent])
        bias = np.zeros(len(rewards))
        bias[self.recurrent] = relative - self._class_totals(self._stationary * relative)
        return self._extend(bias, excess)

    @cached_property
    def visits(self) -> Floats:
        """Expected visits to each transient state in one episode; 0 for recurrent states."""
        visits = np.zeros(len(self.start))
        visits[~self.recurrent] = self._transient.solve(self.start[~self.recurrent], True)
        return np.where(self.reachable, np.maximum(visits, 0), 0.0)

    @cached_property
    def distribution(self) -> Floats:
        """Each state's long-run share of the steps, when an episode that ends starts again."""
        if self.surely_ends:
            return normalised(self.visits)
        arrivals = self.start + self.visits @ self.transitions
        share = np.zeros(len(self.start))
        share[self.recurrent] = self._stationary * self._class_totals(arrivals[self.recurrent])
        return normalised(share)

    def visits_within(self, steps: int) -> tuple[Floats, float]:
        """Expected visits in an episode's first `steps` steps, and the probability of more."""
        backward = self.transitions.T.tocsr()
        visits = np.zeros(len(self.start))
        p = self.start.astype(float)  # of being in each state
        for remaining in range(steps, 0, -1):
            following = backward @ p
            if p.sum() < 1e-18 or np.abs(following - p).sum() < 1e-15 * p.sum():
                visits += remaining * p
                break
            visits += p
            p = following
        return visits, float(p.sum())

    def visit_probabilities(self) -> Floats | None:
        """Of a visit to each state, in an episode that surely ends; None if too costly."""
        returns = inverse_diagonal(identity_minus(self._among(self.reachable)))
        if returns is None:
            return None
        probabilities = self.visits.copy()
        probabilities[self.reachable] /= returns
        return probabilities

    @cached_property
    def _component(self) -> Ints:
        labels: Ints = csgraph.connected_components(self.transitions, connection="strong")[1]
        return labels

    @cached_property
    def _anchor(self) -> Ints:
        """For each recurrent state, the first of its class, counted among the recurrent."""
        labels = self._component[self.recurrent]
        _, first, member_of = np.unique(labels, return_index=True, return_inverse=True)
        return first[member_of]

    @cached_property
    def _closed(self) -> Solver:
        """I - P on the closed classes, made invertible by adding 1 to each anchor's column.

        Deleting the anchor instead would be ill-conditioned when it is rarely visited.
        """
        size = len(self._anchor)
        anchors = sparse.eye_array(size, format="csr")[self._anchor]
        return Solver(identity_minus(self._among(self.recurrent)) + anchors)

    @cached_property
    def _stationary(self) -> Floats:
        is_anchor = self._anchor == np.arange(len(self._anchor))
        return np.maximum(self._closed.solve(is_anchor.astype(float), True), 0)

    @cached_property
    def _transient(self) -> Solver:
        solver = Solver(identity_minus(self._among(~self.recurrent)))
        try:
            steps = solver.solve(np.ones(np.count_nonzero(~self.recurrent)))
        except RuntimeError:  # SuperLU met a pivot that rounded to zero
            steps = np.array([np.inf])
        if not ((steps > 0) & (steps < LONGEST_STAY)).all():
            raise InputError(
                f"The policy takes over {LONGEST_STAY:.0e} steps on average to end or to settle, "
                "so rounding would swamp the answer. Use a policy that gets there sooner, or set "
                "gamma below 1 and max_episode_steps."
            )
        return solver

    def _among(self, states: Bools) -> Sparse:
        return self.transitions if states.all() else self.transitions[states][:, states]

    def _class_totals(self, amounts: Floats) -> Floats:
        return np.bincount(self._anchor, amounts)[self._anchor].astype(float)

    def _extend(self, values: Floats, rewards: Floats | float) -> Floats:
        """Fill in the transient states' zeros so that v = rewards + P v holds there."""
        known = rewards + self.transitions @ values
        values[~self.recurrent] = self._transient.solve(known[~self.recurrent])
        return values


def normalised(amounts: Floats) -> Floats:
    return amounts / float(amounts.sum())


class Lookahead:
    """One step of every action from every state. Tables are [A, S], where maxima are fastest."""

    def __init__(self, mdp: MDP) -> None:
        pairs = mdp.actions * mdp.states
        pair = mdp.action * mdp.states + mdp.state
        self.rewards = np.bincount(pair, mdp.probability * mdp.reward, pairs).reshape(
            mdp.actions, mdp.states
        )
        self._moves = sparse.csr_array(
            (mdp.probability, (pair, mdp.next_state)), shape=(pairs, mdp.states + 1)
        )[:, :-1]

    def expected(self, values: Floats) -> Floats:
        expected: Floats = (self._moves @ values).reshape(self.rewards.shape)
        return expected

    def backup(self, values: Floats, gamma: float) -> Floats:
        return self.rewards + self.expected(gamma * values)
