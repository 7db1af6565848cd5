"""The agent interface: all that the engine, the results and the figures may ask of a learner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from rlexp.agents.problem import Problem
from rlexp.approximators.base import Approximator
from rlexp.approximators.optimizers import Optimizer
from rlexp.approximators.traces import Trace
from rlexp.core.arrays import NO_LANES, Array, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.core.lanes import PerLane
from rlexp.core.parts import Part, Settings
from rlexp.core.randomness import StepStream, keys_for, sample
from rlexp.envs.base import Environment

WEIGHTS = "weights"  # the name of an agent's main array
CRITIC = "critic"  # and that of its value weights, where `weights` are a policy's
# Where a prediction agent's expected update is zero. It reaches `td` only where TD is stable.
FixedPoint = Literal["best", "returns", "td", "td_solved", "emphatic"]


@dataclass(slots=True)
class Transition:
    """S, A, R, S′ in every lane, and the lanes in which S′ ends the episode.

    Lanes that are `idle` took no step, and their S′ is the start of their next episode.
    """

    observation: Array
    action: Array
    reward: Floats | float
    next_observation: Array
    terminated: Ints
    truncated: Ints
    idle: Ints


class Agent(Part, PerLane):
    """In each tick the loop calls `act`, steps the environment, and calls `learn`."""

    columns: ClassVar[tuple[Column, ...]] = ()  # each is read from the attribute of its name
    predicts: ClassVar[bool] = False  # whether it learns the values of a given policy
    learns_from_data: ClassVar[bool] = False  # whether it is a `BatchAgent`
    from_data: ClassVar["type[Agent] | None"] = None  # what it is in a spec that has `data`
    default_features: ClassVar[str | None] = None  # for continuous states, in place of tiles
    fixed_point: ClassVar[FixedPoint | None] = None
    has_actor: ClassVar[bool] = False  # whether its `weights` follow the gradient of the return
    soft_values: ClassVar[bool] = False  # whether its values count entropy, at its `temperature`
    linear_only: ClassVar[bool] = False
    continuous_actions: ClassVar[bool] = False
    takes_optimizer: ClassVar[bool] = False  # whether all its updates go through `make_optimizer`
    can_run_away: ClassVar[bool] = True  # whether huge weights mean that it has diverged
    preferred: ClassVar[Mapping[str, Settings]] = {}  # its defaults for features and optimizer

    idles = False  # whether a lane waits between episodes, as in Gymnasium's next-step autoreset

    def __init__(
        self,
        problem: Problem,
        clock: Clock,
        make_optimizer: Callable[[Floats], Optimizer],
        /,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.problem, self.clock, self.make_optimizer = problem, clock, make_optimizer
        self.approximators: dict[str, Approximator] = {}
        self.eligibility_traces: list[Trace] = []
        self.prepare()
        self.setup()

    def prepare(self) -> None:
        """For base classes: create what `setup` may rely on."""
        self.action_stream = self.random("action")

    def setup(self) -> None:
        """Create the agent's own state. Each array has one row for each lane."""

    def act(self, observation: Array) -> Array:
        """Each lane's action. By default it is drawn from `probabilities`."""
        probabilities = self.probabilities(observation)
        if probabilities is None:
            raise NotImplementedError(f"{self.name} must define `act` or `probabilities`")
        return sample(probabilities, self.action_stream.draw()[0])

    def learn(self, transition: Transition) -> None:
        raise NotImplementedError

    def restart(self, lanes: Ints) -> None:
        """Forget the last episode in these lanes. Traces are cleared already."""

    def begin_episodes(self, lanes: Ints) -> None:
        for z in self.eligibility_traces:
            z.clear(lanes)
        self.restart(lanes)

    def finish_episodes(self, ended: Ints) -> tuple[Ints, Ints]:
        """The lanes that have now made an episode's last update, and all that must idle next."""
        return ended, ended if self.idles else NO_LANES

    # What it has learned. An agent with a single lane answers for any number of observations.

    def predict(self, observation: Array) -> Floats:
        """Action values [A, L], or state values [1, L]."""
        if not self.approximators:
            raise InputError(f"{self.name} learns no values")
        return next(iter(self.approximators.values()))(observation)

    @property
    def action_values(self) -> bool:
        """Whether `predict` gives a value for each action."""
        prediction = self.problem.prediction
        return prediction is None or prediction.action_values

    def probabilities(self, observation: Array) -> Floats | None:
        """Of each action [A, L], if the agent learns a policy over discrete actions."""
        return None

    def spread(self, observation: Array) -> Floats | None:
        """The standard deviation [M, L] of its continuous actions, if it learns one."""
        return None

    def greedy(self, observation: Array) -> Array:
        """The likeliest action, or else the best one; of equals, the first."""
        probabilities = self.probabilities(observation)
        ranking = self.predict(observation) if probabilities is None else probabilities
        best: Ints = ranking.argmax(0)
        return best

    def act_in_evaluation(self, observation: Array) -> Array:
        return self.act(observation)

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        """Copies of what these lanes have learned, by name. Each run stores its own."""
        return {name: values.weights(lanes) for name, values in self.approximators.items()}

    def load(self, arrays: Mapping[str, Array]) -> None:
        """Undo `arrays`, for every lane."""
        for name, values in self.approximators.items():
            values.load(arrays[name])

    def reading(self, column: str) -> Floats:
        """The present value [L] of one of its `columns`."""
        value: Floats = getattr(self, column)
        return value

    @property
    def average_reward(self) -> Floats | None:
        """Its estimate, if it keeps one."""
        return None

    @cached_property
    def discount(self) -> Floats:
        return np.ones(len(self.clock))

    def alpha_now(self) -> Floats:
        """The present step size; 1 for an agent that has none."""
        return np.ones(len(self.clock))

    # Parts to create in `setup`.

    def approximator(
        self, name: str = WEIGHTS, outputs: int | None = None, first: Floats | None = None
    ) -> Approximator:
        """Values on the spec's features, whose weights are stored under `name`.

        By default there is one output for each action, and every value starts at 0.
        """
        features = self.problem.features.for_runs(self.clock.run_keys)
        outputs = outputs or self.problem.outputs
        if first is None:
            keys = self.clock.keys if name == WEIGHTS else keys_for(self.clock.keys, name)
            zero = np.zeros(len(keys))
            first = features.approximator.first_weights(features, outputs, zero, keys)
        self.approximators[name] = features.approximator(features, outputs, first)
        return self.approximators[name]

    def trace_of(self, values: Approximator) -> Trace:
        """An eligibility trace, which is cleared between episodes."""
        self.eligibility_traces.append(values.trace())
        return self.eligibility_traces[-1]

    def random(self, purpose: str, width: int = 1) -> StepStream:
        """Uniform numbers of the agent's own, for each step of each lane."""
        return StepStream(self.clock, purpose, width)

    # Questions about settings, asked before any run.

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        """The values of unset parameters whose defaults depend on the task or on other keys."""
        return {}

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        """Raise `InputError`, saying why, if these settings make no sense on this problem."""
        if cls.linear_only and not problem.features.linear:
            name = problem.features.name
            raise InputError(f"{cls.name} is derived for linear values, which {name} does not give")
        if not (problem.features.differentiable or cls.learns_from_data):
            name = problem.features.name
            raise InputError(f"{name} are fitted to `data` by fqi or fqe, and {cls.name} has none")
        if not (cls.continuous_actions or problem.env.action_space.grid):
            raise InputError(
                f"{cls.name} needs discrete actions, and this task's are continuous; use a "
                "policy-gradient agent or, on a Gymnasium task, give the env `action_bins`"
            )

    @classmethod
    def check_optimizer(cls, settings: Settings, optimizer: type[Optimizer]) -> None:
        """Raise `InputError` if it cannot use this optimizer. Plain SGD is never asked about."""
        if not cls.takes_optimizer:
            raise InputError(f"{cls.name} sets its weights itself, so it takes no optimizer")

    @classmethod
    def memory(cls, settings: Settings, problem: Problem) -> float:
        """About how many float64 numbers one run keeps, besides a few vectors like its weights."""
        return 0

    @classmethod
    def nanoseconds(cls, settings: Settings, problem: Problem) -> float:
        """Roughly what one lane adds to a tick."""
        return problem.features.nanoseconds(problem.weight_count)

    @classmethod
    def tick_nanoseconds(cls, settings: Settings) -> float:
        """Roughly what a tick costs before any lane."""
        return 20_000
