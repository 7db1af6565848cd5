"""A transition table is used only if the environment's real starts and steps agree with it."""

import math
from collections import Counter

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.finite import END, FiniteTask
from rlexp.envs.gymnasium.generators import Contained, Tripwire
from rlexp.envs.gymnasium.instances import Instances
from rlexp.envs.gymnasium.making import Env
from rlexp.envs.gymnasium.table import Outcome, reachable, read, rows

STARTS = 1000
INSTANCES = 30  # compared, if making one draws random numbers
STEPS_A_PAIR, FEWEST_STEPS, MOST_STEPS = 8, 10_000, 200_000
SURPRISE = 25  # by Chernoff's bound, a true probability fails with probability below 2 exp(-25)


class CheckedTable:
    """Raises `InputError`, with the reason, unless the table describes the environment."""

    def __init__(
        self, instances: Instances, states: range, actions: list[int], time_limit: int | None
    ) -> None:
        self.instances, self.states, self.actions = instances, states, actions
        self.time_limit = time_limit
        self.truncates = False  # whether the environment does so, apart from its time limit
        with instances.in_use() as stack, Contained():
            env = instances.make(stack, 0)
            instances.begin(env, 0)
            self.table = read(env, self.states, self.actions)
            self.start = self._start(env)
            self._check_steps(env)
        self._check_other_instances()
        self.live = np.isin(np.arange(len(states)), [*reachable(self.table, self.start)])
        self.task = FiniteTask()
        self.task.define(rows(self.table, self.start), self.start)

    def _state(self, observation: object) -> int:
        return self.states.index(int(np.asarray(observation).item()))

    def _start(self, env: Env) -> Floats:
        seen = [self._state(self.instances.reset(env)) for _ in range(STARTS)]
        counts = np.bincount(seen, minlength=len(self.states))
        if counts.max() == STARTS:
            return counts / STARTS
        if not env.has_wrapper_attr("initial_state_distrib"):
            raise InputError("its starts vary, and it has no `initial_state_distrib`")
        start = np.array(env.get_wrapper_attr("initial_state_distrib"), float)
        pairs = zip(counts.tolist(), start.tolist(), strict=True)
        if any(_is_surprising(count, STARTS, probability) for count, probability in pairs):
            raise InputError("its starts do not follow `initial_state_distrib`")
        return start

    def _check_other_instances(self) -> None:
        instances = self.instances
        with instances.in_use(), Contained():
            wire = Tripwire(instances.shared.generators())
            instances.maker.make(None).close()
            count = INSTANCES if wire.tripped() else 1
        for key in range(1, count + 1):
            with instances.in_use() as stack:
                env = instances.make(stack, key << 32)
                first = self._state(instances.begin(env, key << 32))
                if read(env, self.states, self.actions) != self.table or not self.start[first]:
                    raise InputError("each instance draws its own, so the runs have no one table")

    def _check_steps(self, env: Env) -> None:
        """Outcomes are also pooled by their place and probability, which shows smaller errors."""
        trials: Counter[tuple[int, float]] = Counter()
        hits: Counter[tuple[int, float]] = Counter()
        for (state, action), seen in self._explore(env).items():
            for place, (outcome, probability) in enumerate(self.table[state][action].items()):
                trials[place, probability] += seen.total()
                hits[place, probability] += seen[outcome]
                if _is_surprising(seen[outcome], seen.total(), probability):
                    raise InputError(
                        f"{self._step_name(state, action)} has an outcome of probability "
                        f"{probability:.3g}, which came {seen[outcome]} times in {seen.total()}"
                    )
        for key, count in trials.items():
            if _is_surprising(hits[key], count, key[1]):
                share = f"{hits[key]:,} times in {count:,}"
                raise InputError(f"outcomes of probability {key[1]:.3g} came {share}")

    def _explore(self, env: Env) -> dict[tuple[int, int], Counter[Outcome]]:
        """Random actions would seldom reach a goal. These are greedy in values that begin at 0
        and pay -1 a step, which leads to whatever has been tried least.
        """
        pairs = len(reachable(self.table, self.start)) * len(self.actions)
        longest = self.time_limit or 100 + 10 * len(self.states)
        q = [[0.0] * len(self.actions) for _ in self.states]
        v = [0.0] * (len(self.states) + 1)  # v[END] is that of the latest start
        seen: dict[tuple[int, int], Counter[Outcome]] = {}
        state = END
        for _ in range(min(max(STEPS_A_PAIR * pairs, FEWEST_STEPS), MOST_STEPS)):
            if state == END:
                state = first = self._state(self.instances.reset(env))
                length = 0
            action, v[END] = q[state].index(v[state]), v[first]
            observation, reward, terminated, truncated, _ = env.step(self.actions[action])
            following = END if terminated else self._state(observation)
            outcome = self._listed(state, action, following, np.asarray(reward).item())
            seen.setdefault((state, action), Counter())[outcome] += 1
            q[state][action] = (
                sum(p * v[to] for (to, _), p in self.table[state][action].items()) - 1
            )
            v[state], length = max(q[state]), length + 1
            self.truncates |= bool(truncated)
            state = END if truncated or length == longest else following
        return seen

    def _listed(self, state: int, action: int, following: int, reward: float) -> Outcome:
        for outcome in self.table[state][action]:
            if outcome.next_state == following and math.isclose(
                outcome.reward, reward, rel_tol=1e-6
            ):
                return outcome
        to = "ended the episode" if following == END else f"led to {self.states[following]}"
        step = self._step_name(state, action)
        raise InputError(f"{step} {to} with reward {reward:g}, which the table does not list")

    def _step_name(self, state: int, action: int) -> str:
        return f"action {self.actions[action]} in state {self.states[state]}"


def _is_surprising(hits: int, trials: int, probability: float) -> bool:
    """Whether n KL(k/n, p) is too large for k hits in n trials of probability p."""
    sides = (hits, probability), (trials - hits, 1 - probability)
    return sum(k * math.log(k / trials / max(p, 1e-300)) for k, p in sides if k) > SURPRISE
