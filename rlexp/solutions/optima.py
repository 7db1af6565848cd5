"""The best that a control agent could do: on a finite task, or on a grid over a continuous one."""

from functools import lru_cache

import numpy as np

from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.core.randomness import fixed_uniform
from rlexp.envs.base import Environment
from rlexp.envs.mdp import MDP
from rlexp.exact import rollouts
from rlexp.exact.chains import Lookahead
from rlexp.exact.grid import GridSolution, grid_values
from rlexp.exact.optimal import optimal, optimal_gain

GRID_POINTS = 351
STARTS, LONGEST = 4000, 1000  # the episodes that try a grid's policy, and their most steps


def lasting_epsilon(agent: Settings) -> float:
    """The epsilon that a control agent is left with; 0 if it has none."""
    if "epsilon" not in agent or agent["temperature"]:
        return 0.0
    return float(agent["epsilon"] if agent["epsilon_end"] is None else agent["epsilon_end"])


@lru_cache(maxsize=16)
def optimal_action_values(mdp: MDP, gamma: float | None) -> Floats:
    """[A, S]. With no gamma they are differential."""
    if gamma is not None:
        return optimal(mdp, gamma).action_values.T
    best = optimal_gain(mdp)
    q = Lookahead(mdp).backup(best.values, 1.0) - best.gain
    if not np.allclose(q.max(0), best.values, atol=1e-7 * abs(best.values).max() + 1e-9):
        raise InputError("The optimal gain differs by state, so actions have no common values.")
    return q


def suits_a_grid(env: Environment) -> bool:
    """Whether it is deterministic, episodic, and kept within bounds in two dimensions, and its
    actions are discrete.
    """
    in_a_plane = env.space.walled and env.space.dimensions == 2
    return in_a_plane and env.episodic and not env.step_draws and bool(env.actions)


@lru_cache(maxsize=4)
def near_optimum(env: Environment, gamma: float) -> GridSolution:
    def step(state: Floats, action: Array) -> tuple[Floats, Floats, Array]:
        next_state, reward, ends = env.step(state, action, np.empty((0, len(action))))
        return next_state, np.broadcast_to(reward, len(action)), ends

    low, high = env.space.bounds.T
    return grid_values(step, low, high, len(env.actions), gamma, GRID_POINTS)


def greedy_outcome(env: Environment, solution: GridSolution) -> tuple[float, float, int]:
    """The greedy policy's mean steps and return on the real task, and the episodes left unended."""
    probabilities = np.eye(len(env.actions))
    starts = env.start(fixed_uniform("starts", env.start_draws, STARTS))
    steps, earned, unended = 0, 0.0, 0
    played = rollouts.play(env, lambda s: probabilities[:, solution.greedy(s)], starts, LONGEST)
    for time, (episodes, _, reward, going_on) in enumerate(played):
        steps += len(episodes)
        earned += solution.gamma**time * float(np.broadcast_to(reward, len(episodes)).sum())
        unended = len(going_on)
    return steps / STARTS, earned / STARTS, unended
