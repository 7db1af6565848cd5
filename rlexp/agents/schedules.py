"""Settings that may decay as a run goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rlexp.core.arrays import Floats
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.lanes import PerLane

WHOLE = np.array(1.0)
Shape = Literal["linear", "exponential", "inverse"]
SHAPES: dict[Shape, Callable[[Floats, Floats, Floats], Floats]] = {
    "linear": lambda start, end, share: start * (WHOLE - share) + end * share,
    "exponential": lambda start, end, share: start * np.exp(share * np.log(end / start)),
    "inverse": lambda start, end, share: 1 / ((1 - share) / start + share / end),
}


@dataclass
class Schedule(PerLane):
    """From `start` to `end` over a span of each lane's own episodes or steps, and then level."""

    start: Floats
    end: Floats | None
    shape: Shape
    span: Count
    clock: Clock

    def now(self) -> Floats:
        if self.end is None:
            return self.start
        share = np.minimum(getattr(self.clock, self.span.unit) / self.span.number, WHOLE)
        return SHAPES[self.shape](self.start, self.end, share)
