"""Whether an environment's observations stay within the bounds of its features."""

from functools import lru_cache

import numpy as np

from rlexp.core.errors import InputError
from rlexp.envs.base import Environment
from rlexp.features.base import Features

MOST_NAMED = 3  # dimensions


@lru_cache(maxsize=8)
def bounds_notes(env: Environment, features: Features) -> tuple[str, ...]:
    """Raises `InputError` if an outside environment leaves bounds that it declared itself."""
    given = getattr(features, "bounds", None) is not None
    if not features.clips or env.space.grid or (env.space.walled and not given):
        return ()
    seen = env.sample_observations()
    outside = features.outside(seen)
    if not outside.any() or (env.space.declared and given):
        return ()
    ranges = "; ".join(
        f"{env.space.names[i]} went from {seen[i].min():.4g} to {seen[i].max():.4g}, and its "
        f"bounds are [{features.box[i, 0]:.4g}, {features.box[i, 1]:.4g}]"
        for i in np.flatnonzero(outside.any(1))[:MOST_NAMED]
    )
    if env.space.declared:
        raise InputError(
            f"the environment leaves the bounds that it declares, and {features.name} would clip "
            f"what lies outside: {ranges}. Correct its observation space, or use features with "
            "`bounds`: one [low, high] for each dimension"
        )
    return (
        f"Under random actions, {outside.any(0).mean():.1%} of the observations lie outside the "
        f"features' bounds, and are clipped: {ranges}.",
    )
