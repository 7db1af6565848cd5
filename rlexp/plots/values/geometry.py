"""Three states and two features: the plane of values that can be represented (Sheet 11.3)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rlexp.agents.base import WEIGHTS
from rlexp.core.arrays import Floats
from rlexp.exact.basis import dense
from rlexp.exact.expected_td import value_drop
from rlexp.exact.linear import LinearFit, weighted_fit
from rlexp.plots.options import Options
from rlexp.plots.style import COLOURS, GREY, Sheet, blank_figure
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import entitle, shared_legend
from rlexp.plots.values.weights import history
from rlexp.solutions.fits import fits_of, lookahead

TRUE, PROJECTION = "true values", "projection (least MSVE)"
TD, BELLMAN, LEARNER = "TD's fixed point", "least Bellman error", "learner"
MARKS: dict[str, dict[str, Any]] = {
    TRUE: {"marker": "*", "ms": 11, "color": "black"},
    PROJECTION: {"marker": "o", "ms": 10, "color": COLOURS[2], "mfc": "none"},
    TD: {"marker": "s", "ms": 8, "color": COLOURS[1], "mfc": "none"},
    BELLMAN: {"marker": "^", "ms": 8, "color": COLOURS[3], "mfc": "none"},
    LEARNER: {"marker": "o", "ms": 4, "color": COLOURS[0]},
}


def _exact(learned: Learned) -> LinearFit | None:
    """None unless the features span a plane among three visited states."""
    if (
        not learned.record.predicts
        or learned.env.space.states != 3
        or WEIGHTS not in learned.first_arrays
    ):
        return None
    fits = fits_of(learned.config, learned.run) if learned.problem.weight_count == 2 else None
    if not fits or not (exact := fits.exact) or fits.prediction.gamma is None:
        return None
    spans = np.linalg.matrix_rank(dense(exact.X)) == 2
    return exact if spans and exact.evaluation.distribution.all() else None


def _scene(learned: Learned) -> tuple[dict[str, Floats], Floats]:
    """The landmarks and the learner's path, in coordinates where distance is RMSVE.

    The first two lie in the plane, and the third is the height above it.
    """
    exact = _exact(learned)
    assert exact is not None
    evaluation, X = exact.evaluation, dense(exact.X)
    share = evaluation.distribution
    frame = np.linalg.qr(np.sqrt(share)[:, None] * X, mode="complete")[0].T * np.sqrt(share)
    toward = np.vecdot(frame, [*X.T, evaluation.values])
    frame *= np.copysign(1, toward)[:, None]

    drop, path = value_drop(evaluation, X), history(learned).weights
    final = learned.arrays(learned.run)[WEIGHTS] if learned.final(learned.run) else None
    landmarks = {
        PROJECTION: exact.best_weights(),
        TD: exact.td_weights(*lookahead(learned.config.agent)),
        BELLMAN: weighted_fit(drop, evaluation.rewards, share, exact.first_weights),
        LEARNER: final,
    }
    points = {name: frame @ X @ w for name, w in landmarks.items() if w is not None}
    # A diverging path would shrink the landmarks to one dot.
    steps = np.zeros((3, 0)) if final is None else frame @ X @ path.T
    return {TRUE: frame @ evaluation.values} | points, steps


def _draw(shown: list[Learned], options: Options) -> Sheet:
    figure = blank_figure(8.4, 3.6 * len(shown) + 0.6)
    cells = figure.add_gridspec(len(shown), 2, wspace=0.12)
    for row, learned in enumerate(shown):
        points, path = _scene(learned)
        solid: Any = figure.add_subplot(cells[row, 0], projection="3d", computed_zorder=False)
        flat = figure.add_subplot(cells[row, 1])
        _plane(solid, np.column_stack([*points.values(), path]))
        solid.plot(*np.transpose([points[TRUE], points[PROJECTION]]), ":", color=GREY)
        _mark(solid, points, path)
        _mark(flat, {name: at[:2] for name, at in points.items() if name != TRUE}, path[:2])
        entitle(solid, learned.title, "" if LEARNER in points else f"run {options.run} diverged")
        flat.set(title="the plane, from above", xlabel="along feature 1", ylabel="across feature 1")
        flat.set_aspect("equal", "datalim")
        flat.margins(0.12)
        flat.grid()
    shared_legend(figure, figure.axes)
    return figure


def _plane(axes: Any, points: Floats) -> None:
    side = 0.65 * (np.ptp(points, axis=1).max() or 1.0)
    x, y, _ = (points.min(1) + points.max(1)) / 2
    corners = np.meshgrid([x - side, x + side], [y - side, y + side])
    axes.plot_surface(*corners, np.zeros((2, 2)), color=COLOURS[5], alpha=0.25, shade=False)
    axes.set(zlim=(0, max(points[2].max() * 1.1, side)), zlabel="off the plane")
    axes.set(xlabel="along feature 1", ylabel="across feature 1")
    axes.set_box_aspect((2 * side, 2 * side, axes.get_zlim()[1]), zoom=0.9)
    axes.view_init(22, -60)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_locator(MaxNLocator(4))


def _mark(axes: Axes, points: dict[str, Floats], path: Floats) -> None:
    axes.plot(*path, color=MARKS[LEARNER]["color"], lw=0.8, alpha=0.6)
    for name, at in points.items():
        axes.plot(*at[:, None], ls="", label=name, **MARKS[name])


geometry = Gallery(
    "geometry",
    "The geometry of approximation",
    "the plane of values that the features can represent, scaled so that distance is RMSVE. The "
    "line leads from the first weights, through any snapshots, to where run {run} ended.",
    _exact,
    _draw,
    most=3,
)
