"""Evaluating each run's policy at its snapshots and at the end."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from time import monotonic

import numpy as np

from rlexp.core.arrays import Array
from rlexp.engine.batch import Batch
from rlexp.engine.playing import Columns, Player, most_lanes
from rlexp.engine.runs import Lane, Run, Saved, at_snapshot
from rlexp.registry import build

WAIT_SECONDS = 20.0  # finished runs wait this long for others to be evaluated with
SHARE = 0.2  # the part of a run's work that its evaluation counts for in the progress
COUNTS = ("diverged", "steps", "episodes", "truncated", "growth")


class EvaluatedBatch:
    """Holds finished runs back until they have been evaluated, and saves them with its progress."""

    def __init__(
        self,
        lanes: Sequence[Lane | None],
        saved: Mapping[str, Array] | None = None,
        spill: Path | None = None,
    ) -> None:
        self.lanes = list(lanes)
        self.abandoned: set[int] = set()
        self.evaluated = 0.0  # runs
        first_held = int(saved["learning"]) if saved else len(lanes)
        places = (at for at in range(first_held, len(lanes)) if lanes[at])
        self.held = [_restored(saved or {}, at) for at in places]
        self.steps = np.zeros(len(lanes), np.intp)
        self.steps[[run.lane for run in self.held]] = [run.steps for run in self.held]
        self.learning = Batch(lanes[:first_held], saved, spill) if any(lanes[:first_held]) else None

    def blocks(self) -> Iterator[list[Run]]:
        since = monotonic()
        if self.learning:
            self.learning.abandoned = self.abandoned
            places = [at for at, lane in enumerate(self.learning.lanes) if lane]
            for runs in self.learning.blocks():
                self.held += runs
                self.steps[places] = self.learning.steps[places]
                if monotonic() - since > WAIT_SECONDS:
                    yield from self._release()
                    since = monotonic()
                yield []
        self.learning = None
        yield from self._release()

    def _release(self) -> Iterator[list[Run]]:
        if self.held:
            lanes = [lane for run in self.held if (lane := self.lanes[run.lane])]
            before = self.evaluated
            for share in evaluate(lanes, self.held):
                self.evaluated = max(self.evaluated, before + share * len(lanes))
                yield []
            runs, self.held = self.held, []
            yield runs

    def save(self) -> Saved | None:
        if not (learning := self.learning.save() if self.learning else ([], {})):
            return None
        lanes, saved = learning
        saved["learning"] = np.array(len(lanes))
        for at, run in enumerate(self.held, len(lanes)):
            counts = {name: np.array(getattr(run, name)) for name in COUNTS}
            parts = {"columns": run.columns, "arrays": run.arrays, "counts": counts}
            for part, arrays in parts.items():
                saved |= {f"held {at} {part} {name}": array for name, array in arrays.items()}
        return [*lanes, *(self.lanes[run.lane] for run in self.held)], saved

    @property
    def progress(self) -> float:
        learned = self.learning.progress if self.learning else len([*filter(None, self.lanes)])
        return (1 - SHARE) * learned + SHARE * self.evaluated


def _restored(saved: Mapping[str, Array], at: int) -> Run:
    columns, arrays, counts = (
        {key.removeprefix(start): saved[key] for key in saved if key.startswith(start)}
        for start in (f"held {at} {part} " for part in ("columns", "arrays", "counts"))
    )
    return Run(at, lambda: columns, arrays, *(counts[name].item() for name in COUNTS))


def evaluate(lanes: Sequence[Lane], runs: Sequence[Run]) -> Iterator[float]:
    """Add `greedy_<metric>` to each run's arrays: one mean for each snapshot, then for the end.

    It yields the share that is done, and changes no run until it has played them all.
    """
    config, env = lanes[0].config, build.problem(lanes[0].config).env
    snapshots = range(len(config.snapshots))
    stages = [[at_snapshot(run.arrays, i) for run in runs] for i in snapshots]
    every = [*(arrays for stage in stages for arrays in stage), *(run.arrays for run in runs)]
    # A Gymnasium task has an instance for each lane, so its moments take turns.
    width = max(most_lanes(every[0]) // len(runs) if env.resumable else 1, 1) * len(runs)
    played: list[Columns | None] = []
    for first in range(0, len(every), width):
        arrays = every[first : first + width]
        player = Player([*lanes] * (len(arrays) // len(runs)), arrays)
        for share in player.play():
            yield (first + share * len(arrays)) / len(every)
        played += player.rows
    scored = ["return", "steps", "truncated"] if env.episodic else ["reward"]
    for place, run in enumerate(runs):
        moments = played[place :: len(runs)]
        if run.diverged:
            moments[-1] = None
        for metric in sorted([*scored, *(column.name for column in env.columns)]):
            means = [_mean(columns, metric) if columns else np.nan for columns in moments]
            run.arrays[f"greedy_{metric}"] = np.array(means)


def _mean(columns: Mapping[str, Array], metric: str) -> float:
    values = columns["end"] == "truncated" if metric == "truncated" else columns[metric]
    return float(values.mean())
