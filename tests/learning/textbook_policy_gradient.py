"""The boxes of Chapter 13, for one run. See `textbook_world`."""

import numpy as np
from textbook_world import Average


class Softmax:
    def __init__(self, world, h, p):
        self.world, self.h, self.actions = world, h, range(h.outputs)

    def pi(self, S):
        odds = np.exp([self.h(S, a) for a in self.actions])
        return odds / odds.sum()

    def act(self, S):
        """The action, and what the environment gets."""
        A = self.world.draw("action", self.pi(S))
        return A, A

    def log_gradient(self, S, A):
        """Exercise 13.3"""
        mean = sum(pi * self.h.gradient(S, b) for b, pi in enumerate(self.pi(S)))
        return self.h.gradient(S, A) - mean

    def entropy_gradient(self, S):
        return -sum(pi * np.log(pi) * self.log_gradient(S, a) for a, pi in enumerate(self.pi(S)))


class Gaussian:
    def __init__(self, world, h, p):
        self.world, self.h, self.p = world, h, p
        self.low, self.high = world.env.action_space.bounds.T
        self.half, self.M = (self.high - self.low) / 2, len(self.low)

    def parts(self, S, i):
        """μ, σ, their gradients, and the factor of the whole gradient, in dimension i."""
        first, s = self.p.sigma or self.half[i], self.h(S, self.M + i)
        mu = self.low[i] + self.half[i] * (1 + self.h(S, i))
        sigma = first * (1 + 0.9 * np.tanh(s))
        d_mu = self.half[i] * self.h.gradient(S, i)
        d_sigma = first * 0.9 / np.cosh(s) ** 2 * self.h.gradient(S, self.M + i)
        return mu, sigma, d_mu, d_sigma, (sigma / self.half[i]) ** (2 * self.p.variance_scaling)

    def act(self, S):
        u = self.world.random("action", self.world.steps, 2 * self.M).reshape(2, self.M)
        z = np.sqrt(-2 * np.log(1 - u[0])) * np.cos(2 * np.pi * u[1])
        A = np.array([np.dot(self.parts(S, i)[:2], [1, z[i]]) for i in range(self.M)])
        return A, A.clip(self.low, self.high)

    def log_gradient(self, S, A):
        """Exercise 13.4"""
        total = 0
        for i, a in enumerate(A):
            mu, sigma, d_mu, d_sigma, factor = self.parts(S, i)
            by_sigma = (a - mu) ** 2 / sigma**3 - 1 / sigma
            total += factor * ((a - mu) / sigma**2 * d_mu + by_sigma * d_sigma)
        return total

    def entropy_gradient(self, S):
        parts = [self.parts(S, i) for i in range(self.M)]
        return sum(factor * d_sigma / sigma for _, sigma, _, d_sigma, factor in parts)


def reinforce(world, policy, v, p, step_theta, step_w):
    for S in world.starts():
        episode = []
        while not world.over:
            A, taken = policy.act(S)
            R, S2 = world.step(S, taken)
            episode.append((S, A, R))
            S = S2
        for t, (S, A, _) in enumerate([] if world.interrupted else episode):
            delta = sum(p.gamma**k * R for k, (_, _, R) in enumerate(episode[t:]))
            if p.critic_alpha:
                delta -= v(S)
                v.w += step_w(p.critic_alpha, delta * v.gradient(S))
            g = delta * policy.log_gradient(S, A) + p.entropy * policy.entropy_gradient(S)
            policy.h.w += step_theta(p.alpha, p.gamma ** (t * p.discount_updates) * g)


def actor_critic(world, policy, v, p, step_theta, step_w):
    for S in world.starts():
        z_w, z_theta, weight = 0, 0, 1
        while not world.over:
            A, taken = policy.act(S)
            R, S2 = world.step(S, taken)
            delta = R + (0 if world.terminal else p.gamma * v(S2)) - v(S)
            z_w = p.gamma * p.lambda_ * z_w + v.gradient(S)
            z_theta = p.gamma * p.lambda_ * z_theta + weight * policy.log_gradient(S, A)
            bonus = weight * p.entropy * policy.entropy_gradient(S)
            v.w += step_w(p.critic_alpha, delta * z_w)
            policy.h.w += step_theta(p.alpha, delta * z_theta + bonus)
            weight *= p.gamma if p.discount_updates else 1
            S = S2


def differential_actor_critic(world, policy, v, p, step_theta, step_w):
    average = Average(p)
    for S in world.starts():
        z_w, z_theta = 0, 0
        while not world.over:
            A, taken = policy.act(S)
            R, S2 = world.step(S, taken)
            delta = R - average.value + v(S2) - v(S)
            average.learn(R, delta)
            z_w = p.lambda_ * z_w + v.gradient(S)
            z_theta = p.lambda_ * z_theta + policy.log_gradient(S, A)
            bonus = p.entropy * policy.entropy_gradient(S)
            v.w += step_w(p.critic_alpha, delta * z_w)
            policy.h.w += step_theta(p.alpha, delta * z_theta + bonus)
            S = S2
    return average.value


BOXES = {box.__name__: box for box in (reinforce, actor_critic, differential_actor_critic)}
