"""Agents that learn a policy (Sutton & Barto, Chapter 13)."""

from functools import cached_property

import numpy as np

from rlexp.agents.actor import DiscountedPolicyGradient, PolicyGradient
from rlexp.agents.base import Transition
from rlexp.agents.families import LAMBDA, Continuing, check_episodes_end
from rlexp.agents.problem import Problem
from rlexp.agents.rules.base import Step
from rlexp.agents.rules.episodes import RETURN, Episodes
from rlexp.approximators.directions import Direction
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import Array, Floats, Ints, overridden
from rlexp.core.parts import Settings, param, register


@register("reinforce")
class Reinforce(DiscountedPolicyGradient):
    """REINFORCE, with a baseline if it has a `critic_alpha` (Sections 13.3 and 13.4).

    After each episode, for t = 0, 1, …, T − 1:

    δ = Gₜ − v̂(Sₜ)
    w ← w + critic_alpha δ ∇v̂(Sₜ)
    θ ← θ + α γᵗ δ ∇ln π(Aₜ|Sₜ)
    """

    critic_alpha: Floats | None = param(
        None, "The baseline's step size; default: no baseline", gt=0
    )

    def setup(self) -> None:
        env, time_limit = self.problem.env, self.problem.time_limit
        self.episodes = Episodes(env.space, env.action_space.dimensions, self.discount, time_limit)
        first = self.episodes.dimensions  # of the action's numbers in a step's record
        self.actions = first if env.action_space.grid else slice(first, RETURN)
        self.decay = self.discount if self.discount_updates else np.ones(len(self.clock))

    def act(self, observation: Array) -> Array:
        return self.choose(self.actor.encode(self.episodes.recall(observation)))

    def learn(self, transition: Transition) -> None:
        episodes = self.episodes
        record = episodes.new_record(transition.observation, transition.reward)
        record[self.actions] = transition.action
        episodes.append(record, transition.idle, self.alpha_now())

        # Only the lanes in their second pass have step sizes above 0.
        A = episodes.past[self.actions].astype(transition.action.dtype)
        delta, weight = episodes.past[RETURN], self.decay**episodes.t
        if self.critic_alpha is not None:
            value, gradient = self.value()
            delta = delta - value
            self.critic_optimizer.apply(self.critic_alpha * episodes.second_pass, delta * gradient)
        self.improve(episodes.alpha, delta * (weight * self.log_gradient(A)), weight)

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        return self.episodes.finish(ended)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        check_episodes_end(cls.name, problem)

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        columns = problem.env.space.dimensions + problem.env.action_space.dimensions + 1
        return super().memory(settings, problem) + (problem.time_limit or 0) * columns


class Bootstrapping(PolicyGradient):
    """An actor and a critic that both learn from the TD error, at every step."""

    critic_alpha: Floats = param("alpha", "The critic's step size", gt=0)
    lambda_: Floats = LAMBDA

    lanes_last = ("observation",)

    def setup(self) -> None:
        self.observation = self.problem.env.space.placeholder(len(self.clock))
        self.one, self.I = np.ones(len(self.clock)), np.ones(len(self.clock))
        self.weighted = False  # whether I ever falls below 1
        self.trace_decay = self.discount * self.lambda_
        if self.lambda_.any():
            self.z_w, self.z_theta = self.trace_of(self.critic), self.trace_of(self.actor)

    @cached_property
    def x(self) -> Array:
        return self.actor.encode(self.observation)

    def act(self, observation: Array) -> Array:
        return self.choose(self.x)

    def learn(self, transition: Transition) -> None:
        x_next, idle = self.actor.encode(transition.next_observation), transition.idle
        step = Step(
            transition.observation,
            self.x,
            transition.action,
            transition.reward,
            overridden(self.discount, transition.terminated),
            x_next,
            self.critic.at(x_next, self.only_output)[0],
            overridden(self.alpha_now(), idle),
            None,
            idle,
            transition.truncated,
        )
        self.update(step)
        self.observation, self.x = transition.next_observation, x_next

    def update(self, step: Step) -> None:
        value, gradient = self.value()
        delta = self.error(step, value)
        z_w: Direction = gradient
        z_theta = self.log_gradient(step.action)
        if self.weighted:
            z_theta = self.I * z_theta
        if self.eligibility_traces:
            z_w, z_theta = self.traced(self.z_w, z_w), self.traced(self.z_theta, z_theta)
        self.critic_optimizer.apply(step.unless_idle(self.critic_alpha), delta * z_w)
        self.improve(step.alpha, delta * z_theta, self.I)
        if self.weighted:
            self.I *= self.discount

    def traced(self, z: Trace, gradient: Direction) -> Trace:
        """z ← γ λ z + gradient"""
        z.decay(self.trace_decay)
        z.add(gradient, self.one)
        return z

    def error(self, step: Step, value: Floats) -> Floats:
        """δ"""
        raise NotImplementedError


@register("actor_critic")
class ActorCritic(Bootstrapping, DiscountedPolicyGradient):
    """Actor-critic, one-step or with traces (Section 13.5).

    δ = R + γ v̂(S′) − v̂(S)
    z_w ← γ λ z_w + ∇v̂(S)
    z_θ ← γ λ z_θ + I ∇ln π(A|S)
    w ← w + critic_alpha δ z_w
    θ ← θ + α δ z_θ
    I ← γ I      from 1 in each episode
    """

    def setup(self) -> None:
        super().setup()
        self.weighted = bool(self.discount_updates and (self.discount < 1).any())

    def error(self, step: Step, value: Floats) -> Floats:
        return step.target - value

    def restart(self, lanes: Ints) -> None:
        self.I[lanes] = 1.0


@register("differential_actor_critic")
class DifferentialActorCritic(Continuing, Bootstrapping):
    """Actor-critic for tasks that never end, one-step or with traces (Section 13.6).

    δ = R − R̄ + v̂(S′) − v̂(S)
    R̄ ← R̄ + β δ
    z_w ← λ z_w + ∇v̂(S)
    z_θ ← λ z_θ + ∇ln π(A|S)
    w ← w + critic_alpha δ z_w
    θ ← θ + α δ z_θ
    """

    def error(self, step: Step, value: Floats) -> Floats:
        delta: Floats = step.reward - self.average.estimate + step.next_value - value
        self.average.update(delta, step, step.idle)
        return delta
