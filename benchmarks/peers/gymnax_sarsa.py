"""Sarsa on gymnax's environments under vmap and pmap, in float32 and writing no files.

usage: gymnax_sarsa.py LEARNER RUNS EPISODES STEPS ALPHA...     (a budget of 0 means none)

gymnax supplies the dynamics; it has no features and no agents. LEARNER is one of:
  tiles    greedy Sarsa on Mountain Car, 8 tilings of 8 x 8
  traces   the same with replacing traces, lambda 0.9
  fourier  Sarsa on CartPole, Fourier order 3, epsilon 0.05, gamma 0.99
"""

import sys

from every_core import by_device

# isort: split
import gymnax
import jax
import jax.numpy as jnp
import numpy as np


def greedy(key, q):
    return jnp.argmax(jnp.where(q == q.max(), jax.random.uniform(key, q.shape), -1.0))


class Tiles:
    env, params = gymnax.make("MountainCar-v0")
    params = params.replace(max_steps_in_episode=10**6)
    gamma, tiling = 1.0, np.arange(8)
    low, span, offsets = (
        np.array([-1.2, -0.07]),
        np.array([1.7, 0.14]),
        tiling[:, None] * [1, 3] % 8,
    )

    def zeros(self):
        return (jnp.zeros((648, 3)),)

    def act(self, key, w, obs):
        fine = jnp.clip(((obs - self.low) / self.span * 64).astype(int), 0, 64)
        cell = (fine + self.offsets) // 8
        x = self.tiling * 81 + cell[:, 0] * 9 + cell[:, 1]
        q = w[x].sum(0)
        action = greedy(key, q)
        return x, action, q[action]

    def learn(self, vectors, x, action, target, alpha, done):
        (w,) = vectors
        return (w.at[x, action].add(alpha * (target - w[x, action].sum())),)


class Traces(Tiles):
    def zeros(self):
        return super().zeros() * 2

    def learn(self, vectors, x, action, target, alpha, done):
        w, z = vectors
        delta = target - w[x, action].sum()
        z = z.at[x, action].set(1.0)
        return w + alpha * delta * z, z * jnp.where(done, 0.0, 0.9)


class Fourier:
    env, params = gymnax.make("CartPole-v1")
    gamma, high = 0.99, np.array([2.4, 3.0, np.radians(12), 3.5], "f4")
    frequencies = np.pi * np.indices((4,) * 4, "f4").reshape(4, -1)

    def zeros(self):
        return (jnp.zeros((2, 256)),)

    def act(self, key, w, obs):
        x = jnp.cos(jnp.clip(obs / self.high / 2 + 0.5, 0, 1) @ self.frequencies)
        q = (w * x).sum(1)
        u, tie = jax.random.uniform(key, (2,))
        best = jnp.where(q[0] == q[1], tie < 0.5, q[1] > q[0])
        action = jnp.where(u < 0.05, u < 0.025, best).astype(int)
        return x, action, q[action]

    def learn(self, vectors, x, action, target, alpha, done):
        (w,) = vectors
        taken = (jnp.arange(2) == action)[:, None] * x
        return (w + alpha * (target - (w * taken).sum()) * taken,)


def main(learner, runs, episodes, budget, *alphas):
    learner = {"tiles": Tiles, "traces": Traces, "fourier": Fourier}[learner]()
    episodes, budget = int(episodes) or 2**30, int(budget) or 2**30

    def start(key):
        key, reset_key, act_key = jax.random.split(key, 3)
        obs, state = learner.env.reset(reset_key, learner.params)
        vectors = learner.zeros()
        return key, state, vectors, *learner.act(act_key, vectors[0], obs)[:2], 0, 0

    def step(run, alpha):
        key, state, vectors, x, action, finished, steps = run
        key, step_key, act_key = jax.random.split(key, 3)
        obs, state, reward, ended, cut, _ = learner.env.step(
            step_key, state, action, learner.params
        )
        done = ended | cut
        x_next, next_action, next_q = learner.act(act_key, vectors[0], obs)
        target = reward + jnp.where(ended, 0.0, learner.gamma * next_q)
        vectors = learner.learn(vectors, x, action, target, alpha, done)
        live = finished < episodes
        return key, state, vectors, x_next, next_action, finished + (done & live), steps + live

    @jax.pmap
    def train(keys, alpha):
        return jax.lax.while_loop(
            lambda runs: ((runs[-2] < episodes) & (runs[-1] < budget)).any(),
            lambda runs: jax.vmap(step)(runs, alpha),
            jax.vmap(start)(keys),
        )[-2:]

    alpha = by_device(np.repeat(np.array(alphas, "f4"), int(runs)))
    keys = jax.random.split(jax.random.key(0), alpha.shape)
    finished, steps = map(np.asarray, train(keys, alpha))
    print(f"{steps.sum()} steps, {steps.sum() / finished.sum():.1f} an episode")


if __name__ == "__main__":
    main(*sys.argv[1:])
