"""The kinds of features, and the scaling that most of them share."""

from functools import cached_property
from typing import Any

import numpy as np

from rlexp.approximators.base import Approximator
from rlexp.approximators.dense import DenseLinear
from rlexp.approximators.regression import LeastSquares, Regressor
from rlexp.approximators.sparse import SparseLinear
from rlexp.core import limits
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Part, param
from rlexp.core.randomness import fixed_uniform
from rlexp.core.spaces import Space

ROUNDING = 1e-6


class Features(Part):
    """Dense features: `encode` turns points [N, L] into feature vectors [L, F]."""

    size: int  # F
    first_weights: tuple[float, ...] | None = None  # for features that have customary ones
    lane_axis = 0  # of what `encode` returns

    approximator: type[Approximator] = DenseLinear  # what turns these features into values
    regressor: type[Regressor] = LeastSquares  # and what fits them to a batch of data
    differentiable = True  # whether gradient steps can change those values
    linear = True  # whether those values are linear in their weights
    binary = False
    distinct = False  # whether a point's active binary features are sure to differ
    by_action = False  # whether each action has its own features, and all share the weights
    clips = False  # whether a point outside `box` is taken for the nearest one inside
    per_run = False  # whether each run has features of its own, which `for_runs` gives
    precision: str = "float64"

    def __init__(self, space: Space, **settings: Any) -> None:
        super().__init__(**settings)
        self.space = space
        self.setup()
        self.limit_size(self.size)
        if space.states * self.entries > limits.TABLE_ENTRIES:
            limit = f"{limits.TABLE_ENTRIES:,}"
            raise InputError(f"states x features of one state may be at most {limit}")

    def setup(self) -> None:
        """Set `size`. Raise `InputError` if the parameters do not suit `self.space`."""
        raise NotImplementedError

    def encode(self, points: Floats) -> Array:
        raise NotImplementedError

    def for_runs(self, keys: Array) -> "Features":
        """The features of lanes whose runs have these keys."""
        return self

    @property
    def entries(self) -> int:
        """How many numbers `encode` gives for one point."""
        return self.size

    def weight_count(self, outputs: int) -> int:
        return self.size * outputs

    @property
    def signals(self) -> int:
        """How many numbers the approximator works out for one state."""
        return self.entries

    @property
    def sample_bytes(self) -> int:
        """About how much each transition adds to a stored model that grows with its data."""
        return 0

    def check_state_values(self) -> None:
        """Raise `InputError` if they describe a state only together with an action."""
        if self.by_action:
            raise InputError("it learns state values, so the features need `rows`")

    def nanoseconds(self, weights: int) -> float:
        """Roughly what a step with so many weights costs one lane."""
        return 150 + 1.5 * weights

    @staticmethod
    def limit_size(size: int) -> None:
        if size > limits.WEIGHTS:
            raise InputError(f"these are more features than the limit of {limits.WEIGHTS:,}")

    def of(self, observation: Array) -> Array:
        """The features of observations. Those of a discrete space are worked out only once."""
        if self.space.grid:
            state: Ints = observation[0]
            return self.of_every_state.take(state, self.lane_axis)
        return self.encode(observation)

    @cached_property
    def of_every_state(self) -> Array:
        states = np.arange(self.space.states)[None]
        return np.ascontiguousarray(self.encode(self.space.coordinates(states)))

    def matrix(self, observation: Array) -> Any:
        """The feature vectors as rows [S, F]: a NumPy array, or a SciPy sparse one."""
        return self.of(observation)

    @cached_property
    def unit_weights(self) -> Floats:
        """The weights under which every value is 1, or as near to it as these features allow."""
        x = self.of(self.spread()).reshape(-1, self.size)
        return np.asarray(np.linalg.lstsq(x, np.ones(len(x)))[0], float)

    @cached_property
    def sizes(self) -> Floats:
        """How large each feature gets."""
        return np.asarray(abs(self.of(self.spread())).reshape(-1, self.size).max(0), float)

    def spread(self, count: int = 1000) -> Array:
        """Observations from all over the space."""
        if self.space.grid:
            return np.arange(self.space.states)[None]
        low, high = _finite(self.box).T[..., None]
        points: Floats = low + (high - low) * fixed_uniform("spread", self.space.dimensions, count)
        return points

    @cached_property
    def box(self) -> Floats:
        """The bounds [N, 2] that these features cover."""
        return self.space.bounds

    def outside(self, points: Floats) -> Bools:
        """Which coordinates [N, L] lie outside `box`, by more than float32's rounding."""
        low, high = self._edges
        beyond: Bools = (points < low) | (points > high)
        return beyond

    @cached_property
    def _edges(self) -> tuple[Floats, ...]:
        return tuple((self.box + ROUNDING * abs(self.box) * [-1, 1]).T[..., None])

    def notes(self) -> list[str]:
        """What a user of these features should be told."""
        return []


class SparseFeatures(Features):
    """Binary features: `encode` gives the indices [K, L] of those that are 1."""

    active = 1  # K
    lane_axis = 1
    approximator = SparseLinear
    binary = True

    def encode(self, points: Floats) -> Ints:
        raise NotImplementedError

    @property
    def entries(self) -> int:
        return self.active

    def nanoseconds(self, weights: int) -> float:
        return 40.0 + 8 * self.active

    def matrix(self, observation: Array) -> Any:
        from scipy import sparse

        indices = self.of(observation)
        rows = np.tile(np.arange(indices.shape[1]), self.active)
        entries = np.ones(indices.size), (rows, indices.ravel())
        return sparse.csr_array(entries, shape=(indices.shape[1], self.size))

    @cached_property
    def unit_weights(self) -> Floats:
        return np.full(self.size, 1 / self.active)

    @cached_property
    def sizes(self) -> Floats:
        return np.ones(self.size)


class Bounded(Features):
    """Features of a point's place within bounds."""

    bounds: list[tuple[float, float]] | None = param(
        None, "One [low, high] for each dimension; default: the task's own"
    )
    needs_bounds = True  # if not, declared bounds only scale, and missing ones count as [-1, 1]
    extent: Floats | float = 1.0  # one number, or one for each dimension [N, 1]

    def __init__(self, space: Space, **settings: Any) -> None:
        given = settings.get("bounds")
        self._box = _checked_bounds(given, space, self.needs_bounds)
        self.clips = self.needs_bounds or given is not None or not space.declared
        self._may_stray = self.clips and (given is not None or not space.walled)
        self._repeated: dict[int, tuple[Floats, ...]] = {}
        super().__init__(space, **settings)

    @cached_property
    def box(self) -> Floats:
        return self._box

    def _repeat(self, lanes: int) -> tuple[Floats, ...]:
        """The bounds for each lane, since broadcasting would cost more than the arithmetic."""
        if len(self._repeated) > 3:  # acting and minibatches alternate between a few sizes
            self._repeated.clear()
        ends = np.hstack([self._box, _finite(self._box)]).T
        low, high, origin, end = ends[..., None].repeat(lanes, 2)
        return self._repeated.setdefault(lanes, (low, high, origin, (end - origin) / self.extent))

    def unit(self, points: Floats) -> Floats:
        """Each dimension scaled to [0, `extent`]. If it `clips`, other points land on the edge."""
        lanes = points.shape[1]
        low, high, origin, span = self._repeated.get(lanes) or self._repeat(lanes)
        if self._may_stray:
            points = np.minimum(np.maximum(points, low), high)
        u: Floats = points - origin
        u /= span
        return u


def _finite(box: Floats) -> Floats:
    """With [-1, 1] for each dimension that lacks a bound."""
    return np.where(np.isfinite(box).all(1, keepdims=True), box, [-1.0, 1.0])


def _checked_bounds(given: list[tuple[float, float]] | None, space: Space, needed: bool) -> Floats:
    if given is None:
        low, high = space.bounds.T
        (unbounded,) = (np.isinf(low) | np.isinf(high)).nonzero()
        if needed and len(unbounded):
            some = ", ".join(map(str, unbounded[:10])) + ", ..." * (len(unbounded) > 10)
            raise InputError(
                f"the task has no bounds on dimensions {some} (counting from 0); give the features "
                f"`bounds`: one [low, high] for each of the {space.dimensions} dimensions, or use "
                "`linear` or `mlp`, which need none"
            )
        box = np.array([low, np.where(high > low, high, low + 1)]).T
        box[unbounded] = -np.inf, np.inf
        return box
    if len(given) != space.dimensions:
        wanted = f"{space.dimensions}: {', '.join(space.names[:10])}"
        raise InputError(f"has {len(given)} dimensions, but the task has {wanted}", "bounds")
    for i, (first, last) in enumerate(given):
        if not first < last:
            raise InputError(f"[{first:g}, {last:g}] must be [low, high]", "bounds", i)
    return np.array(given, float)
