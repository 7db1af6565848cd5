"""The one-step softmax actor-critic on gymnax under vmap, in float32 and writing no files.

usage: gymnax_actor_critic.py TASK RUNS EPISODES STEPS ALPHA...     (a budget of 0 means none)

The critic's step size is 8 times the actor's. TASK is one of:
  car       gymnax's Mountain Car, 8 tilings of 8 x 8
  pendulum  the swing-up that never ends, 32 tilings of 8 x 8, with beta 1/64. gymnax's pendulum is
            another task, so these dynamics are written out here, which spares JAX gymnax's resets.
"""

import sys

from every_core import by_device

# isort: split
import jax
import jax.numpy as jnp
import numpy as np


class Car:
    tilings, sides, beta = 8, np.array([9, 9]), 0.0
    low, span = np.array([-1.2, -0.07]), np.array([1.7, 0.14])

    def __init__(self):
        import gymnax

        self.env, params = gymnax.make("MountainCar-v0")
        self.params = params.replace(max_steps_in_episode=10**6)

    def reset(self, key):
        return self.env.reset(key, self.params)

    def step(self, key, state, action):
        return self.env.step(key, state, action, self.params)[:4]


class Pendulum:
    tilings, sides, beta = 32, np.array([8, 9]), 2**-6
    low, span = np.array([-np.pi, -2 * np.pi]), np.array([2 * np.pi, 4 * np.pi])
    hanging = np.array([-np.pi, 0], "f4")

    def reset(self, key):
        return (jnp.array(self.hanging),) * 2

    def step(self, key, state, action):
        spin = state[1] + 0.05 * (action - 1 + 4.9 * jnp.sin(state[0]))
        angle = (state[0] + 0.05 * spin + np.pi) % (2 * np.pi) - np.pi
        state = jnp.where(abs(spin) > 2 * np.pi, self.hanging, jnp.stack([angle, spin]))
        return state, state, -abs(state[0]), jnp.array(False)


def main(task, runs, episodes, budget, *alphas):
    task = {"car": Car, "pendulum": Pendulum}[task]()
    episodes, budget = int(episodes) or 2**30, int(budget) or 2**30
    tilings, tiling = task.tilings, np.arange(task.tilings)
    offsets = tiling[:, None] * [1, 3] % tilings

    def tiles(obs):
        fine = jnp.clip(((obs - task.low) / task.span * 8 * tilings).astype(int), 0, 8 * tilings)
        cell = (fine + offsets) // tilings % task.sides
        return (cell[:, 0] * task.sides[1] + cell[:, 1]) * tilings + tiling

    def start(key):
        key, reset_key = jax.random.split(key)
        obs, state = task.reset(reset_key)
        # A tile's three preferences and its value share a row, so one scatter updates them all.
        weights = jnp.zeros((tilings * task.sides.prod(), 4))
        return key, state, weights, tiles(obs), 0.0, 0.0, 0, 0

    def step(run, alpha):
        key, state, weights, x, average, earned, finished, steps = run
        key, step_key, act_key = jax.random.split(key, 3)
        outputs = weights[x].sum(0)
        pi = jax.nn.softmax(outputs[:3])
        u = jax.random.uniform(act_key)
        action = (u >= pi[0]).astype(int) + (u >= pi[0] + pi[1])
        obs, state, reward, ended = task.step(step_key, state, action)
        x_next = tiles(obs)
        delta = reward - average + jnp.where(ended, 0.0, weights[x_next, 3].sum()) - outputs[3]
        change = alpha * delta * jnp.append((jnp.arange(3) == action) - pi, 8.0)
        weights = weights.at[x].add(change, unique_indices=True, mode="promise_in_bounds")
        live = finished < episodes
        tally = earned + live * reward, finished + (ended & live), steps + live
        return key, state, weights, x_next, average + task.beta * delta, *tally

    @jax.pmap
    def train(keys, alpha):
        return jax.lax.while_loop(
            lambda runs: ((runs[-2] < episodes) & (runs[-1] < budget)).any(),
            lambda runs: jax.vmap(step)(runs, alpha),
            jax.vmap(start)(keys),
        )[-3:]

    alpha = by_device(np.repeat(np.array(alphas, "f4"), int(runs)))
    keys = jax.random.split(jax.random.key(0), alpha.shape)
    earned, _, steps = map(np.asarray, train(keys, alpha))
    print(f"{steps.sum()} steps, a total reward of {earned.mean():.0f} a run")


if __name__ == "__main__":
    main(*sys.argv[1:])
