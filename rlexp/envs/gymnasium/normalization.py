"""The running statistics of `NormalizeObservation`, which are part of what a run learns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper
from gymnasium.wrappers import NormalizeObservation

from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.envs.gymnasium.making import Env, layers

MEAN, VARIANCE = "observation_mean", "observation_variance"


class Normalization:
    def __init__(self, env: Env, depth: int) -> None:
        self.depth = depth  # how many wrappers lie outside the normalizer
        *outside, normalizer = list(layers(env))[: depth + 1]
        self.epsilon, self.size = normalizer.epsilon, normalizer.obs_rms.mean.size
        self.is_last = not any(
            isinstance(w, ObservationWrapper) or w.observation_space != normalizer.observation_space
            for w in outside
        )

    def arrays(self, envs: Sequence[Any]) -> dict[str, Floats]:
        """One row for each lane. Padding has no environment."""
        means, variances = np.ones((2, len(envs), self.size))
        for lane, env in enumerate(envs):
            if env:
                running = self._normalizer(env).obs_rms
                means[lane], variances[lane] = running.mean.ravel(), running.var.ravel()
        return {MEAN: means, VARIANCE: variances}

    def hold(self, env: Env, arrays: Mapping[str, Array], lane: int) -> None:
        normalizer = self._normalizer(env)
        running, normalizer.update_running_mean = normalizer.obs_rms, False
        running.mean = arrays[MEAN][lane].reshape(running.mean.shape)
        running.var = arrays[VARIANCE][lane].reshape(running.var.shape)

    def apply(self, observation: Floats, arrays: Mapping[str, Array]) -> Floats:
        """What a run with these arrays makes of raw observations [N, L]."""
        if not self.is_last or MEAN not in arrays:
            reason = "another wrapper follows it" if MEAN in arrays else "they were not stored"
            raise InputError(
                f"the statistics of NormalizeObservation cannot be applied, since {reason}; run "
                "again with it as the last wrapper that changes observations"
            )
        deviation = np.sqrt(arrays[VARIANCE] + self.epsilon)
        scaled: Floats = (observation - arrays[MEAN][:, None]) / deviation[:, None]
        return scaled

    def _normalizer(self, env: Env) -> Any:
        return list(layers(env))[self.depth]


def normalization_of(env: Env) -> Normalization | None:
    depths = [i for i, layer in enumerate(layers(env)) if isinstance(layer, NormalizeObservation)]
    if len(depths) > 1:
        raise InputError("its observations are normalized twice; once is enough", "wrappers")
    return Normalization(env, depths[0]) if depths else None
