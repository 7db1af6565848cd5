"""Stepping one Gymnasium environment for each lane."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from rlexp.core.arrays import NO_LANES, Array, Bools, Floats, Ints
from rlexp.core.clock import Clock
from rlexp.core.errors import RunError
from rlexp.core.randomness import keys_for
from rlexp.envs.gymnasium.generators import Contained, Tripwire
from rlexp.envs.gymnasium.info import number_in
from rlexp.envs.gymnasium.observations import stacked
from rlexp.envs.gymnasium.survey import Survey
from rlexp.envs.simulator import MustRunAlone, Simulator

NO_STEP = 0.0, False, False, None  # the rest of the result, in a lane that makes no step


class GymnasiumSimulator(Simulator):
    """One plain environment for each lane: Gymnasium's vector API cannot hold or drop a lane.

    A lone run has the global generators to itself. Several runs must leave them untouched.
    """

    def __init__(
        self, survey: Survey, clock: Clock, time_limit: int | None, info: Iterable[str]
    ) -> None:
        self.survey, self.clock, instances = survey, clock, survey.instances
        live = np.flatnonzero(~clock.done).tolist()
        if len(live) > 1 and not survey.probe.side_by_side:
            raise MustRunAlone
        make_keys = keys_for(clock.run_keys, "make").tolist()  # so evaluation has the run's own map
        begin_keys = keys_for(clock.keys, "gymnasium").tolist()
        self.envs, self.latest = np.empty((2, len(clock)), object)
        with ExitStack() as on_failure:
            stack = on_failure.enter_context(instances.in_use())
            for lane in live:
                env = self.envs[lane] = instances.make(stack, make_keys[lane], time_limit)
                self.latest[lane] = instances.begin(env, begin_keys[lane]), *NO_STEP
            self.latest[clock.done] = self.latest[live[:1]]
            self.observation = self._converted([seen for seen, *_ in self.latest])
            self.resources = on_failure.pop_all()
        self.wire = Tripwire(instances.shared.generators() if len(live) > 1 else [])
        self.at_start = np.ones(len(clock), bool)
        self.readings = {name: np.zeros(len(clock)) for name in info}

    def step(self, action: Array, idle: Ints) -> tuple[Floats, Bools, Ints]:
        still = self.clock.done.copy()
        chosen = self.survey.actions.each(action)
        with Contained():
            if len(idle):
                still[idle] = True
                self._begin_episodes(idle[~self.at_start[idle]])
            lanes = zip(
                self.envs.tolist(), chosen, still.tolist(), self.latest.tolist(), strict=True
            )
            results: list[Any] = [last if waits else env.step(a) for env, a, waits, last in lanes]
        self.at_start, self.latest = still, np.fromiter(results, object, len(results))
        if self.wire.tripped():
            raise MustRunAlone
        seen, reward, terminated, truncated, infos = zip(*results, strict=True)
        if self.readings:
            self._read(infos, np.flatnonzero(~still).tolist())
        self.observation = self._converted(seen)
        rewards = stacked(reward).astype(float, copy=False)
        if np.count_nonzero(np.isfinite(rewards)) < len(rewards):  # it would pass for divergence
            raise RunError(f"{self.survey.maker.id} gave a reward that is not a finite number")
        ends = _flags(terminated) & ~still if any(terminated) else np.zeros(len(still), bool)
        return (
            rewards,
            ends,
            (_flags(truncated) & ~still).nonzero()[0] if any(truncated) else NO_LANES,
        )

    def reset(self, lanes: Ints) -> None:
        with Contained():
            self._begin_episodes(lanes)
        if self.wire.tripped():
            raise MustRunAlone
        self.observation = self.observation.copy()
        self.observation[:, lanes] = self._converted([self.latest[lane][0] for lane in lanes])

    def reading(self, column: str) -> Floats:
        return self.readings[column]

    def arrays(self, lanes: Ints) -> dict[str, Array]:
        normalization = self.survey.normalization
        return normalization.arrays(self.envs[lanes].tolist()) if normalization else {}

    def hold(self, arrays: Mapping[str, Array]) -> None:
        if normalization := self.survey.normalization:
            live = np.flatnonzero(~self.clock.done)
            for lane in live.tolist():
                normalization.hold(self.envs[lane], arrays, lane)
            self.reset(live)  # the first observations were scaled without them

    def close(self) -> None:
        self.resources.close()

    def _begin_episodes(self, lanes: Ints) -> None:
        reset, envs, latest = self.survey.instances.reset, self.envs, self.latest
        for lane in lanes[~self.clock.done[lanes]].tolist():
            latest[lane] = reset(envs[lane]), *NO_STEP

    def _read(self, infos: tuple[Any, ...], lanes: list[int]) -> None:
        try:
            for name, values in self.readings.items():
                values[lanes] = [number_in(infos[lane], name) for lane in lanes]
        except ValueError as error:
            raise RunError(f"{self.survey.maker.id}: {error}") from None

    def _converted(self, seen: Any) -> Any:
        try:
            return self.survey.space.convert(seen)
        except (LookupError, TypeError, ValueError) as error:
            raise RunError(
                f"{self.survey.maker.id} gave an observation outside its space"
            ) from error


def _flags(values: tuple[Any, ...]) -> Bools:
    return np.fromiter(map(bool, values), bool, len(values))
