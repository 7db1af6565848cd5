"""The policies that control agents learned on finite tasks, beside the optimal ones."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize

from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.continuing import PAYMENTS, AccessControl
from rlexp.plots.options import Options, Plot
from rlexp.plots.style import COLOURS, Sheet, new_figure, panel_grid
from rlexp.plots.values.actor_critic import on_a_line, on_a_plane
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import (
    TIED,
    best_actions,
    entitle,
    leave_blank,
    preferred,
    shared_legend,
)
from rlexp.plots.values.preferences import preferences
from rlexp.plots.values.slices import MAP, Slice
from rlexp.results.stored import Stored
from rlexp.solutions.optima import optimal_action_values

ARROW = 0.42  # of a cell
IN_CELLS: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "xy"}


class Panel(NamedTuple):
    title: str
    learned: Learned
    q: Floats | None  # [A, S]; None if the run diverged


def _panels(shown: list[Learned]) -> list[Panel]:
    """The optimum of each distinct task and criterion, and then what each run learned."""
    optima: dict[object, Panel] = {}
    learnt = []
    for learned in shown:
        mdp, gamma = learned.env.mdp, learned.config.agent.get("gamma")
        assert mdp is not None
        title = "optimal, " + ("average reward" if gamma is None else f"gamma {gamma:g}")
        if len({one.env for one in shown}) > 1:
            title += f", for {learned.title}"
        with suppress(InputError):  # they are not defined
            optima.setdefault(
                (mdp, gamma), Panel(title, learned, optimal_action_values(mdp, gamma))
            )
        agent, states = learned.final(learned.run), np.arange(mdp.states)[None]
        q = None if agent is None else agent.predict(states)
        learnt.append(Panel(learned.title, learned, q))
    return [*optima.values(), *learnt]


def _draw_maps(shown: list[Learned], options: Options) -> Sheet:
    panels = _panels(shown)
    rows, columns = shown[0].env.space.grid
    wide = columns > 1.5 * rows
    size = (5.6, 4.4 * rows / columns + 0.9) if wide else (3.7, 3.2)
    figure, axes = panel_grid(len(panels), size, 1 if wide else 3)
    values = [q.max(0)[learned.occupied] for _, learned, q in panels if q is not None]
    scale = Normalize()
    scale.autoscale(np.concatenate(values or [[0, 1]]))
    for one, (title, learned, q) in zip(axes, panels, strict=True):
        entitle(one, title)
        if q is None:
            leave_blank(one, f"run {options.run} diverged")
        else:
            _map(one, learned, q, scale)
    return figure


def _map(axes: Axes, learned: Learned, q: Floats, scale: Normalize) -> None:
    occupied, shape = learned.occupied, learned.env.space.grid
    values = np.where(occupied, q.max(0), np.nan)
    axes.set_facecolor(TIED)
    image = Slice(learned, (0, 1)).heat_map(axes, values.reshape(shape), aspect="equal", norm=scale)
    axes.figure.colorbar(image, label="value", shrink=0.85)

    action, state = (best_actions(q) * occupied).nonzero()
    row, column = np.unravel_index(state, shape)
    down, right = ARROW * _headings(learned)[:, action]
    colours = np.where(scale(values[state]) > 0.55, "black", "white")
    axes.quiver(column, row, right, down, color=colours.tolist(), **IN_CELLS, width=0.045)


def _headings(learned: Learned) -> Floats:
    """The way [2, A] that each action mostly leads, from the task's moves to a neighbour."""
    mdp, shape = learned.env.mdp, learned.env.space.grid
    assert mdp is not None
    landing = np.where(mdp.next_state < mdp.states, mdp.next_state, mdp.state)
    moves = np.subtract(np.unravel_index(landing, shape), np.unravel_index(mdp.state, shape))
    probability = mdp.probability * (abs(moves).max(0) == 1)
    drift = np.array([np.bincount(mdp.action, probability * way, mdp.actions) for way in moves])
    headings: Floats = np.sign(drift) * (abs(drift) > 0.7 * abs(drift).max(0))
    return headings


def _draw_queue(shown: list[Learned], options: Options) -> Sheet:
    panels = _panels(shown)
    figure, axes = new_figure(2, len(panels), panel=(3.5, 2.6), height_ratios=[2, 3])
    for top, bottom, (title, learned, q) in zip(axes, axes[len(panels) :], panels, strict=False):
        entitle(top, title)
        if q is None:
            leave_blank(top, f"run {options.run} diverged")
            bottom.set_axis_off()
            continue
        reject, accept = q.reshape(2, *learned.env.space.grid)
        servers = np.arange(len(accept))
        choice = preferred(np.array([reject, accept]))[1:].T  # no free server, no choice
        colours = ListedColormap([COLOURS[4], COLOURS[5], TIED])
        edges = servers + 0.5, np.arange(len(PAYMENTS) + 1) - 0.5
        top.pcolormesh(*edges, choice, cmap=colours, vmin=0, vmax=2, edgecolors="white")
        top.set_yticks(range(len(PAYMENTS)), map(str, PAYMENTS))
        top.set(xticks=servers[1:], xlabel="free servers", ylabel="payment")
        for payment, best in zip(PAYMENTS, np.maximum(reject, accept).T, strict=True):
            bottom.plot(servers, best, ".-", label=f"pays {payment}")
        kind = "value" if "gamma" in learned.config.agent else "differential value"
        bottom.set(xticks=servers, xlabel="free servers", ylabel=kind)
        bottom.grid(axis="y")
    shared_legend(figure, axes)
    return figure


def _is_map(learned: Learned) -> bool:
    return learned.env.space.names == MAP and bool(learned.env.mdp) and learned.acts_on_values


maps = Gallery(
    "policy",
    "Greedy policy",
    "the values and greedy actions that run {run} ended with. No step starts from a grey cell.",
    _is_map,
    _draw_maps,
    most=3,
)
queue = Gallery(
    "policy",
    "Greedy policy",
    "the customers that run {run} accepts (blue), rejects (orange) or has no preference for "
    "(grey), and its best action's value. Differential values are defined only up to a constant, "
    "and many free servers are seldom seen.",
    lambda learned: isinstance(learned.env, AccessControl) and learned.acts_on_values,
    _draw_queue,
    most=3,
)


def policy(stored: Stored, options: Options) -> Iterator[Plot]:
    for gallery in (maps, queue, preferences, on_a_plane, on_a_line):
        yield from gallery(stored, options)
