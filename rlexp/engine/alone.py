"""Running each run alone, from the moment that their environments are seen to interfere."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from rlexp.engine.runs import BatchOfRuns, Lane, Run, Saved
from rlexp.envs.simulator import MustRunAlone


class TogetherOrAlone:
    """Runs that finished before then were not affected. The others start again."""

    def __init__(
        self, lanes: Sequence[Lane | None], start: Callable[[Sequence[Lane | None]], BatchOfRuns]
    ) -> None:
        self.lanes, self.start = list(lanes), start
        self.waiting = {place: lane for place, lane in enumerate(lanes) if lane}
        self.abandoned: set[int] = set()
        self.progress, self.steps = 0.0, np.zeros(len(lanes), np.intp)

    def blocks(self) -> Iterator[list[Run]]:
        with suppress(MustRunAlone):
            yield from self._play(list(self.waiting))
        self.steps[list(self.waiting)] = 0
        for place in list(self.waiting):
            if place not in self.abandoned:
                yield from self._play([place])

    def save(self) -> Saved | None:
        return None

    def _play(self, places: list[int]) -> Iterator[list[Run]]:
        before = len(self.lanes) - self.lanes.count(None) - len(self.waiting)
        batch = self.start([self.waiting[place] for place in places])
        for runs in batch.blocks():
            self.progress, self.steps[places] = before + batch.progress, batch.steps[: len(places)]
            for run in runs:
                run.lane = places[run.lane]
                del self.waiting[run.lane]
            yield runs
            batch.abandoned = {at for at, place in enumerate(places) if place in self.abandoned}
