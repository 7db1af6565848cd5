"""From a file's columns to transitions, and to the spaces that they lie in."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Array, Bools, Floats, Ints
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment, Settings
from rlexp.data.array_file import read_npz
from rlexp.data.csv_file import read_csv
from rlexp.data.table import Roles, as_numbers, listed, word
from rlexp.data.transitions import Transitions
from rlexp.envs.base import Environment

MOST_ACTIONS = 100  # that are taken from a log alone; more are likely to be continuous


def logged_task(data: Settings) -> Settings:
    """The settings of the environment `log` for a spec's `data`."""
    with _naming(data["file"]):
        return _log(data["file"], _given(data)).task


def logged_transitions(data: Settings, env: Environment) -> Transitions:
    with _naming(data["file"]):
        return _transitions(data["file"], _given(data), env)


Given = tuple[tuple[str, tuple[str, ...]], ...]


def _given(data: Settings) -> Given:
    return tuple((role, tuple(names)) for role, names in (data["columns"] or {}).items())


@contextmanager
def _naming(file: Attachment) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file.path}: {error}", error.key or "file") from None


@lru_cache(maxsize=1)
def _log(file: Attachment, given: Given) -> "Log":
    return Log(file.content, dict(given))


@lru_cache(maxsize=2)
def _transitions(file: Attachment, given: Given, env: Environment) -> Transitions:
    return _log(file, given).transitions(env)


class Log:
    """States are [T, N], as the file has them."""

    def __init__(self, content: bytes, given: Roles) -> None:
        read = read_npz if content.startswith(b"PK\3\4") else read_csv
        self.table, self.roles = table, roles = read(content, given)
        self.state = np.transpose([table.numbers(name) for name in roles["state"]])
        self.action = table.labels(*roles["action"])
        self.reward = table.numbers(roles["reward"][0])
        self.terminated = self._flags("terminated")
        self.last = self.terminated | self._flags("truncated") | self._episode_ends()
        self.last[-1] = True
        following = np.roll(self.state, -1, 0)
        if roles["next_state"]:
            named = [table.numbers(name, self.terminated) for name in roles["next_state"]]
            self.next_state: Floats = np.transpose(named)
            self.last |= (self.next_state != following).any(1)
            self.usable = np.ones(len(self.last), bool)
        else:
            self.next_state = np.where(self.last[:, None], self.state, following)
            self.usable = self.terminated | ~self.last  # the others' next state is not known
            self.last |= np.roll(~self.usable, -1)
        if not self.usable.any():
            raise InputError("no row has a next state: each is the last of its episode")

    def _flags(self, role: str) -> Bools:
        names = self.roles[role]
        return self.table.flags(*names) if names else np.zeros(len(self.reward), bool)

    def _episode_ends(self) -> Bools:
        if not self.roles["episode"]:
            return np.zeros(len(self.reward), bool)
        episode = self.table.labels(name := self.roles["episode"][0])
        begins = np.append(True, episode[1:] != episode[:-1])
        resumes = begins.copy()
        resumes[np.unique(episode, return_index=True)[1]] = False
        if resumes.any() and not self.roles["next_state"]:
            advice = "without next states, an episode's rows must be together and in order"
            self.table.refuse(resumes, name, f"that episode came earlier too, and {advice}")
        return np.roll(begins, -1)

    @cached_property
    def task(self) -> Settings:
        names, seen = self.roles["state"], np.vstack([self.state, self._next_state()])
        task = {"actions": self._action_names(), "episodic": bool(self.terminated.any())}
        if len(names) == 1 and not names[0].endswith("_0") and _are_states(seen).all():
            ends = self.next_state[_are_states(self.next_state)]  # terminal states are numbered too
            return task | {"states": int(max(seen.max(), ends.max(initial=0))) + 1}
        bounds = zip(seen.min(0).tolist(), seen.max(0).tolist(), strict=True)
        return task | {"bounds": list(bounds), "dimensions": list(names)}

    def _next_state(self) -> Floats:
        return np.where(self.terminated[:, None], self.state, self.next_state)

    def _action_names(self) -> list[str]:
        distinct, (name,) = np.unique(self.action), self.roles["action"]
        if len(distinct) > MOST_ACTIONS:
            raise InputError(
                f"{name} has {len(distinct):,} different values, and batch agents need discrete "
                f"actions; round them to at most {MOST_ACTIONS}"
            )
        if distinct.dtype.kind == "U":
            numeric = np.isfinite(as_numbers(self.action))
            if numeric.mean() > 0.5:
                self.table.refuse(~numeric, name, "the other actions are numbers")
            return [*map(str, distinct)]
        if _are_states(distinct).all() and distinct[-1] <= 2 * len(distinct):
            distinct = np.arange(distinct[-1] + 1)  # so that each action keeps its number
        return [f"{number:z.15g}" for number in distinct]

    def transitions(self, env: Environment) -> Transitions:
        rows = self.usable
        return Transitions(
            self._observations(env, self.state, "state")[:, rows],
            self._actions(env)[rows],
            self.reward[rows],
            self._observations(env, self._next_state(), "next state")[:, rows],
            self.terminated[rows],
            self.last[rows],
        )

    def _observations(self, env: Environment, states: Floats, what: str) -> Array:
        space, names = env.space, self.roles["state"]
        numbered = space.grid and len(names) == 1
        if len(names) != space.dimensions and not numbered:
            theirs = f"the task's is {listed(space.names)}"
            raise InputError(f"its state is {listed(names)}, but {theirs}")
        if not space.grid:
            return states.T.copy()
        states = states[:, 0] if numbered else states

        def fails(rows: int) -> bool:
            try:
                space.observations(states[:rows])
            except InputError:
                return True
            return False

        try:
            return space.observations(states)[0]
        except InputError as error:
            row = bisect_left(range(1, len(states) + 1), True, key=fails)
            raise InputError(f"{self.table.place(row)}: {what} {states[row]}: {error}") from None

    def _actions(self, env: Environment) -> Ints:
        """By name or, where the task's names are not numbers, also by number from 0."""
        distinct, which = np.unique(self.action, return_inverse=True)
        numbers = as_numbers(np.array(env.actions))
        known: Array = np.arange(len(numbers)) if np.isnan(numbers).any() else numbers
        if distinct.dtype.kind == "U":
            known = np.array([*map(word, env.actions)])
        else:
            distinct = np.array([float(f"{number:.15g}") for number in distinct])
        places = {action: place for place, action in enumerate(known.tolist())}
        action: Ints = np.array([places.get(one, -1) for one in distinct.tolist()])[which]
        if (action < 0).any():
            by_number = f", or 0 to {len(numbers) - 1}" * bool(np.isnan(numbers).any())
            theirs = f"the task's actions are {listed(env.actions)}{by_number}"
            self.table.refuse(action < 0, self.roles["action"][0], theirs)
        return action


def _are_states(numbers: Floats) -> Bools:
    """Whether each could be the number of a discrete state."""
    valid: Bools = (numbers == np.rint(numbers)) & (numbers >= 0) & (numbers < limits.STATES)
    return valid
