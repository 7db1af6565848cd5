"""The true values of a policy, and what linear learners make of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.policies import as_table
from rlexp.exact.evaluation import Evaluation
from rlexp.exact.linear import LinearFit
from rlexp.exact.prediction import PredictionProblem
from rlexp.registry import build
from rlexp.registry.catalogue import catalogue
from rlexp.registry.config import Config
from rlexp.solutions.base import Piece, Question, action_columns, state_columns, tidy
from rlexp.solutions.fits import QUICK_RUNS, Fits, fits_of, fits_of_runs, fixed_point, lookahead

POLICIES = ("agent.policy", "agent.behavior", "max_episode_steps")
PREDICTION = (*POLICIES, "agent.gamma")
FIT = (*PREDICTION, "features.", "agent.learns", "agent.init", "agent.init_weights")


def questions(config: Config, runs: int) -> Iterator[Question]:
    prediction, agent = _prediction(config), config.agent
    if prediction.env.mdp:
        if prediction.gamma is not None:
            yield Question("True values", PREDICTION, _values)
        if not prediction.env.episodic:
            yield Question("Average reward", POLICIES, _average_reward)
    per_run = build.problem(config).features.per_run
    fit, whose = ((*FIT, "seed"), ", on run 0's features") if per_run else (FIT, "")
    keys = (*fit, "agent.n", "agent.lambda", "agent.average_from")
    if per_run:
        yield Question("Each run's features", keys, EachRun(runs))
    yield Question(f"Best weights{whose}", fit, _best)
    if not fits_of(config) or not prediction.env.mdp or prediction.action_values:
        return
    yield Question(f"TD's fixed point{whose}", keys, _td)
    if fixed_point(config) == "emphatic":
        yield Question(f"Emphatic TD's fixed point{whose}", keys, _emphatic)
    if agent.get("visit") == "first" and prediction.env.episodic:
        yield Question(f"First-visit Monte Carlo's limit{whose}", fit, _first_visit)


@dataclass(frozen=True)
class EachRun:
    """The errors of the best weights and of TD's fixed point, where runs draw their features."""

    runs: int

    def __call__(self, config: Config) -> Iterator[Piece]:
        runs = range(min(self.runs, QUICK_RUNS))
        best, td = [], []
        for fits in fits_of_runs(config, runs):
            fixed = fits.exact.td_weights(*lookahead(config.agent)) if fits.exact else None
            best.append(math.sqrt(fits.msve(fits.best)))
            td.append(math.nan if fixed is None else math.sqrt(fits.msve(fixed)))
        yield {"best_rmsve_by_run": best, "td_rmsve_by_run": td}
        yield f"Over runs 0 to {runs[-1]}, the best weights have a mean RMSVE of {fmean(best):.5g}."
        if not math.isnan(fmean(td)):
            yield f"That of TD's fixed point is {fmean(td):.5g}."
        yield [("run", runs), ("best RMSVE", best), ("TD's RMSVE", td)]


def _prediction(config: Config) -> PredictionProblem:
    prediction = build.problem(config).prediction
    assert prediction is not None
    return prediction


def _fits(config: Config) -> Fits:
    if not (fits := fits_of(config)):
        raise InputError("A network's values are not linear in its weights, so none are solved.")
    return fits


def _exact(config: Config) -> LinearFit:
    exact = _fits(config).exact
    assert exact is not None
    return exact


def _policies(config: Config) -> str:
    policy, behavior = (
        name if isinstance(name := config.agent[key], str) else "given as a table"
        for key in ("policy", "behavior")
    )
    if _prediction(config).off_policy:
        return f"Learning is off-policy: the target is {policy} and the behaviour {behavior}."
    named = f": the policy is {policy}" if len(_prediction(config).env.actions) > 1 else ""
    return f"Learning is on-policy{named}."


def _values(config: Config) -> Iterator[Piece]:
    prediction = _prediction(config)
    exact, env = prediction.evaluation, prediction.env
    values, action_values, share = exact.values, exact.action_values, exact.distribution
    yield {"values": values, "action_values": action_values, "distribution": share}
    yield {"off_policy": prediction.off_policy}
    yield _policies(config)
    start_value = float(exact.mdp.start @ values)
    yield f"At gamma {prediction.gamma:g}, the start is worth {tidy(start_value):.6g}."
    if env.episodic and not prediction.time_limit:
        yield {"mean_length": prediction.mean_length}
        yield f"The behaviour's episodes last {prediction.mean_length:.6g} steps on average."
    elif prediction.time_limit:
        yield f"The limit of {prediction.time_limit:,} steps changes the distribution, not values."
    yield [
        *state_columns(env.space),
        ("distribution", share),
        ("value", values),
        *action_columns(env.actions, action_values),
    ]


def _average_reward(config: Config) -> Iterator[Piece]:
    prediction = _prediction(config)
    env = prediction.env
    tables = as_table(env, prediction.policy), as_table(env, prediction.behavior)
    exact = Evaluation(prediction.evaluation.mdp, *tables, None, prediction.time_limit)
    yield {
        "gain": exact.gain,
        "distribution": exact.distribution,
        "off_policy": prediction.off_policy,
    }
    if prediction.gamma is None:
        yield _policies(config)
    yield f"The policy's gain is {tidy(exact.gain):.6g} a step."
    yield {"differential_values": exact.values, "differential_action_values": exact.action_values}
    yield [
        *state_columns(env.space),
        ("distribution", exact.distribution),
        ("differential value", exact.values),
        *action_columns(env.actions, exact.action_values),
    ]


def _error(msve: float) -> str:
    rmsve = tidy(math.sqrt(msve))
    return f"MSVE {rmsve**2:.6g} (RMSVE {rmsve:.5g})"


def _weights(config: Config, key: str, subject: str, weights: Floats) -> Iterator[Piece]:
    msve = _fits(config).msve(weights)
    yield {f"{key}_weights": weights, f"{key}_msve": msve}
    yield f"{subject} {_error(msve)}."
    yield [("weight", [f"w{i + 1}" for i in range(len(weights))]), ("value", weights)]


def _best(config: Config) -> Iterator[Piece]:
    fits = _fits(config)
    if not fits.prediction.env.mdp:
        yield _policies(config)
        states = fits.prediction.truth.values.size
        yield f"These are estimates, from rollouts out of {states:,} of the states that it visits."
    first = fits.msve(fits.start)
    yield {"first_msve": first}
    yield f"Learning starts from {_error(first)}."
    yield from _weights(config, "best", "No weights do better than", fits.best)


def _td(config: Config) -> Iterator[Piece]:
    exact, (n, lam) = _exact(config), lookahead(config.agent)
    if _fits(config).biased_average(config.agent):
        raise InputError("Off-policy, it is solved only for an average taken from the TD error.")
    method = f"{n}-step TD" if n > 1 else f"TD({lam:g})"
    stable, reason = exact.td_stability(n, lam)
    yield {"td_stable": stable, "td_stability": reason}
    yield f"Expected {method} is {'stable' if stable else 'not stable'}. {reason}"
    if (weights := exact.td_weights(n, lam)) is None:
        yield "It has no fixed point."
        return
    if not stable and exact.evaluation.gamma is not None:
        agents = catalogue()["agent"].items()
        solvers = ", ".join(name for name, part in agents if part.fixed_point == "td_solved")
        yield f"The fixed point is still the aim of {solvers}."
    yield from _caveats(config)
    yield from _weights(config, "td", "The fixed point has", weights)
    if (bound := exact.td_bound(n, lam)) is None:
        yield "The bound, best MSVE / (1 - gamma), does not apply: it needs on-policy discounting."
    else:
        yield {"td_bound": bound}
        yield f"The bound on it, best MSVE / (1 - gamma), is {tidy(math.sqrt(bound)) ** 2:.6g}."


def _emphatic(config: Config) -> Iterator[Piece]:
    if (weights := _exact(config).emphatic_weights(config.agent["lambda"])) is None:
        raise InputError("It has no fixed point.")
    yield from _caveats(config)
    yield from _weights(config, "etd", "The fixed point has", weights)


def _caveats(config: Config) -> Iterator[Piece]:
    """Why runs will not end at the weights of the fixed point."""
    exact, found = _prediction(config).evaluation, []
    if exact.splits:
        found.append(
            "Each run stays in one of several closed sets of states, and learns only that one. "
            "This is the fixed point for all of them together: set max_episode_steps to restart."
        )
    if _fits(config).moved_by_truncation(config):
        found.append("Runs will differ, since the time limit shortens their returns and traces.")
    if exact.gamma is None:
        found.append("A run's values may differ from these by a constant, which is not scored.")
    if found:
        yield {"td_caveats": found}
        yield from found


def _first_visit(config: Config) -> Iterator[Piece]:
    if (weights := _fits(config).first_visit) is None:
        raise InputError(
            "It needs episodes that are never truncated and, past 2,000 states, local moves."
        )
    yield "It counts a state once an episode, so it need not reach the best weights."
    yield from _weights(config, "first_visit", "Its limit has", weights)
