"""The best that can be done on a task, with discounting and without."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from rlexp.core.errors import InputError
from rlexp.envs.base import Environment
from rlexp.envs.mdp import MDP
from rlexp.exact.optimal import critical_discount, discount_sweep, optimal, optimal_gain
from rlexp.exact.smoothed import smoothed_optimum
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.solutions.base import Piece, Question, action_columns, state_columns, tidy
from rlexp.solutions.optima import (
    LONGEST,
    STARTS,
    greedy_outcome,
    lasting_epsilon,
    near_optimum,
    optimal_action_values,
    suits_a_grid,
)

GAMMAS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)
MOST_SCANNED = 2000  # states; the scan solves the task at up to 80 discounts
KEPT, SHOWN = slice(None, None, 10), slice(None, None, 50)  # of a grid's points
EXPLORATION = ("agent.epsilon", "agent.epsilon_end", "agent.temperature")


def questions(config: Config) -> Iterator[Question]:
    env, discounts = _env(config), "gamma" in config.agent
    if suits_a_grid(env):
        yield Question("Near-optimal values", ("agent.gamma",), _on_a_grid)
        return
    if discounts:
        yield Question("Optimal values", ("agent.gamma",), _optimum)
    if build.agent_class(config).soft_values:
        yield Question("Smoothed optimum", ("agent.gamma", "agent.temperature"), _smoothed)
    if not env.episodic:
        yield Question("Optimal gain", (), _optimal_gain)
        if not discounts:
            yield Question("Optimal differential values", (), _average_optimum)
        if lasting_epsilon(config.agent):
            yield Question("Best gain while exploring", EXPLORATION, _exploring_gain)
        yield Question("Discounting against average reward", (), _discounts)


def _env(config: Config) -> Environment:
    return build.environment(config.env, config.plugins)


def _finite(config: Config) -> tuple[Environment, MDP]:
    env = _env(config)
    assert env.mdp is not None
    return env, env.mdp


def _optimum(config: Config) -> Iterator[Piece]:
    (env, mdp), gamma = _finite(config), config.agent["gamma"]
    best = optimal(mdp, gamma)
    yield {
        "optimal_values": best.values,
        "optimal_action_values": best.action_values,
        "optimal_policy": best.policy,
        "optimal_start_value": best.start_value,
    }
    if mdp.actions == 1 and "policy" in config.agent:  # these are the true values again
        return
    untimed = ", without the time limit" if env.time_limit else ""
    yield f"At gamma {gamma:g}, the start is worth {tidy(best.start_value):.6g} at best{untimed}."
    yield [
        *state_columns(env.space),
        ("optimal value", best.values),
        ("optimal action", np.take(env.actions, best.policy)),
        *action_columns(env.actions, best.action_values),
    ]


def _smoothed(config: Config) -> Iterator[Piece]:
    (env, mdp), gamma = _finite(config), config.agent["gamma"]
    best = smoothed_optimum(mdp, gamma, config.agent["temperature"])
    yield {"smoothed_values": best.values, "smoothed_policy": best.policy}
    yield "With the policy's entropy as part of the reward, as sbeed has it at eta 1:"
    shares = ((f"pi({name})", own) for name, own in zip(env.actions, best.policy.T, strict=True))
    yield [*state_columns(env.space), ("smoothed value", best.values), *islice(shares, 8)]


def _optimal_gain(config: Config) -> Iterator[Piece]:
    best = optimal_gain(_finite(config)[1])
    yield {"optimal_gain": best.gain, "optimal_gain_policy": best.policy}
    yield f"No policy earns more than {tidy(best.gain):.6g} a step."


def _average_optimum(config: Config) -> Iterator[Piece]:
    env, mdp = _finite(config)
    best = optimal_gain(mdp)
    yield {"optimal_values": best.values, "optimal_policy": best.policy}
    q = optimal_action_values(mdp, None).T
    yield {"optimal_action_values": q}
    if mdp.actions > 1 or "policy" not in config.agent:
        actions = np.take(env.actions, best.policy)
        columns = ("differential value", best.values), ("optimal action", actions)
        yield [*state_columns(env.space), *columns, *action_columns(env.actions, q)]


def _exploring_gain(config: Config) -> Iterator[Piece]:
    epsilon = lasting_epsilon(config.agent)
    gain = optimal_gain(_finite(config)[1], epsilon).gain
    yield {"epsilon_gain": gain}
    yield f"At epsilon {epsilon:g}, the best policy earns {tidy(gain):.6g} a step."


def _discounts(config: Config) -> Iterator[Piece]:
    mdp = _finite(config)[1]
    if mdp.states > MOST_SCANNED:
        raise InputError(f"Discounts are compared on tasks of up to {MOST_SCANNED:,} states.")
    choices, best = discount_sweep(mdp, GAMMAS), optimal_gain(mdp).gain
    yield {"gamma_sweep": [choice._asdict() for choice in choices]}
    yield (
        "For the optimal policy at each gamma, the discounted value averaged over its own "
        "distribution is just gain / (1 - gamma)."
    )
    yield [
        ("gamma", GAMMAS),
        ("gain", [choice.gain for choice in choices]),
        ("short of optimal by", [(best - choice.gain) * choice.falls_short for choice in choices]),
        ("mean discounted value", [choice.mean_value for choice in choices]),
        ("gain / (1 - gamma)", [choice.scaled_gain for choice in choices]),
    ]
    if (critical := critical_discount(mdp)) is None:
        yield "The discounted optimum has the optimal gain at every gamma that was tried."
    else:
        yield {"critical_gamma": critical}
        yield f"The discounted optimum falls short just below gamma {critical:.4f}, and not above."


def _on_a_grid(config: Config) -> Iterator[Piece]:
    env, gamma = _env(config), config.agent["gamma"]
    solution = near_optimum(env, gamma)
    (rows, columns), values = solution.axes, solution.values
    kept = np.array(np.meshgrid(rows[KEPT], columns[KEPT], indexing="ij"))
    yield {
        "grid": [rows[KEPT], columns[KEPT]],
        "optimal_values": values[KEPT, KEPT],
        "optimal_policy": solution.greedy(kept.reshape(2, -1)).reshape(kept.shape[1:]),
    }
    name, sign = ("Cost-to-go", -1) if env.metric == "steps" else ("Values", 1)
    yield f"{name} at gamma {gamma:g}, by value iteration on a {len(rows)} x {len(columns)} grid:"
    shown = zip(columns[SHOWN].round(9) + 0, sign * values[SHOWN, SHOWN].T, strict=True)
    yield [
        (" \\ ".join(env.space.names), rows[SHOWN].round(3)),
        *((f"{at:.3g}", column.round(1)) for at, column in shown),
    ]
    steps, value, unended = greedy_outcome(env, solution)
    if unended:
        raise InputError(
            f"Its greedy policy takes over {LONGEST:,} steps from {unended:,} of {STARTS:,} starts."
        )
    yield {"greedy_mean_steps": steps, "optimal_start_value": value}
    yield f"Its greedy policy takes {steps:.1f} steps on average, over {STARTS:,} starts."
