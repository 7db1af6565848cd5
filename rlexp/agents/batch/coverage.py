"""Which actions the data says anything about, and where.

A value that no sample bears on is only the model's first guess. Left alone, a guess of 0 would
beat every action that is known to cost something.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np

from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.data.transitions import Transitions

if TYPE_CHECKING:
    from rlexp.features.base import Features

EXPECTED = 15  # an action is avoided where its overall share predicts this many, and none occur
DEPTH = 10  # halvings of a continuous space
REACH = 10  # a feature is known up to this many times its largest size under an action
SLACK = 0.01  # the share of a state's features that may be unknown


@dataclass(frozen=True)
class Coverage:
    """An action is not covered in a region where the data avoids it, or at a state whose features
    never came with it. Regions are discrete states, or the leaves of a tree of median cuts.
    """

    regions: Bools  # [A, regions]
    cuts: Floats  # [2, splits]: the dimension and threshold of each, level by level
    reach: Floats  # [A, F]; empty if no value can rest on weights that were never fitted
    floor: Floats  # the value of a state at which no action is covered

    @classmethod
    def of(cls, data: Transitions, features: "Features", actions: int, gamma: float) -> Self:
        shares = np.bincount(data.action, minlength=actions) / len(data)
        cuts = np.zeros((2, 0))
        if features.space.grid:
            region, count = data.observation[0], features.space.states
        else:
            cuts = _median_cuts(data.observation)
            region, count = _leaf(cuts, data.observation), cuts.shape[1] + 1
        seen = np.bincount(data.action * count + region, minlength=actions * count)
        seen = seen.reshape(actions, count)
        regions = np.broadcast_to(shares[:, None] > 0, seen.shape).copy()
        for level in range(1 if features.space.grid else count.bit_length()):
            merged = seen.reshape(actions, -1, 2**level).sum(2)
            avoided = (merged == 0) & (shares[:, None] * merged.sum(0) >= EXPECTED)
            regions &= ~avoided.repeat(2**level, 1)
        horizon = 1 / (1 - gamma) if gamma < 1 else data.lengths.max()
        floor = np.array(min(data.reward.min(), 0) * horizon)
        return cls(regions, cuts, _reach(data, features, actions), floor)

    @classmethod
    def everywhere(cls, features: "Features", actions: int) -> Self:
        """Every action is covered in every state, as before an agent has data."""
        regions = np.ones((actions, features.space.states or 1), bool)
        return cls(regions, np.zeros((2, 0)), np.zeros((actions, 0)), np.zeros(()))

    @property
    def taken(self) -> Bools:
        """Whether the data has each action [A] at all."""
        return np.asarray(self.regions.any(1))

    def covered(self, features: "Features", observation: Array) -> Bools:
        """[A, S]"""
        region = observation[0] if features.space.grid else _leaf(self.cuts, observation)
        covered: Bools = self.regions.take(region, 1)
        if not self.reach.size:
            return covered
        x = features.of(observation)
        if features.binary:
            size, unknown = len(x), (self.reach == 0).take(x, 1).sum(1)
        else:
            size = abs(x).sum(1)
            unknown = np.array([(abs(x) - REACH * own).clip(0).sum(1) for own in self.reach])
        unknown = np.where(covered, unknown, np.inf) / np.maximum(size, 1e-300)
        return np.asarray((unknown <= unknown.min(0) + SLACK) & (unknown < 1))

    def guarded(self, q: Floats, covered: Bools) -> Floats:
        """Action values in which those that are not covered lie below the floor and all others."""
        if covered.all():
            return q
        known = covered.any(0)
        q, covered = np.where(known, q, self.floor), np.where(known, covered, self.taken[:, None])
        lowest = np.where(covered, q, self.floor).min(0).clip(max=self.floor)
        return np.where(covered, q, lowest - 1e-6 * (1 - self.floor))

    def arrays(self) -> dict[str, Array]:
        return {f"coverage_{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(*(arrays[f"coverage_{field.name}"] for field in fields(cls)))


def _median_cuts(points: Floats) -> Floats:
    """Each region is halved across the dimension in which it is widest, in standard deviations."""
    spread = points.std(1) + 1e-300
    regions, cuts = [points], []
    for _ in range(min(DEPTH, (points.shape[1] // (2 * EXPECTED) or 1).bit_length() - 1)):
        halves = []
        for region in regions:
            region = region if region.size else points[:, :1]
            across = int((np.ptp(region, axis=1) / spread).argmax())
            along = region[across]
            middle = np.partition(along, len(along) // 2)[len(along) // 2]
            if middle == along.max():  # as when most points lie on one side of a switch
                middle = np.nextafter(middle, -np.inf)
            cuts.append((across, middle))
            halves += [region.compress(along <= middle, 1), region.compress(along > middle, 1)]
        regions = halves
    return np.reshape(cuts, (-1, 2)).T.astype(float)


def _leaf(cuts: Floats, points: Floats) -> Ints:
    across, states = cuts[0].astype(np.intp), np.arange(points.shape[1])
    node = np.zeros_like(states)
    for _ in range(cuts.shape[1].bit_length()):
        node = 2 * node + 1 + (points[across[node], states] > cuts[1][node])
    return node - len(across)


def _reach(data: Transitions, features: "Features", actions: int) -> Floats:
    """The largest size of each feature under each action."""
    one_hot = features.differentiable and features.space.grid  # as a network sees such states
    if features.by_action or not (features.linear or one_hot):
        return np.zeros((actions, 0))
    reach, x = np.zeros((actions, features.size)), features.of(data.states.observation)
    for action in np.unique(data.action):
        own = x.take(np.unique(data.states.here[data.action == action]), features.lane_axis)
        if features.binary:
            reach[action, own] = 1
        else:
            reach[action] = abs(own).max(0)
    return reach
