"""Values over a plane of states: at the end, across snapshots, and beside the optimum."""

import numpy as np
from matplotlib.figure import Figure

from rlexp.analysis.optima import near_optimum, suits_a_grid
from rlexp.core.arrays import Floats
from rlexp.plots.options import Options
from rlexp.plots.style import blank_figure
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import entitle, leave_blank, panel_grid
from rlexp.plots.values.slices import Slice, has_surface

WIDTH, HEIGHT = 3.5, 2.7  # of a panel, in inches
MOST_STAGES = 6


def _draw_surfaces(shown: list[Learned], options: Options) -> Figure:
    columns = 2 if all(learned.record.predicts for learned in shown) else 3
    figure = blank_figure(WIDTH * columns, HEIGHT * len(shown) + 0.3)
    cells = figure.add_gridspec(len(shown), columns)
    for row, learned in enumerate(shown):
        plane, weights = Slice(learned, options.dims), learned.final_weights(options.run)
        flat = figure.add_subplot(cells[row, 1])
        entitle(flat, learned.title, plane.held)
        if weights is None:
            leave_blank(flat, f"run {options.run} diverged")
            continue
        q = plane.action_values(weights)
        z = plane.height(q)
        figure.colorbar(plane.heat_map(flat, z), label=plane.quantity)
        plane.surface(figure.add_subplot(cells[row, 0], projection="3d"), z)
        if not learned.record.predicts:
            plane.policy_map(figure.add_subplot(cells[row, 2]), q)
    return figure


def _draw_snapshots(shown: list[Learned], options: Options) -> Figure:
    """One configuration wraps over rows of three, as in the book; several have a row each."""
    alone = len(shown) == 1
    rows = [learned.stages(MOST_STAGES if alone else MOST_STAGES - 1) for learned in shown]
    width = max(map(len, rows))
    layout = (3.3, 2.8) if alone else (2.8, 2.6), 3 if alone else width
    figure, axes = panel_grid(width * len(shown), *layout, subplot_kw={"projection": "3d"})
    for row, (learned, stages) in enumerate(zip(shown, rows, strict=True)):
        plane, panels = Slice(learned, options.dims), axes[row * width : (row + 1) * width]
        for panel, stage in zip(panels, stages, strict=False):
            heading = (learned.title, plane.held) if panel is panels[0] else ()
            entitle(panel, *heading, stage.name, width=36)
            if stage.weights is None:
                leave_blank(panel, stage.gap)
            else:
                plane.surface(panel, plane.height(plane.action_values(stage.weights)))
        for spare in panels[len(stages) :]:
            spare.remove()
    return figure


def _draw_beside_optimum(shown: list[Learned], options: Options) -> Figure:
    optima: dict[str, tuple[Slice, Floats]] = {}
    learnt: list[tuple[str, tuple[Slice, Floats | None]]] = []
    for learned in shown:
        plane, weights = Slice(learned, options.dims), learned.final_weights(options.run)
        gamma = learned.config.agent["gamma"]
        best = near_optimum(learned.env, gamma).values_at(plane.observation)
        optima[f"near-optimal, gamma {gamma:g}"] = (
            plane,
            plane.sign * best.reshape(plane.mesh[0].shape),
        )
        z = None if weights is None else plane.height(plane.action_values(weights))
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


surface = Gallery(
    "surface", "the values that run {run} ended with.", has_surface, _draw_surfaces, most=4
)
snapshots = Gallery(
    "snapshots",
    "the values of run {run} as it learned. Each panel has its own scale.",
    lambda learned: learned.record.settings["snapshots"] and has_surface(learned),
    _draw_snapshots,
    most=3,
)
optimal = Gallery(
    "optimal",
    "value iteration on a grid, beside what run {run} learned, on one scale. A learner's values "
    "mean little in states that it seldom visits.",
    lambda learned: not learned.record.predicts and suits_a_grid(learned.env),
    _draw_beside_optimum,
    most=3,
)
