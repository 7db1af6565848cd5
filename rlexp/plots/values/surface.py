"""Values over a plane of states: at the end, across snapshots, and beside the optimum."""

from collections.abc import Iterator

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.plots.options import Options, Plot
from rlexp.plots.style import Sheet, blank_figure, panel_grid
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import entitle, leave_blank, shared_legend
from rlexp.plots.values.slices import POINTS, Slice, has_surface, is_bounded
from rlexp.results.stored import Stored
from rlexp.solutions.optima import near_optimum, suits_a_grid

WIDTH, HEIGHT = 3.5, 2.7  # of a panel, in inches
MOST_STAGES = 6


def _draw_surfaces(shown: list[Learned], options: Options) -> Sheet:
    columns = 3 if any(learned.acts_on_values for learned in shown) else 2
    heights = [0.5 if learned.diverged(options.run) else HEIGHT for learned in shown]
    figure = blank_figure(WIDTH * columns + 0.5, sum(heights) + 0.5)
    cells = figure.add_gridspec(len(shown), columns, height_ratios=heights, wspace=0.1)
    for row, learned in enumerate(shown):
        plane, agent = Slice(learned, options.dims), learned.final(options.run)
        flat = figure.add_subplot(cells[row, 1])
        entitle(flat, learned.title, plane.held)
        if agent is None:
            leave_blank(flat, f"run {options.run} diverged")
            continue
        q = plane.values(agent)
        z = plane.height(q)
        figure.colorbar(plane.heat_map(flat, z), label=plane.quantity)
        plane.surface(figure.add_subplot(cells[row, 0], projection="3d"), z)
        if learned.acts_on_values:
            plane.policy_map(figure.add_subplot(cells[row, 2]), q)
    return figure


def _draw_snapshots(shown: list[Learned], options: Options) -> Sheet:
    """One configuration wraps over rows of three, as in the book; several have a row each."""
    alone = len(shown) == 1
    rows = [learned.stages(MOST_STAGES if alone else MOST_STAGES - 1) for learned in shown]
    width = max(map(len, rows))
    layout = (3.3, 2.8) if alone else (2.8, 2.6), 3 if alone else width
    figure, axes = panel_grid(width * len(shown), *layout, subplot_kw={"projection": "3d"})
    for row, (learned, stages) in enumerate(zip(shown, rows, strict=True)):
        plane, panels = Slice(learned, options.dims), axes[row * width : (row + 1) * width]
        for panel, stage in zip(panels, stages, strict=False):
            heading = (learned.title, plane.held) if panel is panels[0] and not alone else ()
            entitle(panel, *heading, stage.name, width=36)
            if stage.agent is None:
                leave_blank(panel, stage.gap)
            else:
                plane.surface(panel, plane.height(plane.values(stage.agent)))
        for spare in panels[len(stages) :]:
            spare.remove()
    if alone:
        figure.heading = f"{shown[0].title} {plane.held}".strip()
    return figure


def _draw_beside_optimum(shown: list[Learned], options: Options) -> Sheet:
    optima: dict[str, tuple[Slice, Floats]] = {}
    learnt: list[tuple[str, tuple[Slice, Floats | None]]] = []
    for learned in shown:
        plane, agent = Slice(learned, options.dims), learned.final(options.run)
        gamma = learned.config.agent["gamma"]
        best = near_optimum(learned.env, gamma).values_at(plane.observation)
        optima[f"near-optimal, gamma {gamma:g}"] = (
            plane,
            plane.sign * best.reshape(plane.mesh[0].shape),
        )
        z = None if agent is None else plane.height(plane.values(agent))
        learnt.append((learned.title, (plane, z)))
    panels = [*optima.items(), *learnt]
    heights = np.concatenate([z.ravel() for _, (_, z) in panels if z is not None])
    scale = {"vmin": heights.min(), "vmax": heights.max()}

    figure = blank_figure(3.2 * len(panels) + 0.6, 2 * HEIGHT)
    cells, images = figure.add_gridspec(2, len(panels)), []
    for column, (title, (plane, z)) in enumerate(panels):
        solid = figure.add_subplot(cells[0, column], projection="3d")
        entitle(solid, title)
        if z is None:
            leave_blank(solid, f"run {options.run} diverged")
            continue
        plane.surface(solid, z, **scale)
        solid.set(zlim=tuple(scale.values()))
        images.append(plane.heat_map(figure.add_subplot(cells[1, column]), z, **scale))
    figure.colorbar(images[0], ax=[image.axes for image in images], label=plane.quantity)
    return figure


def _draw_lines(shown: list[Learned], options: Options) -> Sheet:
    figure, axes = panel_grid(len(shown), (4.3, 3.0))
    for panel, learned in zip(axes, shown, strict=True):
        entitle(panel, learned.title)
        if (agent := learned.final(options.run)) is None:
            leave_blank(panel, f"run {options.run} diverged")
            continue
        low, high = learned.problem.features.box[0]
        x = np.linspace(low, high, POINTS)
        names = learned.env.actions if agent.action_values else ["state value"]
        for name, values in zip(names, agent.predict(x[None]), strict=True):
            panel.plot(x, values, label=literal(name))
        panel.set(xlabel=literal(learned.env.space.names[0]), ylabel="value")
    shared_legend(figure, axes)
    return figure


def _is_a_line(learned: Learned) -> bool:
    space = learned.env.space
    return not space.grid and space.dimensions == 1 and is_bounded(learned) and learned.has_values


def surface(stored: Stored, options: Options) -> Iterator[Plot]:
    caption = "the values that run {run} ended with."
    for fits, draw in ((has_surface, _draw_surfaces), (_is_a_line, _draw_lines)):
        yield from Gallery("surface", "Learned values", caption, fits, draw, most=4)(
            stored, options
        )


snapshots = Gallery(
    "snapshots",
    "Values during learning",
    "the values of run {run} as it learned. Each panel has its own scale.",
    lambda learned: learned.record.settings["snapshots"] and has_surface(learned),
    _draw_snapshots,
    most=3,
)
optimal = Gallery(
    "optimal",
    "Optimal and learned values",
    "value iteration on a grid, beside what run {run} learned, on one scale. A learner's values "
    "mean little in states that it seldom visits.",
    lambda learned: learned.acts_on_values and suits_a_grid(learned.env),
    _draw_beside_optimum,
    most=3,
)
