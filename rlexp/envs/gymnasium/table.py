"""Reading an environment's transition table `P`."""

from typing import Any, NamedTuple

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.finite import END


class Outcome(NamedTuple):
    next_state: int  # or END
    reward: float


Table = list[list[dict[Outcome, float]]]  # probabilities by state and action, counted from 0


def read(env: Any, states: range, actions: list[Any]) -> Table:
    """From `P[s][a]` or `P[s, a]`: lists of (probability, next state, reward, terminated).

    A terminal state's lists may be empty or missing, and then `terminated` may be left out.
    """
    P = env.unwrapped.P

    def listed(state: int, action: int) -> Any:
        try:
            by_pair = isinstance(P, dict) and (state, action) in P
            return P[state, action] if by_pair else P[state][action]
        except LookupError:
            return []

    def outcomes(state: int, action: int) -> dict[Outcome, float]:
        merged: dict[Outcome, float] = {}
        for probability, to, reward, *flag in listed(state, action):
            ends = flag[0] if flag else to in terminal
            outcome = Outcome(END if ends else states.index(int(to)), float(reward))
            if probability:
                merged[outcome] = merged.get(outcome, 0) + float(probability)
        return merged

    terminal = {state for state in states if not any(len(listed(state, a)) for a in actions)}
    return [[outcomes(state, action) for action in actions] for state in states]


def reachable(table: Table, start: Floats) -> set[int]:
    """The states in which a step can begin, and END if an episode can end."""
    frontier: list[int] = np.flatnonzero(start).tolist()
    found = set(frontier)
    while frontier:
        state = frontier.pop()
        if not all(table[state]):
            raise InputError("it lists no outcome for an action in a state that can be reached")
        new = {to for outcomes in table[state] for to, _ in outcomes} - found
        found |= new
        frontier += new - {END}
    return found


def rows(table: Table, start: Floats) -> list[tuple[int, int, int, float, float]]:
    """For `FiniteTask.define`. What the table says of states where no step begins is ignored."""
    live = reachable(table, start)
    nothing = {Outcome(END if END in live else int(start.argmax()), 0.0): 1.0}
    return [
        (state, action, to, probability, reward)
        for state, by_action in enumerate(table)
        for action, outcomes in enumerate(by_action)
        for (to, reward), probability in (outcomes if state in live else nothing).items()
    ]


def grid_shape(env: Any, states: int) -> tuple[int, int] | None:
    """The rows and columns of FrozenLake, CliffWalking and environments modelled on them."""
    match getattr(env, "shape", None) or (getattr(env, "nrow", 0), getattr(env, "ncol", 0)):
        case (int(rows), int(columns)) if rows * columns == states:
            return rows, columns
    return None
