"""The check for plugin authors: a run must be the same however it is batched."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import numpy as np

from rlexp.core.budget import Count
from rlexp.core.errors import InputError, describe
from rlexp.engine.batch import Batch
from rlexp.engine.runs import Lane, Run
from rlexp.engine.start import start_batch
from rlexp.envs.simulator import MustRunAlone
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.spec.entries import Spec

STEPS, TIME_LIMIT, OTHERS = 300, 70, 6
ADVICE = (
    "Keep all state in arrays with one row for each lane, never sum over lanes, and take random "
    "numbers from `self.random`."
)
SEED_ADVICE = "Draw from a generator with a fixed seed, such as `np.random.default_rng(0)`."


def check_spec(spec: Spec) -> None:
    """Raises `InputError` at the first fault."""
    configs = {build.structure(entry.config): entry.config for entry in spec.entries}
    for config in configs.values():
        limit = min(config.max_episode_steps or TIME_LIMIT, TIME_LIMIT)
        small = replace(config, budget=Count(STEPS, "steps"), max_episode_steps=limit)
        small = replace(small, record_every=config.record_every and STEPS // 10, snapshots=())
        small = replace(small, plays_out=not config.record_every or None, evaluate=0)
        if config.data:
            data = config.data | {"episodes": None, "steps": None if config.data["file"] else STEPS}
            budget = Count(2, "iterations")
            small = replace(config, data=data, budget=budget, max_episode_steps=limit)
        build.problem(config).env.check_repeatable()
        try:
            alone = _run_alone(small)
            fault = _unseeded_part(small, alone) or _batch_fault(small, alone)
        except (Exception, SystemExit) as error:
            raise InputError(f"{config.name} fails: {describe(error)}") from error
        if fault:
            raise InputError(f"{config.name}: {fault}")


def _run_alone(config: Config) -> Run:
    with config.plugins.active():
        batch = start_batch([Lane(config, 0)])
        (run,) = [run for runs in batch.blocks() for run in runs]
        return run


def _unseeded_part(config: Config, alone: Run) -> str | None:
    """Every worker imports and builds the parts for itself, so they must come out the same."""
    if not _same(alone, _run_alone(config)):
        return f"a run changes from one try to the next. {ADVICE}"
    elsewhere = replace(config, plugins=replace(config.plugins, copy=uuid.uuid4().hex))
    ours, theirs = (build.problem(one).features for one in (config, elsewhere))
    if not np.array_equal(ours.of(ours.spread()), theirs.of(ours.spread())):
        return f"the features {ours.name} differ each time that they are built. {SEED_ADVICE}"
    if not _same(alone, _run_alone(elsewhere)):
        return f"a run changes when its environment and plugins are set up again. {SEED_ADVICE}"
    return None


def _batch_fault(config: Config, alone: Run) -> str | None:
    with config.plugins.active(), suppress(MustRunAlone):  # then no runs will share a batch
        for how, run in _other_ways(config):
            if not _same(alone, run):
                return f"a run changes {how}. {ADVICE}"
    return None


def _other_ways(config: Config) -> Iterator[tuple[str, Run]]:
    lanes = [Lane(config, run) for run in reversed(range(OTHERS + 1))]
    if config.data:  # its runs share a batch only while they collect
        *_, last = (run for runs in start_batch(lanes[-2:]).blocks() for run in runs)
        yield "when it follows another run", last
        return
    yield "among other runs, so lanes leak into each other", Batch(lanes).run()[-1]

    batch = Batch(lanes)
    with np.errstate(all="ignore"):
        batch.loop.advance(TIME_LIMIT + 10)
    if batch.loop.clock.done[-1]:
        batch.loop.simulator.close()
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
