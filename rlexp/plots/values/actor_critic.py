"""A learned policy beside its critic: each action's probability, or the mean action and spread."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rlexp.agents.base import Agent
from rlexp.core.arrays import Array, Floats
from rlexp.plots.options import Options
from rlexp.plots.style import COLOURS, Sheet, blank_figure, panel_grid
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import distinct_colours, entitle, leave_blank, shared_legend
from rlexp.plots.values.slices import POINTS, Slice, is_bounded

MOST_MAPS = 6
MOST_MARKED = 50  # states that each get a marker


class Quantity(NamedTuple):
    name: str
    numbers: Floats  # [S]
    style: dict[str, Any]  # of its heat map


def _quantities(agent: Agent, observation: Array) -> Iterator[Quantity]:
    env = agent.problem.env
    if (probabilities := agent.probabilities(observation)) is not None:
        for action, pi in zip(env.actions, probabilities, strict=True):
            yield Quantity(f"probability of {action}", pi, {"cmap": "Blues", "vmin": 0, "vmax": 1})
        return
    means = agent.greedy(observation)
    spread = agent.spread(observation)
    for i, name in enumerate(env.action_space.names):
        ends = zip(("vmin", "vmax"), env.action_space.bounds[i], strict=True)
        scale = {key: end for key, end in ends if np.isfinite(end)}
        yield Quantity(f"mean of {name}", means[i], {"cmap": "RdBu_r", **scale})
        if spread is not None:
            yield Quantity(f"spread of {name}", spread[i], {"cmap": "Purples"})


def _draw_maps(shown: list[Learned], options: Options) -> Sheet:
    critics = any(learned.has_values for learned in shown)
    columns = critics + min(max(learned.problem.outputs for learned in shown), MOST_MAPS)
    figure = blank_figure(3.3 * columns + 0.3, 2.8 * len(shown) + 0.5)
    cells = figure.add_gridspec(len(shown), columns, wspace=0.1)
    for row, learned in enumerate(shown):
        plane, agent = Slice(learned, options.dims), learned.final(options.run)
        solid = agent is not None and learned.has_values
        first = figure.add_subplot(cells[row, 0], projection="3d" if solid else None)
        entitle(first, learned.title, plane.held, width=36)
        if agent is None:
            leave_blank(first, f"run {options.run} diverged")
            continue
        if solid:
            plane.surface(first, plane.height(plane.values(agent)))
        elif critics:
            leave_blank(first, "no critic")
        maps = zip(range(critics, columns), _quantities(agent, plane.observation), strict=False)
        for column, (name, numbers, style) in maps:
            axes = figure.add_subplot(cells[row, column]) if column else first
            image = plane.heat_map(axes, numbers.reshape(plane.mesh[0].shape), **style)
            figure.colorbar(image, label=literal(name))
    return figure


def _draw_lines(shown: list[Learned], options: Options) -> Sheet:
    critics = any(learned.has_values for learned in shown)
    figure, axes = panel_grid((1 + critics) * len(shown), (4.0, 2.6), 2 if critics else 3)
    rows = zip(axes[::2], axes[1::2], strict=True) if critics else zip(axes, axes, strict=True)
    for (left, right), learned in zip(rows, shown, strict=True):
        entitle(left, learned.title)
        if (agent := learned.final(options.run)) is None:
            leave_blank(left, f"run {options.run} diverged")
            right.set_axis_off()
        else:
            _lines(left, right, learned, agent)
    shared_legend(figure, axes)
    return figure


def _lines(left: Axes, right: Axes, learned: Learned, agent: Agent) -> None:
    space, discrete = learned.env.space, bool(learned.env.actions)
    low, high = learned.problem.features.box[0]
    x = np.arange(space.states) if space.grid else np.linspace(low, high, POINTS)
    marker = "o" if len(x) <= MOST_MARKED else ""
    if learned.has_values:
        left.plot(x, agent.predict(x[None]).max(0), color=COLOURS[0], marker=marker)
        left.set_ylabel("value")
    elif left is not right:
        leave_blank(left, "no critic")
    quantities = list(_quantities(agent, x[None]))
    for (name, y, _), colour in zip(quantities, distinct_colours(len(quantities)), strict=True):
        right.plot(x, y, color=colour, marker=marker, label=literal(name))
    right.set_ylabel("probability" if discrete else "action")
    if discrete:
        right.set_ylim(-0.03, 1.03)
    for axes in (left, right):
        axes.set_xlabel(literal(space.names[0]))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=bool(space.grid)))


def _has_an_actor(learned: Learned) -> bool:
    if learned.untrained.predicts or learned.acts_on_values or not is_bounded(learned):
        return False
    somewhere = learned.env.space.placeholder(1)
    return not learned.env.actions or learned.untrained.probabilities(somewhere) is not None


CAPTION = "the critic and the policy that run {run} ended with."
on_a_plane = Gallery(
    "policy",
    "Critic and policy",
    f"{CAPTION} Both mean little in states that it seldom visits.",
    lambda learned: learned.env.space.dimensions > 1 and _has_an_actor(learned),
    _draw_maps,
    most=3,
)
on_a_line = Gallery(
    "policy",
    "Critic and policy",
    CAPTION,
    lambda learned: learned.env.space.dimensions == 1 and _has_an_actor(learned),
    _draw_lines,
    most=3,
)
