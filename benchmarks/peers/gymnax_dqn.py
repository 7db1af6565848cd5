"""DQN on gymnax's CartPole under vmap and pmap, in float32 and writing no files.

usage: gymnax_dqn.py RUNS STEPS LAYERS BATCH UPDATE_EVERY BUFFER WARMUP TARGET_EVERY ALPHA...

LAYERS is like 120,84. It uses Adam, the squared error and gamma 0.99, and epsilon falls from 1 to
0.05 over half of the steps.
"""

import sys

from every_core import by_device

# isort: split
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import optax

env, params = gymnax.make("CartPole-v1")
adam = optax.scale_by_adam()


def values(net, x):
    for matrix, bias in net[:-1]:
        x = jax.nn.relu(x @ matrix + bias)
    return x @ net[-1][0] + net[-1][1]


def main(runs, steps, layers, *rest):
    runs, steps, sizes = int(runs), int(steps), [4, *map(int, layers.split(",")), 2]
    batch, every, capacity, warmup, target_every = map(int, rest[:5])

    def train(key, alpha):
        key, reset_key, *keys = jax.random.split(key, len(sizes) + 1)
        net = [
            (jax.random.uniform(k, (n, m), minval=-1) / n**0.5, jnp.zeros(m))
            for k, n, m in zip(keys, sizes[:-1], sizes[1:], strict=True)
        ]

        def act(net, world, t):
            key, obs, state, buffer, ended = world
            key, step_key, explore_key = jax.random.split(key, 3)
            u = jax.random.uniform(explore_key, (2,))
            explores = u[0] < jnp.maximum(1 - 1.9 * t / steps, 0.05)
            action = jnp.where(explores, (u[1] * 2).astype(int), values(net, obs).argmax())
            seen, state, reward, terminated, truncated, _ = env.step(
                step_key, state, action, params
            )
            row = jnp.concatenate([obs, seen, jnp.array([action, reward, 0.99 * (1 - terminated)])])
            ended += (terminated | truncated) & (t >= 0.8 * steps)
            return (key, seen, state, buffer.at[t % capacity].set(row), ended), None

        def loss(net, target, rows):
            wanted = rows[:, 9] + rows[:, 10] * values(target, rows[:, 4:8]).max(1)
            q = jnp.take_along_axis(values(net, rows[:, :4]), rows[:, 8:9].astype(int), 1)[:, 0]
            return ((wanted - q) ** 2).mean()

        def learn(target, run, t):
            net, moments, world = run
            (key, *world), _ = jax.lax.scan(
                lambda w, t: act(net, w, t), world, t + jnp.arange(every)
            )
            key, sample_key = jax.random.split(key)
            rows = world[2][
                jax.random.randint(sample_key, (batch,), 0, jnp.minimum(t + every, capacity))
            ]
            change, moments = adam.update(jax.grad(loss)(net, target, rows), moments)
            return (
                jax.tree.map(lambda w, d: w - alpha * d, net, change),
                moments,
                (key, *world),
            ), None

        def period(run, t):
            return jax.lax.scan(
                lambda r, t: learn(run[0], r, t), run, t + jnp.arange(0, target_every, every)
            )

        world = key, *env.reset(reset_key, params), jnp.zeros((capacity, 11)), 0
        world, _ = jax.lax.scan(lambda w, t: act(net, w, t), world, jnp.arange(warmup))
        run, _ = jax.lax.scan(
            period, (net, adam.init(net), world), jnp.arange(warmup, steps, target_every)
        )
        return run[2][-1]

    alpha = by_device(np.repeat(np.array(rest[5:], "f4"), runs))
    keys = jax.random.split(jax.random.key(0), alpha.shape)
    ended = np.asarray(jax.pmap(jax.vmap(train))(keys, alpha))
    print(f"{0.2 * steps * ended.size / ended.sum():.1f} steps an episode in the last fifth")


if __name__ == "__main__":
    main(*sys.argv[1:])
