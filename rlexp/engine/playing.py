"""Playing what runs have learned, on random numbers that they never learned from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rlexp.agents.base import Agent, Transition
from rlexp.core.arrays import Array, Ints
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.randomness import keys_for
from rlexp.engine.batch import Batch
from rlexp.engine.loop import Loop
from rlexp.engine.runs import Lane
from rlexp.registry import build
from rlexp.registry.config import Config

Arrays = Mapping[str, Array]
Columns = dict[str, Array]
PATIENCE = 10_000  # ticks after which a lane's episodes are worth playing side by side
MOST_LANES, MOST_BYTES = 1024, 4e7  # of the arrays in one batch, which keeps a few copies


class Evaluated(Agent):
    """Acts as `learner` does in an evaluation, and learns nothing."""

    def __init__(self, learner: Agent) -> None:
        super().__init__(learner.problem, learner.clock, learner.make_optimizer)
        self.learner, self.approximators = learner, learner.approximators

    def act(self, observation: Array) -> Array:
        return self.learner.act_in_evaluation(observation)

    def learn(self, transition: Transition) -> None:
        pass

    def restart(self, lanes: Ints) -> None:
        self.learner.restart(lanes)


class Playing(Batch):
    """Each lane plays given arrays for `count` episodes, or steps if the task never ends."""

    def __init__(self, lanes: Sequence[Lane], arrays: Sequence[Arrays], count: int) -> None:
        self.arrays, self.count = arrays, count
        super().__init__(lanes)

    def make_loop(self, configs: Sequence[Config], clock: Clock) -> Loop:
        learned = configs[0]
        budget = Count(self.count, "episodes" if build.problem(learned).env.episodic else "steps")
        self.config = replace(
            learned, budget=budget, record_every=None, snapshots=(), visits=False, plays_out=None
        )
        clock.keys = keys_for(clock.keys, "evaluation")
        learner = build.agent(configs, build.problem(self.config), clock)
        own = [*self.arrays, *self.arrays][: len(clock)]  # padding repeats the only lane
        stacked = {name: np.array([arrays[name] for arrays in own]) for name in own[0]}
        learner.load(stacked)
        loop = Loop(self.config, Evaluated(learner))
        loop.simulator.hold(stacked)
        return loop

    def skip_to(self, episodes: Ints, steps: Ints) -> None:
        """Begin with the start of a later episode, and with the random numbers of a later step."""
        clock, problem = self.loop.clock, self.loop.agent.problem
        later = Clock(clock.keys)
        later.episodes[:] = episodes
        self.loop.simulator.observation = problem.env.simulator(later, None).observation
        clock.steps[:] = clock.began[:] = steps


def most_lanes(arrays: Arrays) -> int:
    size = sum(array.nbytes for array in arrays.values())
    return max(min(MOST_LANES, int(MOST_BYTES / max(size, 1))), 1)


class Player:
    """Plays each lane's evaluation. Its `rows` are None for a lane whose arrays have diverged."""

    def __init__(self, lanes: Sequence[Lane], arrays: Sequence[Arrays]) -> None:
        self.lanes, self.arrays, self.config = lanes, arrays, lanes[0].config
        self.rows: list[Columns | None] = [None] * len(lanes)

    def play(self) -> Iterator[float]:
        """Yields the share that is done, many times a second."""
        env, count = build.problem(self.config).env, self.config.evaluate
        batch = Playing(self.lanes, self.arrays, count)
        clock, recorder = batch.loop.clock, batch.loop.recorder
        may_split = env.episodic and env.resumable
        for runs in batch.blocks():
            for run in runs:
                self.rows[run.lane] = None if run.diverged else run.columns
            if may_split and clock.tick > PATIENCE:
                may_split, slow = False, recorder.lane[~clock.done & (5 * clock.episodes < count)]
                if 0 < 4 * len(slow) <= most_lanes(self.arrays[0]):
                    yield from self._side_by_side(slow)
                    batch.abandoned = {at for at in slow.tolist() if self.rows[at]}
            yield batch.progress / len(self.lanes)

    def _side_by_side(self, slow: Ints) -> Iterator[float]:
        """Gives each episode a lane, since a policy that never arrives would take a million ticks.

        An episode's random numbers depend on the steps before it, which are guessed: first as if
        all episodes were truncated, and then from the lengths that they had. Rows are kept only
        where the guess was right, so they are exactly those of one episode after another.
        """
        count, width = self.config.evaluate, most_lanes(self.arrays[0])
        begins = np.tile(np.arange(count) * (self.config.max_episode_steps or 0), (len(slow), 1))
        steps, returns, ends = np.zeros_like(begins), np.zeros(begins.shape), begins.astype(object)
        wrong = np.ones(begins.shape, bool)
        for _ in range(2):
            pairs = np.argwhere(wrong)
            for first in range(0, len(pairs), width):
                who, episodes = pairs[first : first + width].T
                places = slow[who].tolist()
                batch = Playing(
                    [self.lanes[at] for at in places], [self.arrays[at] for at in places], 1
                )
                batch.skip_to(episodes, begins[who, episodes])
                for runs in batch.blocks():
                    for run in runs:
                        at = who[run.lane], episodes[run.lane]
                        steps[at] = run.steps - begins[at]
                        returns[at], ends[at] = run.columns["return"][0], run.columns["end"][0]
                    yield (begins.size - len(pairs) + first) / begins.size
            guessed, begins = begins, steps.cumsum(1) - steps
            wrong = guessed != begins
        for i in np.flatnonzero(~wrong.any(1)):
            self.rows[slow[i]] = {"steps": steps[i], "return": returns[i], "end": ends[i]}
