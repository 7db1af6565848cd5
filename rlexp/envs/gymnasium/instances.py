"""One instance of an environment for each run, with all of its randomness seeded by that run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from typing import Any

from rlexp.core.parts import Settings
from rlexp.envs.gymnasium.generators import Contained, held_by, holders, preserved, seed_all
from rlexp.envs.gymnasium.making import Env, Maker
from rlexp.envs.gymnasium.shared import Shared


class Instances:
    def __init__(self, maker: Maker, reset_options: Settings | None) -> None:
        self.maker, self.reset_options = maker, reset_options
        self.shared = Shared(maker.code)
        self.holders: list[list[str]] = []  # found in the first instance to begin

    @contextmanager
    def in_use(self) -> Iterator[ExitStack]:
        """Afterwards the instances are closed, and what they share is as it was."""
        with preserved(self.shared.generators()), ExitStack() as stack:
            stack.callback(self.shared.renew)
            yield stack

    def make(self, stack: ExitStack, key: int, time_limit: int | None = None) -> Env:
        """`key` decides whatever it draws as it is made, such as a map."""
        self.shared.renew()
        seed_all(self.shared.generators(), f"make {key}")
        with Contained():
            env = self.maker.make(time_limit)
        stack.callback(Contained()(env.close))
        return env

    def begin(self, env: Env, key: int) -> Any:
        """The first observation. `key` decides all that is random from here on."""
        with Contained():
            self.holders = self.holders or holders(env)
            seed_all([*held_by(env, self.holders), *self.shared.generators()], f"begin {key}")
            return self.reset(env, seed=key >> 32)  # NumPy's RandomState takes only 32 bits

    def reset(self, env: Env, seed: int | None = None) -> Any:
        if self.reset_options is not None:
            return env.reset(seed=seed, options=deepcopy(self.reset_options))[0]
        observation, _ = env.reset() if seed is None else env.reset(seed=seed)
        return observation
