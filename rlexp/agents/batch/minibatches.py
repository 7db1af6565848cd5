"""Gradient steps on minibatches of the data."""

import weakref
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rlexp.agents.batch.base import BatchAgent
from rlexp.approximators.base import Forward
from rlexp.approximators.optimizers import Optimizer
from rlexp.approximators.regression import Regressor
from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import REQUIRED, Settings, param
from rlexp.core.randomness import keys_for, uniform
from rlexp.data.transitions import Transitions

STEP_KEYS = ("alpha", "alpha_end", "batch_size", "updates")


class Stepping(BatchAgent):
    alpha: float = param(REQUIRED, "The step size, exactly as it stands in the update", gt=0)
    alpha_end: float | None = param(None, "Let alpha decay to this, in a straight line", gt=0)
    batch_size: int = param(64, "Transitions in a minibatch", ge=1, le=2**16)
    updates: int = param(100, "Minibatches in each iteration", ge=1, le=10**6)
    takes_optimizer = True

    def setup(self) -> None:
        self.updated = 0

    def minibatches(self) -> Iterator[tuple[Ints, Floats]]:
        """One iteration's transitions [B], drawn with replacement, and their step sizes [1]."""
        keys, places = keys_for(self.clock.keys, "minibatch"), np.arange(self.batch_size)
        fall = self.alpha - (self.alpha_end or self.alpha)
        for _ in range(self.updates):
            u = uniform(keys, self.updated * self.batch_size + places)
            progress = self.updated / (self.updates * self.problem.budget.number)
            yield (u * len(self.data)).astype(np.intp), np.array([self.alpha - fall * progress])
            self.updated += 1

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        if optimizer.needs_td_error:
            raise InputError(f"{optimizer.name} bounds the step of one TD error, not a minibatch's")


class Trained(Regressor):
    """An approximator and its optimizer. `weights` is a copy, which `publish` renews."""

    def __init__(self, agent: Stepping, outputs: int, name: str = "weights") -> None:
        super().__init__(agent.features, outputs)
        self.agent: Stepping = weakref.proxy(agent)  # a cycle would keep each run's data alive
        self.approximator = agent.approximator(name, outputs)
        del agent.approximators[name]  # it is stored as a regressor's weights
        self.optimizer = agent.make_optimizer(self.approximator.w)
        self.publish()

    @cached_property
    def inputs(self) -> Array:
        return self.approximator.inputs(self.data.states.observation)

    def forward(self, states: Ints) -> Forward:
        """The forward pass at some of the data's states."""
        return self.approximator.forward(self.inputs.take(states, 1)[None])

    def step(self, alpha: Floats, forward: Forward, errors: Floats) -> None:
        """w ← w + α mean[error ∇value], for errors [A, B]."""
        mean = (errors / self.agent.batch_size).astype(forward.values.dtype)
        self.optimizer.apply(alpha, forward.backward(mean[None]))

    def publish(self) -> None:
        self.weights = self.approximator.weights(self.approximator.lane)[0]


class NetworkRegression(Trained):
    """Each fit carries on from the last one's weights."""

    def begin(self, data: Transitions, key: Array) -> None:
        super().begin(data, key)
        self.taken = data.action == np.arange(self.outputs)[:, None]

    def fit(self, targets: Floats) -> None:
        for rows, alpha in self.agent.minibatches():
            q = self.forward(self.data.states.here[rows])
            self.step(alpha, q, self.taken[:, rows] * (targets[rows] - q.values[0]))
        self.publish()
