"""What every environment provides."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.core.parts import Part
from rlexp.core.randomness import fixed_uniform
from rlexp.core.spaces import Space
from rlexp.envs.mdp import MDP
from rlexp.envs.simulator import NativeSimulator, Simulator

Policy = Callable[[Array], Floats]  # from observations [N, L] to probabilities of actions [A, L]
SAMPLE_LANES, SAMPLE_STEPS = 32, 100


class UnknownEnvironment(InputError):
    """No environment goes by the name that was given."""


class Environment(Part):
    """Dynamics as pure functions of states [N, L], actions [L] and uniform numbers [draws, L].

    The state is what the agent observes. `step` leaves its arguments as they are, and may be
    called on a state that has just ended an episode; that result is discarded.
    """

    space: Space
    actions: tuple[str, ...]  # their names; a continuous task has none, and sets `action_space`
    columns: tuple[Column, ...] = ()  # more quantities to log, which its simulator reads
    start_draws = 1
    step_draws = 0

    playable = True  # False if only a log of it is known
    episodic = True
    time_limit: int | None = None
    largest_reward: float | None = None  # in size; if unknown, the engine keeps watch
    mdp: MDP | None = None
    scored_states: Bools | None = None  # those that count in an unweighted error; default: all
    test_states: Array | None = None  # [N, S]: where a batch agent's scored episodes start

    metric = "return"
    survival = False  # whether more steps in an episode are better
    gamma: float | None = None  # a default, for a task that has a customary discount
    default_features: str | None = None
    policies: Mapping[str, Policy] = {}
    default_policies = ("uniform", "uniform")  # prediction's target and behaviour

    resumable = True  # whether its simulator's state can be saved in the middle of a run
    step_nanoseconds = 0.0  # roughly what one lane's step costs, beyond a native task's
    code: str | None = None  # identifies outside code that it runs
    # The context in which a user's code was set up, for any that must run later
    activate: Callable[[], AbstractContextManager[None]] = nullcontext

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.setup()

    def setup(self) -> None:
        """Build whatever depends on the parameters. Raise `InputError` if they cannot work."""

    @cached_property
    def action_space(self) -> Space:
        """Discrete actions are numbers [L], and those of a box are points [M, L]."""
        return Space.discrete({"action": len(self.actions)})

    def simulator(self, clock: Clock, time_limit: int | None) -> Simulator:
        """The engine enforces the time limit; it is given for wrappers that depend on it."""
        return NativeSimulator(self, clock)

    def check_true_values(self) -> None:
        """Raise `InputError` if neither a table nor `step` can give a policy's true values."""

    def check_repeatable(self) -> None:
        """Raise `InputError` if it is known to give other results each time."""

    def notes(self) -> list[str]:
        """What a user of this environment should be told."""
        return []

    def observations(
        self, states: Any, learned: Mapping[str, Array]
    ) -> tuple[Array, tuple[int, ...]]:
        """A user's states as a run with these arrays sees them [N, L], and their shape."""
        return self.space.observations(states)

    def own_form(self, action: Array) -> Array:
        """Actions as a user of the environment knows them, with lanes first."""
        return action.T

    def sample_observations(self) -> Array:
        """Some [N, S] of those that random actions lead to."""
        starts = state = self.start(fixed_uniform("sample", self.start_draws, SAMPLE_LANES))
        seen, actions = [], self.action_space
        draws = fixed_uniform("sample steps", self.step_draws + 1, SAMPLE_STEPS * SAMPLE_LANES)
        for u in np.hsplit(draws, SAMPLE_STEPS):
            seen.append(state)
            low, high = actions.bounds.T[..., None]
            action = (
                (u[0] * actions.states).astype(np.intp)
                if actions.grid
                else low + (high - low) * u[0]
            )
            following, _, ends = self.step(state, action, u[1:])
            state = np.where(ends, starts, following)
        return np.hstack(seen)

    def start(self, u: Floats) -> Array:
        raise NotImplementedError

    def step(self, state: Array, action: Ints, u: Floats) -> tuple[Array, Floats | float, Bools]:
        """The next state, the reward (one number will do for all lanes), and whether it ends."""
        raise NotImplementedError
