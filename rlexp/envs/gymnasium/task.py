"""Any Gymnasium environment with discrete actions."""

import inspect
import warnings
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.core.clock import Clock
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import REQUIRED, Settings, param, register
from rlexp.core.spaces import Space
from rlexp.envs.code_identity import registration_digest
from rlexp.envs.finite import END, FiniteTask
from rlexp.envs.gymnasium.observations import observations
from rlexp.envs.gymnasium.simulator import GymnasiumSimulator
from rlexp.envs.simulator import Simulator

if TYPE_CHECKING:
    import gymnasium

NATIVE_TWINS = {
    "MountainCar-v0": "mountain_car",
    "CartPole-v0": "cart_pole",
    "CartPole-v1": "cart_pole",
    "Acrobot-v1": "acrobot",
    "CliffWalking-v1": "cliff_walking",
}


@register("gymnasium")
class GymnasiumTask(FiniteTask):
    """A Gymnasium environment: write its id, such as `Taxi-v4` or `my_module:Maze-v0`, as the name.

    Actions must be Discrete. Observations may be a Box, Discrete, MultiDiscrete or a tuple of
    Discrete. With a transition table `P`, the task can be solved and used for prediction.
    """

    id: str = param(REQUIRED, "The id, if it is not given as the name")
    kwargs: dict[str, Any] | None = param(None, "Passed to `gymnasium.make`")
    from_table: bool = param(False, "Sample from the transition table, at native speed")
    gamma = 0.99
    defined_outside = True

    def setup(self) -> None:
        from gymnasium import __version__, spaces

        with closing(self.make(keep_limit=True)) as env:
            if not isinstance(env.action_space, spaces.Discrete):
                kind = "continuous" if isinstance(env.action_space, spaces.Box) else "not Discrete"
                raise InputError(f"the actions of {self.id} are {kind}; rlexp needs discrete ones")
            assert env.spec is not None
            module, colon, _ = self.id.rpartition(":")
            self.id = module + colon + env.spec.id  # with its version, if none was given
            self.time_limit = env.spec.max_episode_steps
            self.first_action = int(env.action_space.start)
            self.actions = tuple(str(self.first_action + a) for a in range(env.action_space.n))
            self.space, self.flatten = observations(env.observation_space)
            self.code = f"gymnasium {__version__}, {registration_digest(env)}"
            self._check_kwargs(type(env.unwrapped))
            self._try_a_step(env)
            self._read_table(env)
        if self.from_table and not self.mdp:
            raise InputError(f"{self.id} has no transition table to run from", "from_table")
        if not self.from_table:
            self.resumable, self.step_nanoseconds = False, 6000

    def resolved(self) -> Settings:
        return {"id": self.id}

    def simulator(self, clock: Clock) -> Simulator:
        return super().simulator(clock) if self.from_table else GymnasiumSimulator(self, clock)

    def check_true_values(self) -> None:
        if not self.mdp:
            raise InputError(
                f"prediction is scored against true values, and {self.id} has no table"
            )

    def make(self, keep_limit: bool = False) -> "gymnasium.Env[Any, Any]":
        """A new instance. Unless it is kept, the time limit is left to the engine."""
        import gymnasium

        options = {"disable_env_checker": True, **(self.kwargs or {})}
        if not keep_limit:
            options["max_episode_steps"] = -1
        try:
            with warnings.catch_warnings(action="ignore"):
                return gymnasium.make(self.id, **options)
        except Exception as error:
            raise InputError(f"Gymnasium cannot make {self.id}: {describe(error)}") from None

    def _check_kwargs(self, env_class: type) -> None:
        """A list meant as a sweep would be taken for true."""
        for key, taken in inspect.signature(env_class).parameters.items():
            is_list = isinstance((self.kwargs or {}).get(key), list)
            if is_list and isinstance(taken.default, bool):
                sweep = f"kwargs: [{{{key}: ...}}, {{{key}: ...}}]"
                raise InputError(f"{key} takes one value; to sweep it, write `{sweep}`", "kwargs")

    def _try_a_step(self, env: "gymnasium.Env[Any, Any]") -> None:
        try:
            first, _ = env.reset(seed=0)
            second, reward, _, _, _ = env.step(self.first_action)
            self.flatten([first, second])
            self.survival = float(reward) > 0
        except Exception as error:
            raise InputError(f"{self.id} fails on its first step: {describe(error)}") from None

    def _read_table(self, env: "gymnasium.Env[Any, Any]") -> None:
        inner: Any = env.unwrapped
        # Wrappers, and Taxi's fickle passenger, do things that the table does not show.
        altered = env.spec and env.spec.additional_wrappers
        if altered or getattr(inner, "fickle_passenger", False):
            return
        if len(self.space.grid) != 1 or not isinstance(getattr(inner, "P", None), dict):
            return
        first = int(inner.observation_space.start)
        start = getattr(inner, "initial_state_distrib", None)
        if start is None:
            seen = {int(env.reset(seed=seed)[0]) - first for seed in range(1000)}
            if len(seen) > 1:
                return
            start = np.arange(self.space.states) == seen.pop()
        rows = [
            (state - first, action - self.first_action, END if ends else to - first, chance, reward)
            for state, by_action in inner.P.items()
            for action, outcomes in by_action.items()
            for chance, to, reward, ends in outcomes
        ]
        self.define(rows, start)
        if shape := _grid_shape(inner, self.space.states):
            self.space = Space.discrete({"row": shape[0], "column": shape[1]})


def _grid_shape(env: Any, states: int) -> tuple[int, int] | None:
    """The rows and columns of FrozenLake, CliffWalking and tasks modelled on them."""
    match getattr(env, "shape", None) or (getattr(env, "nrow", 0), getattr(env, "ncol", 0)):
        case (int(rows), int(columns)) if rows * columns == states:
            return rows, columns
    return None
