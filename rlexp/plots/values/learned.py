"""What a configuration's runs learned, and which few configurations a figure has room for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rlexp.agents.base import Agent
from rlexp.agents.problem import Problem
from rlexp.analysis.methods import identity
from rlexp.analysis.summary import ranked, summarize
from rlexp.core.arrays import Array, Bools, Floats
from rlexp.core.budget import Count
from rlexp.core.clock import Clock
from rlexp.core.errors import InputError
from rlexp.core.randomness import run_keys
from rlexp.engine.runs import at_snapshot
from rlexp.envs.base import Environment
from rlexp.exact.chains import Chain
from rlexp.plots.options import Options, Plot, stem
from rlexp.plots.style import Sheet, add_note, thinned
from rlexp.plots.text import spoken
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.results.from_record import from_record
from rlexp.results.records import Record, comparable, grouped, naming_keys
from rlexp.results.stored import Stored

# Past this, sums and the scaling of axes may overflow. As a plain float, it would overflow float32.
HUGE = np.float64(1e100)


class Stage(NamedTuple):
    """A moment of a run. If it has no agent worth drawing, `gap` says why."""

    name: str
    agent: Agent | None
    gap: str = "diverged"


@dataclass(frozen=True, eq=False)
class Learned:
    stored: Stored
    record: Record
    title: str
    run: int  # the one that is drawn, where only one is

    @cached_property
    def config(self) -> Config:
        return from_record(self.stored.folder_of(self.record), self.record)

    @cached_property
    def problem(self) -> Problem:
        return build.problem(self.config)

    @property
    def env(self) -> Environment:
        return self.problem.env

    @cached_property
    def untrained(self) -> Agent:
        """The drawn run's agent before it learned, to be asked what kind of thing it learns."""
        with self.config.plugins.active():
            clock = Clock(run_keys(self.config.seed, self.run))
            return build.agent([self.config], self.problem, clock)

    @cached_property
    def first_arrays(self) -> dict[str, Array]:
        return {name: lanes[0] for name, lanes in self.untrained.arrays(np.arange(1)).items()}

    @property
    def acts_on_values(self) -> bool:
        """Whether it learns action values and a policy from them."""
        return not self.untrained.predicts and self.untrained.action_values

    @cached_property
    def has_values(self) -> bool:
        space = self.env.space
        somewhere = np.zeros((1, 1), int) if space.grid else np.zeros((space.dimensions, 1))
        with suppress(InputError):
            return bool(self.untrained.predict(somewhere).size)
        return False

    @cached_property
    def occupied(self) -> Bools:
        """Whether a step can start from each state of a finite task."""
        mdp = self.env.mdp
        assert mdp is not None
        return Chain(mdp, np.full((mdp.states, mdp.actions), 1 / mdp.actions)).reachable

    @property
    def runs(self) -> list[int]:
        return list(self.stored.run_infos(self.record))

    def arrays(self, run: int) -> dict[str, Array]:
        return self.stored.arrays(self.record, run)

    def diverged(self, run: int) -> bool:
        return self.stored.run_infos(self.record)[run].diverged

    def agent(self, run: int, arrays: Mapping[str, Array]) -> Agent | None:
        """None if its numbers are too large to draw."""
        numbers = (array for array in arrays.values() if array.dtype.kind == "f")
        sound = all(drawable(array) is not None for array in numbers)
        return build.learned_agent(self.config, run, arrays) if sound else None

    def final(self, run: int) -> Agent | None:
        """The agent as the run left it, unless it diverged."""
        if self.diverged(run):
            return None
        arrays = self.arrays(run)
        return self.agent(run, {name: arrays[name] for name in self.first_arrays})

    def stages(self, most: int) -> list[Stage]:
        """The drawn run's snapshots and its end, thinned evenly."""
        gap = "diverged" if self.diverged(self.run) else "not reached"
        arrays = self.arrays(self.run)
        places: dict[Count, int | None] = {at: k for k, at in enumerate(self.config.snapshots)}
        places[self.config.budget] = None
        stages = []
        for (number, unit), place in thinned([*places.items()], most):
            if place is None:
                agent = self.final(self.run)
            else:
                agent = self.agent(self.run, at_snapshot(arrays, place))
            stages.append(Stage(f"{unit[:-1]} {number:,}", agent, gap))
        return stages


def drawable(weights: Floats) -> Floats | None:
    return weights if (abs(weights) < HUGE).all() else None


@dataclass(frozen=True)
class Gallery:
    """A kind of figure that shows a task's best few configurations side by side.

    `caption` may name the `{run}`. It also goes under the figure, with what was left out.
    """

    name: str
    title: str
    caption: str
    fits: Callable[[Learned], object]
    draw: Callable[[list[Learned], Options], Sheet]
    most: int

    def __call__(self, stored: Stored, options: Options) -> Iterator[Plot]:
        for name, caption, shown in self.selections(stored, options):
            title = f"{self.title}: {spoken(shown[0].record.shown('env.name'))}"
            draw = partial(self._noted, shown, options, title, caption)
            yield Plot(name, f"{title}. {caption}", draw)

    def selections(
        self, stored: Stored, options: Options
    ) -> Iterator[tuple[str, str, list[Learned]]]:
        """The name, caption and configurations of each task's figure."""
        keys = [key for key in naming_keys(stored.records) if key != "env.name"]
        tasks = grouped(filter(stored.run_infos, stored.records), lambda r: r.flat["env.name"])
        for records in tasks:
            task = str(records[0].flat["env.name"])
            every = (Learned(stored, r, r.title(keys), options.run) for r in records)
            if not (fitting := [learned for learned in every if self.fits(learned)]):
                continue
            if not (finished := [one for one in fitting if options.run in one.runs]):
                raise InputError(f"no configuration has a finished run {options.run}")
            shown = _best_few(stored, finished, self.most)
            caption = self.caption.format(run=options.run)
            caption = f"{caption[0].upper()}{caption[1:]}"
            if len(shown) < len(fitting):
                caption += (
                    f" Showing {len(shown)} of {len(fitting):,} configurations: the best by mean "
                    f"{shown[0].record.metric}, with one of each method first."
                )
            yield stem(self.name, task if len(tasks) > 1 else ""), caption, shown

    def _noted(self, shown: list[Learned], options: Options, title: str, caption: str) -> Sheet:
        figure = self.draw(shown, options)
        figure.heading = ", ".join(filter(None, [title, figure.heading]))
        add_note(figure, caption)
        return figure


def _best_few(stored: Stored, every: list[Learned], most: int) -> list[Learned]:
    """In the spec's order. Scores are compared only where they answer the same question."""
    if len(every) <= most:
        return every
    places: dict[Record, tuple[int, int]] = {}
    for group in comparable(learned.record for learned in every):
        order = [summary.record for summary in ranked(summarize(stored, group), "mean")]
        ranks = {record: rank for rank, record in enumerate(order)}
        methods = grouped(order, identity)
        places |= {r: (turn, ranks[r]) for method in methods for turn, r in enumerate(method)}
    chosen = sorted(places, key=places.__getitem__)[:most]
    return [learned for learned in every if learned.record in chosen]
