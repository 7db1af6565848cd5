"""The loop: the clocks, time limits and resets of every task and agent."""

from collections.abc import Callable

import numpy as np

from rlexp.agents.base import Agent, Outcome
from rlexp.agents.problem import Problem
from rlexp.core.arrays import FALSE, ONE, ZERO, Array, Bools, Ints
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane
from rlexp.engine.logs import TERMINATED, TRUNCATED
from rlexp.engine.recorder import Recorder
from rlexp.engine.timetable import NEVER
from rlexp.registry.config import Config


class Loop(PerLane):
    """After an episode, a lane idles: it makes no step, sees its next start, and picks an action.

    So an episode's first action sees the updated weights, and a cut episode bootstraps from its
    real last state, with no second pass over the lanes that ended. A rule that still has updates
    to make keeps the lane idle for longer.

    Time limits and records are not looked for in every tick. An alarm is set for the first tick
    in which one could fall due.
    """

    def __init__(
        self, config: Config, problem: Problem, clock: Clock, agent: Callable[[Array], Agent]
    ) -> None:
        self.clock = clock
        self.cap = problem.cap or NEVER
        self.simulator = problem.env.simulator(clock)
        self.agent = agent(self.simulator.observation)
        self.recorder = Recorder(config, problem, clock, self.agent)
        self.idle: Bools = np.ones(len(clock), bool)
        self.began = clock.steps.copy()  # the step count when each lane's episode began
        self.step_alarm = 0  # a tick
        self.episode_alarm = 0  # a count of the ticks that end an episode

    def advance(self, ticks: int) -> None:
        clock, simulator, agent, recorder = self.clock, self.simulator, self.agent, self.recorder
        steps, began, log, watch = clock.steps, self.began, recorder.log, recorder.watch
        episodes, earned, finish_episodes = clock.episodes, log.earned, agent.rule.finish_episodes
        (idle,) = self.idle.nonzero()
        for clock.tick in range(clock.tick + 1, clock.tick + 1 + ticks):  # noqa: B020
            reward, terminal, cut = simulator.step(agent.action, idle)
            steps += ONE
            earned += reward
            if len(idle):
                steps[idle], earned[idle], terminal[idle] = began[idle], ZERO, FALSE
            if watch:
                watch(reward, idle)

            (ended,) = (terminated,) = terminal.nonzero()
            if len(terminated):
                log.end_episodes(terminated, TERMINATED)
            alarm = clock.tick >= self.step_alarm
            if alarm or len(cut):
                cut = self._cut(terminal, cut)
                ended = np.concatenate([terminated, cut])

            agent.step(Outcome(simulator.observation, reward, terminated, cut, idle))

            if len(ended):
                began[ended] = steps[ended]
            finished, idle = finish_episodes(ended)
            if len(finished):
                episodes[finished] = episodes[finished] + ONE  # += is slow on one element
                self.episode_alarm -= 1
            if alarm:
                until_cut = self.cap - int((steps - began).max())
                until_due = recorder.record_due("steps", idle, finished)
                self.step_alarm = clock.tick + min(until_due, until_cut)
            if self.episode_alarm <= 0:
                self.episode_alarm = recorder.record_due("episodes", idle, finished)
            if recorder.all_done:
                break
        self.idle[:] = False
        self.idle[idle] = True
        recorder.end_block()

    def _cut(self, terminal: Bools, by_the_task: Ints) -> Ints:
        over = self.clock.steps - self.began >= self.cap
        over[by_the_task] = True
        (cut,) = (over & ~terminal).nonzero()
        if len(cut):
            self.recorder.cuts[cut] += 1
            self.recorder.log.end_episodes(cut, TRUNCATED)
        return cut
