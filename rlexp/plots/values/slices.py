"""A plane through the state space, and the ways to draw numbers over it."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from rlexp.agents.base import Agent
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.plots.style import ORDERED, thinned
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Learned
from rlexp.plots.values.panels import TIED, distinct_colours, preferred

POINTS = 120  # across a continuous dimension
FACETS = 40  # across a surface in 3-D
MAP = ("row", "column")  # the dimensions of a grid world
MOST_NAMED = 12  # actions in a legend


def is_bounded(learned: Learned) -> bool:
    return bool(np.isfinite(learned.problem.features.box).all())


def has_surface(learned: Learned) -> bool:
    return learned.env.space.dimensions > 1 and is_bounded(learned) and learned.has_values


class Slice:
    """Two dimensions of the state, with any others held at the middle of their range."""

    def __init__(self, learned: Learned, dims: tuple[int, int]) -> None:
        self.learned, self.space = learned, learned.env.space
        if max(dims) >= self.space.dimensions:
            raise InputError(f"dims: this task's dimensions are 0 to {self.space.dimensions - 1}")
        self.is_map = self.space.names == MAP
        self.dims = (1, 0) if self.is_map else dims
        self.box = self.space.bounds if self.space.grid else learned.problem.features.box
        middle = self.box.mean(1)
        self.middle = np.floor(middle) if self.space.grid else middle
        costs = learned.env.metric == "steps"
        self.sign, self.quantity = (-1, "cost-to-go") if costs else (1, "value")

    @cached_property
    def mesh(self) -> list[Floats]:
        """The centres of the cells: x and y, each [rows, columns]."""
        counts = [self.space.grid[dim] if self.space.grid else POINTS for dim in self.dims]
        low, high = self.box[list(self.dims)].T
        edges = map(np.linspace, low, high, np.add(counts, 1))
        return list(np.meshgrid(*((edge[1:] + edge[:-1]) / 2 for edge in edges)))

    @cached_property
    def observation(self) -> Array:
        points = self.middle[:, None].repeat(self.mesh[0].size, 1)
        points[list(self.dims)] = np.reshape(self.mesh, (2, -1))
        return self.space.state_at(points.round())[None] if self.space.grid else points

    @property
    def held(self) -> str:
        others = [dim for dim in range(self.space.dimensions) if dim not in self.dims]
        fixed = ", ".join(f"{self.space.names[dim]} = {self.middle[dim]:.3g}" for dim in others)
        return fixed and f"at {fixed}"

    def values(self, agent: Agent) -> Floats:
        """[A, rows, columns], or [1, rows, columns] for state values."""
        return agent.predict(self.observation).reshape(-1, *self.mesh[0].shape)

    def height(self, q: Floats) -> Floats:
        """The state's value: the greedy action's or, in prediction, the target policy's mean."""
        task = self.learned.problem.prediction
        policy = task.policy(self.observation) if task and task.action_values else None
        values: Floats = q.max(0) if policy is None else (policy.reshape(q.shape) * q).sum(0)
        if self.is_map and self.learned.env.mdp:  # a cliff or a hole keeps its first value
            occupied = self.learned.occupied[self.observation].reshape(values.shape)
            values = np.where(occupied, values, np.nan)
        return self.sign * values + 0.0

    def heat_map(self, axes: Axes, z: Array, **style: Any) -> AxesImage:
        (left, right), (bottom, top) = self.box[list(self.dims)]
        extent = left, right, bottom, top
        style = {"aspect": "auto", "interpolation": "nearest"} | style
        image = axes.imshow(z, origin="lower", extent=extent, **style)
        if self.is_map:
            axes.invert_yaxis()
        self._label(axes)
        return image

    def surface(self, axes: Any, z: Floats, **style: Any) -> None:
        # Thinned here: matplotlib's own thinning leaves ragged facets, on which it can overflow.
        kept = np.ix_(*(thinned(range(points), FACETS + 1) for points in z.shape))
        corners = (coordinate[kept] for coordinate in (*self.mesh, z))
        axes.plot_surface(*corners, cmap=ORDERED, lw=0, antialiased=False, **style)
        axes.view_init(35, -55)
        axes.set_box_aspect((1, 1, 0.65), zoom=0.88)
        axes.zaxis.set_major_locator(MaxNLocator(4))
        axes.set_zlabel(self.quantity, labelpad=-2)
        axes.tick_params(pad=-1, labelsize=7)
        self._label(axes, ticks=3, pad=1)

    def policy_map(self, axes: Axes, q: Floats) -> None:
        names, choice = [*self.learned.env.actions, "tied"], preferred(q)
        colours = [*distinct_colours(len(q)), TIED]
        self.heat_map(axes, choice, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(q) + 0.5)
        used = np.unique(choice)[:MOST_NAMED]
        entries = [Patch(color=colours[action], label=literal(names[action])) for action in used]
        axes.legend(
            handles=entries, title="greedy action", loc="center left", bbox_to_anchor=(1, 0.5)
        )

    def _label(self, axes: Axes, ticks: int = 5, pad: float | None = None) -> None:
        for axis, dim in zip((axes.xaxis, axes.yaxis), self.dims, strict=True):
            axis.set_label_text(literal(self.space.names[dim]))
            axis.set_major_locator(
                MaxNLocator(ticks, integer=bool(self.space.grid), steps=[1, 2, 5])
            )
            axis.labelpad = axis.labelpad if pad is None else pad
