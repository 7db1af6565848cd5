"""The Lunar Lander agent of Coursera's Reinforcement Learning Specialization, one run at a time.

It shares no code with rlexp, and gives the reference that `make verify` holds `lunar_lander` to.
As in the course, it works in float64 and takes a time-out for a terminal state.

usage: plain_lander.py RUNS
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import gymnasium
import numpy as np
from scipy import stats

INPUTS, UNITS, ACTIONS = 8, 256, 4
EPISODES, SCORED, CAPACITY, BATCH, UPDATES = 300, 30, 50_000, 8, 4
ALPHA, BETA1, BETA2, EPS, GAMMA, TAU = 1e-3, 0.9, 0.999, 1e-8, 0.99, 1e-3
ENDS = np.cumsum([INPUTS * UNITS, UNITS, UNITS * ACTIONS, ACTIONS])


def layers(vector):
    W1, b1, W2, b2 = np.split(vector, ENDS[:-1])
    return W1.reshape(INPUTS, UNITS), b1, W2.reshape(UNITS, ACTIONS), b2


def forward(network, states):
    W1, b1, W2, b2 = network
    hidden = np.maximum(states @ W1 + b1, 0)
    return hidden, hidden @ W2 + b2


def softmax(q):
    odds = np.exp((q - q.max(-1, keepdims=True)) / TAU)
    return odds / odds.sum(-1, keepdims=True)


class Agent:
    def __init__(self, rng):
        self.w, self.w_old, self.g, self.m, self.v = np.zeros((5, ENDS[-1]))
        self.network, self.target, self.slopes = map(layers, (self.w, self.w_old, self.g))
        self.network[0][:] = stats.ortho_group.rvs(UNITS, random_state=rng)[:INPUTS]
        self.network[2][:] = stats.ortho_group.rvs(UNITS, random_state=rng)[:, :ACTIONS]
        self.buffer = np.zeros((CAPACITY, 2 * INPUTS + 3))
        self.rng, self.steps, self.updates = rng, 0, 0

    def act(self, state):
        return self.rng.choice(ACTIONS, p=softmax(forward(self.network, state)[1]))

    def learn(self, state, following, action, reward, over):
        self.buffer[self.steps % CAPACITY] = *state, *following, action, reward, over
        self.steps += 1
        if self.steps > BATCH:
            self.w_old[:] = self.w
            for rows in self.rng.integers(min(self.steps, CAPACITY), size=(UPDATES, BATCH)):
                self.update(self.buffer[rows])

    def update(self, batch):
        states, following = batch[:, :INPUTS], batch[:, INPUTS : 2 * INPUTS]
        action, reward, over = batch[:, 2 * INPUTS :].T
        q_next = forward(self.target, following)[1]
        target = reward + GAMMA * (1 - over) * (softmax(q_next) * q_next).sum(1)
        hidden, q = forward(self.network, states)
        delta = (action[:, None] == np.arange(ACTIONS)) * (target[:, None] - q) / BATCH
        back = (delta @ self.network[2].T) * (hidden > 0)
        gradients = states.T @ back, back.sum(0), hidden.T @ delta, delta.sum(0)
        for slope, gradient in zip(self.slopes, gradients, strict=True):
            slope[:] = gradient
        self.updates += 1
        self.m += (1 - BETA1) * (self.g - self.m)
        self.v += (1 - BETA2) * (self.g * self.g - self.v)
        m, v = self.m / (1 - BETA1**self.updates), self.v / (1 - BETA2**self.updates)
        self.w += ALPHA * m / (np.sqrt(v) + EPS)


def final_return(seed):
    env, agent = gymnasium.make("LunarLander-v3"), Agent(np.random.default_rng([seed, 1]))
    returns = np.zeros(EPISODES)
    for episode in range(EPISODES):
        state, _ = env.reset(seed=None if episode else seed)
        action, over = agent.act(state), False
        while not over:
            following, reward, terminated, truncated, _ = env.step(action)
            over, next_action = terminated or truncated, agent.act(following)
            agent.learn(state, following, action, reward, over)
            state, action = following, next_action
            returns[episode] += reward
    return returns[-SCORED:].mean()


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        finals = np.array([*pool.map(final_return, range(int(sys.argv[1])))])
    print(np.sort(finals).round())
    print(f"{finals.mean():.0f} ± {stats.t.ppf(0.975, len(finals) - 1) * stats.sem(finals):.0f}")
