"""Features: Haar wavelets in each dimension."""

import numpy as np

import rlexp


@rlexp.register("haar")
class Haar(rlexp.Bounded):
    """A constant, and for each dimension, steps up and down at ever finer scales."""

    levels: int = rlexp.param(3, "Scales, each half as wide as the last", ge=1, le=12)

    def setup(self):
        wavelets = [(2**level, shift) for level in range(self.levels) for shift in range(2**level)]
        self.scale, self.shift = np.transpose(wavelets)
        self.size = 1 + self.space.dimensions * len(wavelets)

    def encode(self, points):
        u = np.minimum(self.unit(points), 1 - 1e-12).T  # [lanes, dimensions]
        t = u[:, :, None] * self.scale - self.shift
        x = np.where(t < 0.5, 1.0, -1.0) * ((t >= 0) & (t < 1))
        return np.column_stack([np.ones(len(u)), x.reshape(len(u), -1)])
