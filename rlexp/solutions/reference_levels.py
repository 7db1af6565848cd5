"""The exact levels that a learning curve is to be read against."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.engine.scoring import Scorer
from rlexp.exact.optimal import optimal_gain
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.results.from_record import from_record, has_actor
from rlexp.results.records import Record
from rlexp.results.stored import Stored
from rlexp.solutions import policies
from rlexp.solutions.fits import Fits, fits_of_runs, lookahead, solves_quickly
from rlexp.solutions.optima import lasting_epsilon

SCORED = ("rmsve", "rms", "rmspbe", "weight_norm")  # in the order of a `Scorer`'s rows
REWARDS = ("reward", "average_reward")
ROUNDING = 1e-9
QUICK_BACKUPS = 30_000  # n x weights: the n-step fixed point backs up each feature n times

_optimal_gain = lru_cache(maxsize=16)(optimal_gain)


def reference_levels(stored: Stored, record: Record) -> dict[str, float]:
    """Each level by its legend label, in the record's metric. Only those quick to find."""
    levels: dict[str, float] = {}
    has_levels = SCORED if record.predicts else REWARDS
    if record.metric not in has_levels and not has_actor(record):
        return levels
    with suppress(InputError):  # an answer that is too large or undefined spoils no other
        config = from_record(stored.folder_of(record), record)
        runs = list(stored.run_infos(record))
        if solves_quickly(build.problem(config), len(runs)):
            found = (
                _mean_errors(config, record.metric, runs)
                if record.predicts
                else _returns(config, record.metric)
            )
            for label, level in found:
                levels[label] = level if abs(level) > ROUNDING else 0.0
    return levels


def _mean_errors(config: Config, metric: str, runs: list[int]) -> Iterator[tuple[str, float]]:
    """Runs that draw their own features have their own levels, which are averaged."""
    each = [dict(_errors(config, fits, metric)) for fits in fits_of_runs(config, runs)]
    for label in each[0] if each else ():
        if all(label in levels for levels in each):
            yield label, fmean(levels[label] for levels in each)


def _errors(config: Config, fits: Fits, metric: str) -> Iterator[tuple[str, float]]:
    scorer = Scorer(replace(build.problem(config), features=fits.features))

    def scored(label: str, weights: Floats) -> Iterator[tuple[str, float]]:
        level = float(scorer(weights[None])[SCORED.index(metric), 0])
        if np.isfinite(level):
            yield label, level

    if metric == "rmsve":
        yield from scored("best possible", fits.best)
    elif metric == "rms":
        count = fits.prediction.truth.values.size
        yield from scored("best possible", fits.best_under(np.full(count, 1 / count)))
    if lookahead(config.agent)[0] * len(fits.start) > QUICK_BACKUPS:
        return
    limit = fits.limit(config)
    if limit and not (metric == "rmsve" and limit.weights is fits.best):
        yield from scored(*limit)


def _returns(config: Config, metric: str) -> Iterator[tuple[str, float]]:
    mdp = build.problem(config).env.mdp
    # Restarts would change the reward rate.
    if mdp and metric in REWARDS and not config.max_episode_steps:
        yield "optimal gain", _optimal_gain(mdp).gain
        if epsilon := lasting_epsilon(config.agent):
            yield f"best at epsilon {epsilon:g}", _optimal_gain(mdp, epsilon).gain
    yield from policies.levels(config, metric)
