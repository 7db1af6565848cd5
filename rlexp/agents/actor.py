"""What policy-gradient agents have in common: an actor that they act by, and perhaps a critic."""

from dataclasses import dataclass

import numpy as np

from rlexp.agents.base import CRITIC, WEIGHTS
from rlexp.agents.distributions import Categorical, Distribution, Frame, Gaussian
from rlexp.agents.problem import Problem
from rlexp.agents.settings import Discounted, StepSized
from rlexp.agents.value_based import check_first_weights, first_weights
from rlexp.approximators.directions import Direction, Gradient
from rlexp.approximators.optimizers import Optimizer
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param
from rlexp.core.randomness import keys_for
from rlexp.envs.base import Environment


@dataclass(slots=True)
class Policy:
    """π(·|S), for the S with the features `x`."""

    x: Array
    distribution: Distribution


class PolicyGradient(StepSized):
    """The actor's weights θ are named `weights`, and those of the critic, w, `critic`."""

    critic_alpha: Floats | None
    entropy: Floats = param(0.0, "The weight of a bonus for the policy's entropy", ge=0)
    sigma: Floats | None = param(
        None, "A Gaussian's first spread; default: half the width of the actions' range", gt=0
    )
    variance_scaling: bool | None = param(
        None, "Multiply a Gaussian's gradient by its variance; default: true"
    )
    init: Floats = param(0.0, "The critic's first estimate of every value")
    init_weights: list[float] | None = param(None, "The actor's first weights, output by output")

    has_actor = True
    continuous_actions = True
    takes_optimizer = True
    action_values = False
    idles = True

    def prepare(self) -> None:
        problem, keys, actions = self.problem, self.clock.keys, self.problem.env.action_space
        first = first_weights(problem, np.zeros(len(keys)), self.init_weights, keys)
        self.actor = self.approximator(WEIGHTS, first=first)
        self.actor_optimizer = self.make_optimizer(self.actor.w)
        if self.critic_alpha is not None:
            features = problem.features
            first = features.approximator.first_weights(
                features, 1, self.init, keys_for(keys, CRITIC)
            )
            self.critic = self.approximator(CRITIC, 1, first)
            self.critic_optimizer = self.make_optimizer(self.critic.w)
            self.only_output = np.zeros(len(keys), np.intp)
        self.frame = None if actions.grid else Frame.of(actions)
        self.action_stream = self.random("action", 2 * actions.dimensions if self.frame else 1)
        self.has_bonus = bool(self.entropy.any())

    def distribution(self, outputs: Floats) -> Distribution:
        if not self.frame:
            return Categorical(outputs)
        sigma = self.frame.half if self.sigma is None else self.sigma
        return Gaussian(outputs, self.frame, sigma, bool(self.variance_scaling))

    def choose(self, x: Array) -> Array:
        """A ~ π(·|S). The policy is kept for this tick's update."""
        self.policy = Policy(x, self.distribution(self.actor.of(x)))
        return self.policy.distribution.sample(self.action_stream.draw())

    def log_gradient(self, action: Array) -> Direction:
        """∇ln π(A|S)"""
        return self.actor.gradient(self.policy.x, self.policy.distribution.log_slope(action))

    def value(self) -> tuple[Floats, Gradient]:
        """v̂(S) and ∇v̂(S)"""
        return self.critic.at(self.policy.x, self.only_output)

    def improve(self, alpha: Floats, direction: Direction, weight: Floats) -> None:
        """θ ← θ + α [direction + weight × entropy × ∇H(π(·|S))]"""
        if self.has_bonus:
            slope = self.policy.distribution.entropy_slope()
            direction += (weight * self.entropy) * self.actor.gradient(self.policy.x, slope)
        self.actor_optimizer.apply(alpha, direction)

    def act_in_evaluation(self, observation: Array) -> Array:
        return self.choose(self.actor.encode(observation))

    def predict(self, observation: Array) -> Floats:
        if self.critic_alpha is None:
            raise InputError(f"without `critic_alpha`, {self.name} learns no values")
        return self.critic(observation)

    def probabilities(self, observation: Array) -> Floats | None:
        return None if self.frame else Categorical(self.actor(observation)).pi

    def spread(self, observation: Array) -> Floats | None:
        distribution = self.distribution(self.actor(observation))
        return distribution.sigma if isinstance(distribution, Gaussian) else None

    def greedy(self, observation: Array) -> Array:
        mode = self.distribution(self.actor(observation)).mode()
        return self.problem.env.action_space.clipped(mode) if self.frame else mode

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        """A softmax ignores a Gaussian's keys, so one spec serves tasks of both kinds."""
        gaussian = {"variance_scaling": settings["variance_scaling"] is not False}
        softmax = {"sigma": None, "variance_scaling": None}
        return super().defaults(settings, env) | (softmax if env.action_space.grid else gaussian)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        check_first_weights(settings["init_weights"], problem)
        if settings["critic_alpha"] and problem.features.by_action:
            raise InputError("a critic values states, so the features need `rows`", "critic_alpha")
        if settings["init"] and not settings["critic_alpha"]:
            raise InputError("is the critic's first estimate, so it needs `critic_alpha`", "init")

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        super().check_optimizer(settings, optimizer)
        if optimizer.needs_td_error and settings["entropy"]:
            raise InputError(f"{optimizer.name} bounds a plain update, and `entropy` adds to it")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        """The critic, its trace and its optimizer's moments."""
        return 4 * problem.features.weight_count(1) * bool(settings["critic_alpha"])

    @classmethod
    def nanoseconds(cls, settings: Settings, problem: Problem) -> float:
        return 2 * super().nanoseconds(settings, problem)


class DiscountedPolicyGradient(Discounted, PolicyGradient):
    discount_updates: bool | None = param(
        None, "Weight the actor's update at step t by gamma^t; default: true if episodes end"
    )

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        """Where nothing ends, that weight would soon stop the actor for good."""
        unset = settings["discount_updates"] is None
        default = {"discount_updates": env.episodic} if unset else {}
        return super().defaults(settings, env) | default
