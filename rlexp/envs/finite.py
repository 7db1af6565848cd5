"""Finite tasks: one table of transitions drives the simulator and the solvers alike."""

import numpy as np
from numpy.typing import ArrayLike

from rlexp.core import limits
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.spaces import Space
from rlexp.envs.base import Environment, Policy
from rlexp.envs.mdp import MDP

END = -1  # as a next state in a table of rows
TOLERANCE = 1e-6  # on a sum of probabilities
BITS = 32  # of a uniform number that choose a transition


def table_policy(table: ArrayLike) -> Policy:
    """The policy with these probabilities [S, A]."""
    by_action = np.ascontiguousarray(np.transpose(table), float)
    return lambda observation: by_action.take(observation[0], 1)


def mdp_from_rows(rows: ArrayLike, start: ArrayLike) -> MDP:
    """Check and sort rows of (state, action, next state or `END`, probability, reward)."""
    table, first = np.asarray(rows, float), np.asarray(start, float)
    states = len(first)
    if not (first >= 0).all() or not abs(first.sum() - 1) <= TOLERANCE:
        total = f"these add up to {first.sum():.9g}"
        raise InputError(f"must be probabilities of 0 or more that add up to 1; {total}", "start")
    state, action, next_state, probability, reward = table.T
    known = f"`start` lists {states} states, 0 to {states - 1}"
    for valid, complaint in [
        (_is_index(state, 0, states), f"has a state that is out of range: {known}"),
        (_is_index(next_state, END, states), f"has a next state that is out of range: {known}"),
        (_is_index(action, 0, len(table)), "has an action that is out of range"),
        ((probability >= 0) & (probability <= 1), "has a probability outside 0 to 1"),
        (np.isfinite(reward), "has a reward that is not a finite number"),
    ]:
        if not valid.all():
            row = int(valid.argmin())
            raise InputError(f"row {row + 1} {complaint}", "transitions", row)

    actions = int(action.max()) + 1
    pair = (state * actions + action).astype(np.intp)
    totals = _total_probabilities(pair, probability, states, actions)
    order = np.argsort(pair, kind="stable")
    order = order[probability[order] > 0]
    indices = (state, action, np.where(next_state == END, states, next_state))
    state, action, next_state = (column[order].astype(np.intp) for column in indices)
    probability = (probability / totals[pair])[order]
    return MDP(state, action, next_state, probability, reward[order], first / first.sum())


def _is_index(column: Floats, low: int, stop: int) -> Bools:
    valid: Bools = (column >= low) & (column < stop) & (column == np.rint(column))
    return valid


def _total_probabilities(pair: Ints, probability: Floats, states: int, actions: int) -> Array:
    listed = np.unique(pair)
    if len(listed) < states * actions:
        state, action = divmod(int((listed == np.arange(len(listed))).sum()), actions)
        raise InputError(
            f"state {state} has no row for action {action}; every state needs every action",
            "transitions",
        )
    total = np.bincount(pair, probability)
    (wrong,) = (abs(total[pair] - 1) > TOLERANCE).nonzero()
    if len(wrong):
        row = int(wrong[0])
        state, action = divmod(int(pair[row]), actions)
        raise InputError(
            f"the probabilities of state {state}, action {action}, from row {row + 1}, "
            f"add up to {total[pair[row]]:.9g} instead of 1",
            "transitions",
            row,
        )
    return total


class Sampler:
    """Inverse-CDF sampling of transitions, in about one look-up.

    The key (pair, u) is one integer, as is the upper edge of each transition. A guide table holds
    the first candidate for each range of keys, and the few misses fall back on a binary search.
    """

    def __init__(self, mdp: MDP) -> None:
        pair = mdp.state * mdp.actions + mdp.action
        pairs = mdp.states * mdp.actions
        cumulative = np.cumsum(mdp.probability)
        last = np.searchsorted(pair, np.arange(pairs), side="right") - 1
        within = cumulative - np.append(0.0, cumulative[last])[pair]
        within[last] = 1
        self.edges = (pair << BITS) + np.rint(np.minimum(within, 1) * 2**BITS).astype(np.intp)
        guide_bits = int(np.log2(np.clip(len(pair) * 16, 2**14, 2**22) // pairs + 1))
        self.shift = np.array(BITS - guide_bits)
        self.guide = self.edges.searchsorted(np.arange(pairs << guide_bits) << self.shift, "right")

    def __call__(self, pair: Ints, u: Floats) -> Ints:
        key = (pair << BITS) + (u * 2.0**BITS).astype(np.intp)
        transition: Ints = self.guide.take(key >> self.shift)
        (missed,) = (self.edges.take(transition) <= key).nonzero()
        if len(missed):
            transition[missed] = self.edges.searchsorted(key[missed], "right")
        return transition


class FiniteTask(Environment):
    """A task given by its table. Its `setup` calls `define`."""

    mdp: MDP | None

    def define(self, rows: ArrayLike, start: ArrayLike) -> None:
        self.mdp = mdp = mdp_from_rows(rows, start)
        if mdp.states > limits.STATES:
            raise InputError(f"has more states than the limit of {limits.STATES:,}", "start")
        if not hasattr(self, "space"):
            self.space = Space.discrete({"state": mdp.states})
        if not hasattr(self, "actions"):
            self.actions = tuple(map(str, range(mdp.actions)))
        self.episodic = mdp.episodic
        self.largest_reward = float(abs(mdp.reward).max())
        self.step_draws = int(len(mdp.state) > mdp.states * mdp.actions)
        self._sampler = Sampler(mdp)
        self._start_edges = np.cumsum(mdp.start)[: np.flatnonzero(mdp.start)[-1]]
        self._reward = mdp.reward
        self._ends = mdp.next_state == mdp.states
        self._arrival = np.where(self._ends, mdp.state, mdp.next_state)[None]

    def start(self, u: Floats) -> Ints:
        return self._start_edges.searchsorted(u, "right")

    def step(self, state: Ints, action: Ints, u: Floats) -> tuple[Ints, Floats, Bools]:
        pair = state[0] * len(self.actions) + action
        transition = self._sampler(pair, u[0]) if self.step_draws else pair
        return (
            self._arrival.take(transition, 1),
            self._reward.take(transition),
            self._ends.take(transition),
        )
