"""Greedy Sarsa on Gymnasium's Mountain Car as a plain Python loop: what people write by hand.

usage: plain_loop.py STEPS
"""

import random
import sys

import gymnasium
import numpy as np


def tiles(observation):
    x = int((float(observation[0]) + 1.2) / 1.8 * 64)
    v = int((float(observation[1]) + 0.07) / 0.14 * 64)
    return [t * 81 + (x + t) // 8 * 9 + (v + 3 * t % 8) // 8 for t in range(8)]


def greedy(w, active):
    q = w[active].sum(0).tolist()
    return random.choice([action for action in range(3) if q[action] == max(q)])


def sarsa(steps, alpha=0.5 / 8):
    env, w, ended = gymnasium.make("MountainCar-v0", max_episode_steps=-1), np.zeros((648, 3)), True
    for _ in range(steps):
        if ended:
            active = tiles(env.reset()[0])
            action = greedy(w, active)
        observation, target, ended, _, _ = env.step(action)
        next_active = tiles(observation)
        next_action = greedy(w, next_active)
        if not ended:
            target += w[next_active, next_action].sum()
        w[active, action] += alpha * (target - w[active, action].sum())
        active, action = next_active, next_action


if __name__ == "__main__":
    sarsa(int(sys.argv[1]))
