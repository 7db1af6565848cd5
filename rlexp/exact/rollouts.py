"""Values of a continuous task, estimated by playing its dynamics out."""

from collections.abc import Iterator

import numpy as np

from rlexp.core.arrays import Array, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.randomness import fixed_uniform, keys_for, run_keys, sample, uniform
from rlexp.envs.base import Environment, Policy

EPISODES, STATES = 100, 1000  # the sample: so many states, from so many episodes
REPEATS = 30  # rollouts from each state, unless they are deterministic
HORIZON = 10_000
NEGLIGIBLE = 1e-4  # a discount under which the rest of a return is dropped


def play(
    env: Environment, policy: Policy, state: Array, steps: int, purpose: str = "rollout"
) -> Iterator[tuple[Ints, Array, Floats | float, Ints]]:
    """For each step: the episodes that took it, their states, the rewards, and those that go on."""
    episodes = np.arange(state.shape[1])
    keys = keys_for(run_keys(0, episodes), purpose)
    draws = np.arange(env.step_draws + 1)[:, None]
    for step in range(steps):
        u = uniform(keys[episodes], step * len(draws) + draws)
        next_state, reward, terminated = env.step(state, sample(policy(state), u[0]), u[1:])
        going_on = episodes[~terminated]
        yield episodes, state, reward, going_on
        episodes, state = going_on, next_state.compress(~terminated, 1)
        if not len(episodes):
            return


def visited_states(env: Environment, behavior: Policy, time_limit: int | None) -> Array:
    """A sample [N, S] of the states that the behaviour visits, each as often as it does."""
    starts = env.start(fixed_uniform("starts", env.start_draws, EPISODES))
    steps = play(env, behavior, starts, min(time_limit or HORIZON, HORIZON), "sample")
    states: Array = np.concatenate([state for _, state, _, _ in steps], 1)
    chosen: Ints = (fixed_uniform("choice", 1, STATES)[0] * states.shape[1]).astype(np.intp)
    return states.take(chosen, 1)


def mean_returns(env: Environment, policy: Policy, gamma: float, states: Array) -> Floats:
    first = _returns(env, policy, gamma, states)  # on its own, so that a refusal comes quickly
    if not env.step_draws and (policy(states).max(0) == 1).all():
        return first
    returns = _returns(env, policy, gamma, np.tile(states, REPEATS))
    mean: Floats = returns.reshape(REPEATS, -1).mean(0)
    return mean


def _returns(env: Environment, policy: Policy, gamma: float, states: Array) -> Floats:
    returns, discount = np.zeros(states.shape[1]), 1.0
    for episodes, _, reward, going_on in play(env, policy, states, HORIZON):
        returns[episodes] += discount * reward
        discount *= gamma
        if discount < NEGLIGIBLE or not len(going_on):
            return returns
    raise InputError(
        f"the policy does not always end an episode within {HORIZON:,} steps, so rollouts cannot "
        "give its values; use a lower gamma or another policy",
        "gamma",
    )
