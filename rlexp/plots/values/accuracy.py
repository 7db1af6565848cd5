"""Learned values against the true ones, over the distribution that weights their errors."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.randomness import run_keys
from rlexp.exact.prediction import PredictionProblem
from rlexp.plots.options import Options
from rlexp.plots.style import COLOURS, GREY, Sheet, panel_grid
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import distinct_colours, entitle, leave_blank, shared_legend
from rlexp.solutions.fits import fits_of_runs, solves_quickly

SHARE, SHARE_EDGE = "#E8E8E8", "#BBBBBB"
MOST_MARKED = 50  # states that each get a marker
MOST_AVERAGED = 200  # runs
Styles = tuple[dict[str, Any], ...]  # of the true values, the learned ones and the limit
MARKERS: Styles = (
    {"marker": "_", "ms": 11, "ls": ""},
    {"marker": "o", "ls": ""},
    {"marker": "x", "ls": ""},
)
LINES: Styles = {"lw": 1.0}, {"drawstyle": "steps-mid"}, {"ls": "--", "lw": 0.9}


def _draw(shown: list[Learned], options: Options) -> Sheet:
    figure, axes = panel_grid(len(shown), (5.6, 3.8) if len(shown) == 1 else (4.3, 3.2))
    for panel, learned in zip(axes, shown, strict=True):
        prediction = learned.problem.prediction
        assert prediction is not None
        estimate, source = _estimate(learned, prediction)
        entitle(panel, learned.title, source, width=52)
        if estimate is None:
            leave_blank(panel, f"run {options.run} diverged")
        elif prediction.env.mdp:
            _by_state(panel, learned, prediction, estimate)
        else:
            _against_rollouts(panel, prediction, estimate)
    shared_legend(figure, [*axes, *figure.axes])
    return figure


def _averaged(learned: Learned) -> list[int]:
    """If any run diverged, only the drawn one: a mean of the rest would flatter."""
    diverged = any(map(learned.diverged, learned.runs))
    return [learned.run] if diverged else learned.runs[:MOST_AVERAGED]


def _estimate(learned: Learned, prediction: PredictionProblem) -> tuple[Floats | None, str]:
    runs = _averaged(learned)
    source = f"mean of {len(runs)} runs" if len(runs) > 1 else "one run"
    if diverged := sum(map(learned.diverged, learned.runs)):
        source = f"run {learned.run}; {diverged} of {len(learned.runs)} diverged"
    total = np.zeros(prediction.truth.values.shape)
    for run in runs:
        if (agent := learned.final(run)) is None:
            return None, source
        total += _levelled(agent.predict(prediction.truth.observation), prediction)
    return total / len(runs), source


def _levelled(values: Floats, prediction: PredictionProblem) -> Floats:
    """Differential values are shifted to the true ones' level, as they are when scored."""
    if prediction.gamma is None:
        values = values - (prediction.truth.distribution * (values - prediction.truth.values)).sum()
    return values


def _limit(learned: Learned, prediction: PredictionProblem) -> Floats | None:
    """The values at which the expected update is zero, averaged as the learned ones are."""
    runs, values = _averaged(learned), []
    with suppress(InputError):
        if solves_quickly(learned.problem, len(runs)):
            for run, fits in zip(runs, fits_of_runs(learned.config, runs), strict=False):
                if not (limit := fits.limit(learned.config)):
                    return None
                problem = learned.problem.of_run(run_keys(learned.config.seed, run))
                exact = problem.tabulate(limit.weights[None], prediction.truth.observation)[0]
                values.append(_levelled(exact, prediction)[0])
            return np.mean(values, 0) if values else None
    return None


def _by_state(
    axes: Axes, learned: Learned, prediction: PredictionProblem, estimate: Floats
) -> None:
    truth = prediction.truth
    states = truth.observation[0]
    few = len(states) <= MOST_MARKED
    edges = np.arange(len(states) + 1) - 0.5
    share, back = truth.distribution.sum(0), _behind(axes)
    back.stairs(share, edges, fill=True, fc=SHARE, ec=SHARE_EDGE, lw=0.5, label="visits")
    back.set_ylim(0, max(1.05 * share.max(), 2.5 * np.quantile(share, 0.9)))
    true_style, learned_style, limit_style = MARKERS if few else LINES
    if prediction.action_values:
        colours = distinct_colours(len(estimate))
        for action, (name, colour) in enumerate(zip(prediction.env.actions, colours, strict=True)):
            true, values = truth.values[action], estimate[action]
            x = states + 0.7 * ((action + 0.5) / len(colours) - 0.5)  # side by side
            axes.plot(x, true, color=colour, label=literal(f"true, {name}"), **true_style)
            style = learned_style if few else limit_style
            axes.plot(x, values, color=colour, label=literal(f"learned, {name}"), **style)
    else:
        axes.plot(states, truth.values[0], color="black", label="true", **true_style)
        axes.plot(states, estimate[0], color=COLOURS[0], label="learned", **learned_style)
        if (limit := _limit(learned, prediction)) is not None:
            values = np.where(share > 0, limit, np.nan)
            axes.plot(states, values, color=COLOURS[1], label="exact limit", **limit_style)
    kind = "differential value" if prediction.gamma is None else "value"
    axes.set(xlabel="state", ylabel="action value" if prediction.action_values else kind)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _against_rollouts(axes: Axes, prediction: PredictionProblem, estimate: Floats) -> None:
    true = prediction.truth.values[0]
    share = prediction.truth.distribution[0]
    back = _behind(axes)
    back.hist(true, 30, weights=share, color=SHARE, label="visits")
    back.margins(y=1.5)
    axes.plot([true.min(), true.max()], [true.min(), true.max()], "k", lw=1.0, label="true")
    axes.plot(true, estimate[0], ".", ms=2.5, color=COLOURS[0], label="learned")
    axes.set(xlabel="true value, from rollouts", ylabel="learned value")


def _behind(axes: Axes) -> Axes:
    """A second scale, for the distribution, that is drawn under the values."""
    twin: Axes = axes.twinx()
    twin.set_zorder(axes.get_zorder() - 1)
    axes.patch.set_visible(False)
    twin.set_ylabel("share of visits", color=GREY)
    twin.tick_params(colors=GREY)
    twin.spines["right"].set(visible=True, color=GREY)
    return twin


values = Gallery(
    "values",
    "Learned and true values",
    "learned and true values, over the share of visits. An exact limit, if shown, is where "
    "that learner's expected update is zero.",
    lambda learned: learned.record.predicts,
    _draw,
    most=6,
)
