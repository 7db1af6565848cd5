"""What every environment provides."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.columns import Column
from rlexp.core.parts import Part, Settings
from rlexp.core.spaces import Space
from rlexp.envs.mdp import MDP
from rlexp.envs.simulator import NativeSimulator, Simulator

Policy = Callable[[Array], Floats]  # from observations [N, L] to probabilities of actions [A, L]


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

    episodic = True
    time_limit: int | None = None
    largest_reward: float | None = None  # in size; if unknown, the engine keeps watch
    mdp: MDP | None = None

    metric = "return"
    survival = False  # whether more steps in an episode are better
    gamma: float | None = None  # a default, for a task that has a customary discount
    default_features: str | None = None
    policies: Mapping[str, Policy] = {}
    default_policies = ("uniform", "uniform")  # prediction's target and behaviour

    resumable = True  # whether its simulator's state can be saved in the middle of a run
    step_nanoseconds = 0.0  # roughly what one lane's step costs, beyond a native task's
    code: str | None = None  # identifies outside code that it runs
    defined_outside: ClassVar[bool] = False  # so the same settings may later mean another task

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.setup()

    def setup(self) -> None:
        """Build whatever depends on the parameters. Raise `InputError` if they cannot work."""

    @cached_property
    def action_space(self) -> Space:
        """Discrete actions are numbers [L], and those of a box are points [M, L]."""
        return Space.discrete({"action": len(self.actions)})

    def resolved(self) -> Settings:
        """Settings that `setup` made more exact than the spec gave them."""
        return {}

    def simulator(self, clock: Clock) -> Simulator:
        return NativeSimulator(self, clock)

    def check_true_values(self) -> None:
        """Raise `InputError` if neither a table nor `step` can give a policy's true values."""

    def start(self, u: Floats) -> Array:
        raise NotImplementedError

    def step(self, state: Array, action: Ints, u: Floats) -> tuple[Array, Floats | float, Bools]:
        """The next state, the reward (one number will do for all lanes), and whether it ends."""
        raise NotImplementedError
