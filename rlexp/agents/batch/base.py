"""What the batch runner asks of an agent that learns from a fixed set of transitions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from rlexp.agents.batch.coverage import Coverage
from rlexp.agents.problem import Problem
from rlexp.agents.settings import Discounted
from rlexp.approximators.regression import Regressor
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.data.transitions import Transitions
from rlexp.envs.mdp import MDP
from rlexp.features.base import Features

MOST_SOLVED = 4096  # weights of dense features, in one linear system


class BatchAgent(Discounted):
    """It has one lane. The runner calls `begin` with the data, and then `fit` again and again.

    `model` ranks the actions or, for an agent that evaluates a policy, holds its values.
    """

    learns_from_data = True
    iterations: ClassVar[int] = 50  # unless the spec says
    stopped = False  # once further iterations are of no use

    def prepare(self) -> None:
        self.features = self.problem.of_run(self.clock.run_keys).features
        self.gamma_ = float(self.discount[0])
        self.model = self.make_model()
        self.coverage = Coverage.everywhere(self.features, len(self.problem.env.actions))
        self.findings: dict[str, Any] = {}  # for the notes under the results

    def make_model(self) -> Regressor:
        outputs = len(self.problem.env.actions) if self.action_values else 1
        return self.features.regressor(self.features, outputs)

    @property
    def action_values(self) -> bool:
        return True

    def begin(self, data: Transitions) -> None:
        actions, states = self.problem.env.actions, data.states
        self.data, self.discounts_ = data, self.gamma_ * ~data.terminated
        self.model.begin(data, self.clock.keys)
        self.coverage = Coverage.of(data, self.features, len(actions), self.gamma_)
        self.covered = self.coverage.covered(self.features, states.observation)
        self.known: Bools = np.logical_or.reduce(self.covered)  # whether any action is covered
        # Of the data's states: [A, S], or [1, S] if it learns state values.
        self.values = self.guarded(np.zeros((len(actions), states.observation.shape[1])))
        self.values = self.values if self.action_values else np.zeros_like(self.values[:1])

    def fit(self) -> None:
        """One iteration. It replaces `values` by a new array."""
        raise NotImplementedError

    def guarded(self, q: Floats) -> Floats:
        return self.coverage.guarded(q, self.covered)

    def state_values(self, values: Floats) -> Floats:
        """The value [S] of each of the data's states, from its `values` [A, S]."""
        best: Floats = values.max(0)
        return best

    def exact_values(self, mdp: MDP) -> Floats:
        """What `predict` would give for every state, with unlimited data and tabular features."""
        raise NotImplementedError

    def predict(self, observation: Array) -> Floats:
        return self.ranking([self.model.weights], np.zeros_like(observation[0], int), observation)

    def ranking(self, versions: Sequence[Floats], which: Ints, observation: Array) -> Floats:
        """The model's outputs [A, S], where each state has its own version of the weights."""
        q = self.model.under_each(versions, which, observation)
        return self.coverage.guarded(q, self.coverage.covered(self.features, observation))

    def policy_of(self, versions: Sequence[Floats], which: Ints, observation: Array) -> Floats:
        """The probabilities [A, S] that are evaluated: by default those of the greedy policy."""
        ranking = self.ranking(versions, which, observation)
        return np.asarray(ranking.argmax(0) == np.arange(len(ranking))[:, None], float)

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        own = self.model.arrays() | self.coverage.arrays()
        return super().arrays(lanes) | {name: array[None] for name, array in own.items()}

    def load(self, arrays: Mapping[str, Array]) -> None:
        super().load(arrays)
        own = {name: array[0] for name, array in arrays.items()}
        self.model.load(own)
        self.coverage = Coverage.load(own)

    def gaps(self) -> dict[str, Any]:
        """What the data does not cover of the actions that matter, if anything."""
        actions, data, needed = np.array(self.problem.env.actions), self.data, self.needed()
        taken = self.coverage.taken
        missing = needed & ~self.covered & taken[:, None]
        found = {
            "never_taken": ", ".join(actions[needed.any(1) & ~taken]),
            "uncovered": float(missing[:, data.states.here].any(0).mean()),
            "dead_ends": int((~self.known[data.states.there] & ~data.terminated).sum()),
        }
        if states := self.features.space.states:
            pairs = np.unique(data.observation[0] * len(actions) + data.action)
            found["unvisited"] = 1 - len(pairs) / (states * len(actions))
        return {name: value for name, value in found.items() if value}

    def needed(self) -> Bools:
        """The actions [A, S] whose values it relies on, at the data's states."""
        return np.ones_like(self.covered)

    # Questions about settings, asked before any run.

    @classmethod
    def takes_steps(cls, features: Features) -> bool:
        """Whether it learns by gradient steps, and so uses `alpha` and an optimizer."""
        return False

    @classmethod
    def is_random(cls, features: Features) -> bool:
        """Whether runs on the same data can differ."""
        return cls.takes_steps(features) or features.per_run

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        features = problem.features
        solves = features.linear and not (features.binary or cls.takes_steps(features))
        if solves and problem.weight_count > MOST_SOLVED:
            raise InputError(f"{cls.name} solves for at most {MOST_SOLVED:,} dense weights")

    @classmethod
    def data_memory(cls, problem: Problem, transitions: int) -> float:
        """About how many float64 numbers the data takes, with what the model keeps of it."""
        space, actions = problem.env.space, len(problem.env.actions)
        states = min(space.states or np.inf, transitions)
        state = (problem.features.signals + 4) * (actions + 2)
        return transitions * (3 * space.dimensions + 10) + state * states

    @classmethod
    def nanoseconds(cls, settings: Settings, problem: Problem) -> float:
        """Runs are fitted one by one, so a few are enough to share among workers."""
        return 5000


@lru_cache(maxsize=4)
def optimal_values(mdp: MDP, gamma: float) -> Floats:
    """The optimal action values [A, S]."""
    from rlexp.exact.optimal import optimal

    return optimal(mdp, gamma).action_values.T
