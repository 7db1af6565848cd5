"""The check for plugin authors: a run must be the same however it is batched."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from rlexp.core.budget import Count
from rlexp.core.errors import InputError, describe
from rlexp.engine.batch import Batch
from rlexp.engine.runs import Lane, Run
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.spec.entries import Spec

STEPS, CAP, OTHERS = 300, 70, 6
ADVICE = (
    "Keep all state in arrays with one row for each lane, never sum over lanes, and take random "
    "numbers from `self.random`."
)


def check_spec(spec: Spec) -> None:
    """Raises `InputError` at the first fault."""
    configs = {build.structure(entry.config): entry.config for entry in spec.entries}
    for config in configs.values():
        cap = min(config.max_episode_steps or CAP, CAP)
        small = replace(config, budget=Count(STEPS, "steps"), max_episode_steps=cap)
        small = replace(small, record_every=config.record_every and STEPS // 10, snapshots=())
        small = replace(small, plays_out=not config.record_every or None)
        try:
            with config.plugins.active():
                (alone,) = Batch([Lane(small, 0)]).run()
                fault = next(
                    (how for how, run in _other_ways(small) if not _same(alone, run)), None
                )
        except (Exception, SystemExit) as error:
            raise InputError(f"{config.name} fails: {describe(error)}") from error
        if fault:
            raise InputError(f"{config.name}: a run changes {fault}. {ADVICE}")


def _other_ways(config: Config) -> Iterator[tuple[str, Run]]:
    yield "from one try to the next", Batch([Lane(config, 0)]).run()[0]
    lanes = [Lane(config, run) for run in reversed(range(OTHERS + 1))]
    yield "among other runs, so lanes leak into each other", Batch(lanes).run()[-1]

    batch = Batch(lanes)
    with np.errstate(all="ignore"):
        batch.loop.advance(CAP + 10)
    if batch.loop.clock.done[-1]:
        return
    batch.loop.recorder.mark_done(np.arange(0, OTHERS, 2))
    batch.retire()
    saved = deepcopy(batch.save())
    yield "when other lanes retire", batch.run()[-1]
    if saved:
        yield "when it is saved and resumed", Batch(*saved).run()[-1]


def _same(first: Run, second: Run) -> bool:
    ours, theirs = first.columns | first.arrays, second.columns | second.arrays
    return all(ours[name].tobytes() == theirs[name].tobytes() for name in ours)
