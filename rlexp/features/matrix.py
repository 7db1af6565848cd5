"""Features given as a table."""

from typing import Any

import numpy as np

from rlexp.approximators.dense import SharedLinear
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import param, register
from rlexp.features.base import Features


class Table(Features):
    """Rows [S, F] or, with one for each state and action, [S, A, F]."""

    def define(self, rows: Any, key: str | None = None) -> None:
        try:
            self.table: Floats = np.array(rows, float)
        except ValueError:
            raise InputError("all the rows must have the same length", key) from None
        if len(self.table) != self.space.states or not self.table.size:
            has = f"{self.space.states} states" if self.space.grid else "continuous states"
            made_for = f"{self.table.shape[-1]} features for each of {len(self.table)} states"
            raise InputError(f"these are {made_for}, but the task has {has}", key)
        self.size = self.table.shape[-1]
        if self.table.ndim == 3:
            self.by_action, self.approximator = True, SharedLinear

    def weight_count(self, outputs: int) -> int:
        return self.size if self.by_action else self.size * outputs

    def encode(self, points: Floats) -> Floats:
        return self.table.take(self.space.state_at(points), 0)


@register("matrix")
class Matrix(Table):
    """Your own feature vectors for a discrete task."""

    rows: list[list[float]] | None = param(None, "One vector for each state")
    action_rows: list[list[list[float]]] | None = param(
        None, "For each state, one vector for each action; the actions then share their weights"
    )

    def setup(self) -> None:
        if bool(self.rows) == bool(self.action_rows):
            raise InputError("matrix needs either `rows` or `action_rows`")
        self.define(self.rows or self.action_rows, "rows" if self.rows else "action_rows")


@register("baird")
class BairdFeatures(Table):
    """Baird's eight features: 2 w[i] + w[8] in the upper states, w[7] + 2 w[8] in the lower.

    Learning starts from the book's weights, (1, 1, 1, 1, 1, 1, 10, 1).
    """

    first_weights = (1, 1, 1, 1, 1, 1, 10, 1)

    def setup(self) -> None:
        self.define(np.column_stack([np.diag([2] * 6 + [1]), [1] * 6 + [2]]))


@register("boyan")
class BoyanFeatures(Table):
    """Boyan's four features, which peak at every fourth state and interpolate between."""

    def setup(self) -> None:
        self.define(np.maximum(1 - abs(np.arange(12)[:, None] / 4 - np.arange(4)), 0))
