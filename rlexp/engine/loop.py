"""The loop: the clocks, time limits and resets of every environment and agent."""

import numpy as np

from rlexp.agents.base import Agent, Transition
from rlexp.core.arrays import FALSE, ONE, ZERO, Bools, Ints
from rlexp.core.lanes import PerLane
from rlexp.engine.logs import TERMINATED, TRUNCATED
from rlexp.engine.recorder import Recorder
from rlexp.engine.timetable import NEVER
from rlexp.registry.config import Config


class Loop(PerLane):
    """A lane whose episode ends is reset at once, or idles if the agent asks for that.

    Idling is Gymnasium's next-step autoreset: in the next tick the lane takes no step, and sees
    its new start. That spares a second pass over the lanes that ended, and a rule that still has
    updates to make can keep the lane idle for longer.

    Time limits and records are not looked for in every tick. An alarm is set for the first tick
    in which one could fall due.
    """

    def __init__(self, config: Config, agent: Agent) -> None:
        self.clock, self.agent = agent.clock, agent
        self.time_limit = agent.problem.time_limit or NEVER
        self.simulator = agent.problem.env.simulator(self.clock, agent.problem.time_limit)
        self.recorder = Recorder(config, agent, self.simulator)
        self.idle: Bools = np.full(len(self.clock), agent.idles)
        self.alarm = 0  # a tick

    def advance(self, ticks: int) -> None:
        clock, simulator, agent, recorder = self.clock, self.simulator, self.agent, self.recorder
        steps, episodes, began, log = clock.steps, clock.episodes, clock.began, recorder.log
        earned, watch = log.earned, recorder.watch
        (idle,) = self.idle.nonzero()
        for clock.tick in range(clock.tick + 1, clock.tick + 1 + ticks):  # noqa: B020
            observation = simulator.observation
            action = agent.act(observation)
            reward, terminal, truncated = simulator.step(action, idle)
            steps += ONE
            earned += reward
            if len(idle):
                steps[idle], earned[idle], terminal[idle] = began[idle], ZERO, FALSE
            (ended,) = (terminated,) = terminal.nonzero()
            alarm = clock.tick >= self.alarm
            if alarm or len(truncated):
                truncated = self._truncated(terminal, truncated)
                ended = np.concatenate([terminated, truncated])

            following = simulator.observation
            agent.learn(
                Transition(observation, action, reward, following, terminated, truncated, idle)
            )
            if len(idle):
                agent.begin_episodes(idle)

            if watch:
                watch(observation, reward, idle)
            if len(terminated):
                log.end_episodes(terminated, TERMINATED)
            if len(truncated):
                log.end_episodes(truncated, TRUNCATED)
                recorder.truncations[truncated] += 1
            finished = ended
            if len(ended) or len(idle):
                if len(ended):
                    began[ended] = steps[ended]
                finished, idle = agent.finish_episodes(ended)
            if len(finished):
                episodes[finished] = episodes[finished] + ONE  # += is slow on one element
                recorder.episode_alarm -= 1
            if alarm:
                until_limit = self.time_limit - int((steps - began).max())
                until_due = recorder.record_due("steps", idle, finished)
                self.alarm = clock.tick + min(until_due, until_limit)
            if recorder.episode_alarm <= 0:
                recorder.episode_alarm = recorder.record_due("episodes", idle, finished)
            if recorder.all_done:
                break
            if len(finished) and not agent.idles:
                simulator.reset(finished)
                agent.begin_episodes(finished)
                earned[finished] = ZERO
        self.idle[:] = False
        self.idle[idle] = True
        recorder.end_block()

    def _truncated(self, terminal: Bools, by_the_environment: Ints) -> Ints:
        over = self.clock.steps - self.clock.began >= self.time_limit
        over[by_the_environment] = True
        return (over & ~terminal).nonzero()[0]
