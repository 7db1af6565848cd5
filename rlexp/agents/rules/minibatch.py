"""Rules that learn from a minibatch of stored transitions. Values here are [L, A, B]."""

from dataclasses import dataclass

import numpy as np

from rlexp.agents.buffer import Minibatch
from rlexp.agents.exploration import Exploration
from rlexp.agents.rules.base import Rule
from rlexp.approximators.base import Approximator, Forward
from rlexp.approximators.directions import Penalty
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Floats
from rlexp.core.lanes import PerLane


@dataclass
class Targets(PerLane):
    weights: Floats | None  # w⁻; None to bootstrap from the learned weights
    double: bool
    huber: bool


class MinibatchTD(Rule):
    """Semi-gradient TD(0) on a minibatch. w⁻ is w, or with `target_every` an earlier copy of it.

    δ = R + γ v̂(S′, w⁻) − v̂(S, w)      clipped to [−1, 1] under the Huber loss
    w ← w + α mean[ρ δ ∇v̂(S, w)]
    """

    idles = False

    def __init__(self, values: Approximator, optimizer: Optimizer, targets: Targets) -> None:
        super().__init__(values, optimizer)
        self.targets = targets

    def learn(self, batch: Minibatch, alpha: Floats) -> None:
        target = self.target(batch)
        q = self.values.forward(batch.inputs)
        self.optimizer.apply(alpha, q.backward(batch.share * self.error(target, q)))

    def target(self, batch: Minibatch) -> Floats:
        valuing = choosing = self.values.forward(batch.next_inputs, self.targets.weights).values
        if self.targets.double:
            choosing = self.values.forward(batch.next_inputs).values
        return batch.reward + batch.discount * self.bootstrap(choosing, valuing)

    def bootstrap(self, choosing: Floats, valuing: Floats) -> Floats:
        """The value [L, 1, B] of S′, where one set of values picks actions and one values them."""
        return valuing

    def error(self, target: Floats, q: Forward) -> Floats:
        delta = target - q.values
        return delta.clip(-1, 1) if self.targets.huber else delta

    def renew_targets(self) -> None:
        assert self.targets.weights is not None
        self.targets.weights[:] = self.values.w


class QLearning(MinibatchTD):
    """DQN's target, and with `double` that of Double DQN (van Hasselt et al. 2016).

    δ = R + γ maxₐ q̂(S′, a, w⁻) − q̂(S, A, w)
    δ = R + γ q̂(S′, argmaxₐ q̂(S′, a, w), w⁻) − q̂(S, A, w)
    """

    def bootstrap(self, choosing: Floats, valuing: Floats) -> Floats:
        if choosing is valuing:
            best: Floats = np.maximum.reduce(np.ascontiguousarray(valuing), 1, keepdims=True)
            return best
        return np.take_along_axis(valuing, choosing.argmax(1, keepdims=True), 1)


class ExpectedSarsa(MinibatchTD):
    """π follows q̂(S′, ·, w⁻), or with `double` q̂(S′, ·, w).

    δ = R + γ Σₐ π(a|S′) q̂(S′, a, w⁻) − q̂(S, A, w)
    """

    def __init__(
        self, values: Approximator, optimizer: Optimizer, targets: Targets, policy: Exploration
    ) -> None:
        super().__init__(values, optimizer, targets)
        self.policy = policy

    def bootstrap(self, choosing: Floats, valuing: Floats) -> Floats:
        pi = self.policy.probabilities(choosing.transpose(1, 2, 0))
        mean = sum(pi * valuing.transpose(1, 2, 0))
        return np.asarray(mean, valuing.dtype).T[:, None]


class QRC(QLearning):
    """φ is the features, or a network's last hidden layer, and each action has its own h.

    w ← w + α mean[δ ∇q̂(S, A) − γ hᵀφ(S) ∇maxₐ q̂(S′, a)]
    h ← h + β (mean[(δ − hᵀφ(S)) φ(S)] − penalty h)
    """

    def __init__(
        self,
        values: Approximator,
        optimizer: Optimizer,
        targets: Targets,
        second: Optimizer,
        beta: Floats | None,
        penalty: Floats,
    ) -> None:
        super().__init__(values, optimizer, targets)
        self.second, self.beta, self.penalty = second, beta, penalty

    def learn(self, batch: Minibatch, alpha: Floats) -> None:
        q, q_next = self.values.forward(batch.inputs), self.values.forward(batch.next_inputs)
        h = q.last_layer(self.second.w)
        delta = self.error(self.target(batch), q)
        expected_delta = sum((batch.share * h.values).swapaxes(0, 1))
        greedy = q_next.values.argmax(1, keepdims=True) == np.arange(self.values.outputs)[:, None]
        correction = greedy * batch.discount * np.asarray(expected_delta)[:, None]
        toward_delta = h.backward(batch.share * (delta - h.values))
        self.optimizer.apply(alpha, q.backward(batch.share * delta) - q_next.backward(correction))
        beta = alpha if self.beta is None else self.beta
        self.second.apply(beta, Penalty(self.second.w, self.penalty) + toward_delta)
