"""What every environment provides."""

from collections.abc import Callable, Mapping
from typing import Any

from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.parts import Part
from rlexp.core.spaces import Space
from rlexp.envs.mdp import MDP

Policy = Callable[[Array], Floats]  # from observations [N, L] to chances of actions [A, L]


class Environment(Part):
    """Dynamics as pure functions of states [N, L], actions [L] and uniform numbers [draws, L].

    The state is what the agent observes. `step` leaves its arguments as they are, and may be
    called on a state that has just ended an episode; that result is discarded.
    """

    space: Space
    actions: tuple[str, ...]  # their names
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

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.setup()

    def setup(self) -> None:
        """Build whatever depends on the parameters. Raise `InputError` if they cannot work."""

    def start(self, u: Floats) -> Array:
        raise NotImplementedError

    def step(self, state: Array, action: Ints, u: Floats) -> tuple[Array, Floats | float, Bools]:
        """The next state, the reward (one number will do for all lanes), and whether it ends."""
        raise NotImplementedError
