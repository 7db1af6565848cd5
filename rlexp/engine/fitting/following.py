"""Following given policies on the lockstep engine, to collect data or to score them."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from rlexp.agents.base import Agent, Transition
from rlexp.approximators.optimizers import SGD
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.randomness import sample
from rlexp.engine.batch import Batch
from rlexp.engine.loop import Loop
from rlexp.engine.runs import Lane, Run
from rlexp.envs.simulator import MustRunAlone
from rlexp.registry import build
from rlexp.registry.config import Config

T = TypeVar("T")
Working = Generator[list[Run], None, T]  # yields many times a second, so that it can be stopped
Policies = Callable[[Ints, Array], Floats]  # from players and their observations to [A, L]
NATIVE_LANES, OTHER_LANES = 2**14, 64  # that step together


class Players(NamedTuple):
    keys: Array  # each one's own random numbers
    run_keys: Array  # those of the run that it plays for
    policies: Policies
    budget: Count  # of each


class Steps(NamedTuple):
    """Steps of several players, in the order of time, on the last axis."""

    player: Ints
    episode: Ints  # counted from 0, for each player
    step: Ints  # likewise
    observation: Array
    action: Ints
    reward: Floats
    next_observation: Array
    terminated: Bools
    last: Bools

    @classmethod
    def joined(cls, parts: Sequence["Steps"]) -> "Steps":
        return cls(*(np.concatenate(arrays, -1) for arrays in zip(*parts, strict=True)))

    def only(self, chosen: Ints) -> "Steps":
        return Steps(*[np.take(array, chosen, -1) for array in list[Array](self)])


class GivenPolicies(Agent):
    """Acts by given policies, and notes the steps."""

    player: Ints
    policies: Policies

    def setup(self) -> None:
        self.notes: list[Steps] = []

    def act(self, observation: Array) -> Ints:
        (live,), action = (~self.clock.done).nonzero(), np.zeros(len(self.clock), np.intp)
        probabilities = self.policies(self.player[live], observation.take(live, 1))
        action[live] = sample(probabilities, self.action_stream.draw()[0, live])
        return action

    def learn(self, transition: Transition) -> None:
        clock, t = self.clock, transition
        terminated, last = np.zeros((2, len(clock)), bool)
        terminated[t.terminated] = last[t.terminated] = last[t.truncated] = True
        place = np.where(clock.done, -1, self.player), clock.episodes.copy(), clock.steps - 1
        reward = np.full(len(clock), t.reward, float)
        self.notes.append(
            Steps(*place, t.observation, t.action, reward, t.next_observation, terminated, last)
        )


class Followers(Batch):
    def __init__(self, config: Config, players: Players, some: Ints) -> None:
        self.players, self.some = players, some
        super().__init__([Lane(config, 0)] * len(some))

    def make_loop(self, configs: Sequence[Config], clock: Clock) -> Loop:
        budget, player = self.players.budget, np.resize(self.some, len(clock))
        problem = replace(build.problem(self.config), budget=budget, prediction=None)
        every = None if problem.env.episodic else budget.number
        self.config = replace(self.config, budget=budget, record_every=every, snapshots=())
        clock.keys, clock.run_keys = self.players.keys[player], self.players.run_keys[player]
        self.agent = GivenPolicies(problem, clock, SGD)
        self.agent.player, self.agent.policies = player, self.players.policies
        return Loop(self.config, self.agent)


def follow(
    config: Config, players: Players, keep: Callable[[Steps], T], starts: Array | None = None
) -> Working[list[T]]:
    """What `keep` makes of the steps, a few at a time. `starts` [N, players] replace the task's."""
    width = NATIVE_LANES if build.problem(config).env.resumable else OTHER_LANES
    try:
        return (yield from _follow(config, players, keep, starts, width))
    except MustRunAlone:
        return (yield from _follow(config, players, keep, starts, 1))


def _follow(
    config: Config, players: Players, keep: Callable[[Steps], T], starts: Array | None, width: int
) -> Working[list[T]]:
    kept, everyone = [], np.arange(len(players.keys))
    for first in range(0, len(everyone), width):
        batch = Followers(config, players, everyone[first : first + width])
        if starts is not None:
            batch.loop.simulator.observation = starts.take(batch.agent.player, 1)
        for _ in batch.blocks():
            steps, batch.agent.notes = Steps.joined(batch.agent.notes), []
            kept.append(keep(steps.only(np.flatnonzero(steps.player >= 0))))
            if 0.2 < batch.loop.clock.done.mean() < 1:
                batch.retire()
            yield []
    return kept
