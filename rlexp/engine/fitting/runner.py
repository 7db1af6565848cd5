"""The runs of a batch agent, one after another."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from rlexp.agents.base import WEIGHTS
from rlexp.agents.batch.base import BatchAgent
from rlexp.core.arrays import Array, Floats
from rlexp.core.clock import Clock
from rlexp.core.randomness import run_keys
from rlexp.data.log import logged_transitions
from rlexp.data.transitions import Transitions
from rlexp.engine.divergence import HORIZON, RUNAWAY
from rlexp.engine.fitting.collecting import collect
from rlexp.engine.fitting.columns import fitting_columns
from rlexp.engine.fitting.following import Working
from rlexp.engine.fitting.returns import returns
from rlexp.engine.runs import FINDINGS, Lane, Run, snapshots_of
from rlexp.registry import build
from rlexp.registry.config import Config

WAITING_BYTES = 2**26  # of the weights that wait to be scored together
Arrays = dict[str, Array]


class Fitting:
    """A `BatchOfRuns`. Only the collecting of their data is done in lockstep."""

    def __init__(self, lanes: Sequence[Lane | None]) -> None:
        self.lanes = list(lanes)
        self.abandoned: set[int] = set()
        self.progress, self.steps = 0.0, np.zeros(len(lanes), np.intp)

    def blocks(self) -> Iterator[list[Run]]:
        live = {place: lane for place, lane in enumerate(self.lanes) if lane}
        config = next(iter(live.values())).config
        assert config.data
        if config.data["file"]:
            datasets = [logged_transitions(config.data, build.problem(config).env)] * len(live)
        else:
            datasets = yield from collect([*live.values()])
        for place, lane in live.items():
            data = datasets.pop(0)
            if place not in self.abandoned:
                yield [(yield from self._run(place, lane, data))]

    def save(self) -> None:
        """Each run is written when it ends, and one that is interrupted begins again."""

    def _run(self, place: int, lane: Lane, data: Transitions) -> Working[Run]:
        config, budget = lane.config, lane.config.budget.number
        agent = build.agent([config], build.problem(config), Clock(run_keys(config.seed, lane.run)))
        assert isinstance(agent, BatchAgent) and config.record_every
        agent.begin(data)
        rows, snapshots = IterationLog(config, agent), []
        sound_size = abs(data.reward).max() / max(1 - agent.gamma_, 1 / HORIZON) or np.inf
        for iteration in range(1, budget + 1):
            if not agent.stopped:
                with np.errstate(all="ignore"):  # divergence is a result, not a warning
                    before = agent.values
                    agent.fit()
                    change = abs(agent.values - before).max()
                growth = abs(agent.values).max() / sound_size
            diverged = not growth < (RUNAWAY if agent.can_run_away else np.inf)
            over = diverged or iteration == budget
            if over or iteration % config.record_every == 0:
                rows.add(iteration, change)
                if over or rows.cannot_wait:
                    yield from rows.score()
            if (iteration, "iterations") in config.snapshots:
                snapshots.append(_arrays(agent))
            self.progress += (1 + diverged * (budget - iteration)) / budget
            if diverged:
                break
            yield []
        arrays = _arrays(agent)
        if config.snapshots:
            arrays |= _snapshots(snapshots, arrays, len(config.snapshots))
        if findings := agent.gaps() | agent.findings:
            arrays[FINDINGS] = np.array(json.dumps(findings).encode())
        counts = len(data), len(data.lengths), 0, float(np.nan_to_num(growth))
        return Run(place, rows.table.copy, arrays, diverged, *counts)


class IterationLog:
    """A run's columns. Policies are scored in groups, which is almost as quick as one."""

    def __init__(self, config: Config, agent: BatchAgent) -> None:
        self.config, self.agent, env = config, agent, agent.problem.env
        self.lists: dict[str, list[float]] = {
            column.name: [] for column in fitting_columns(config, agent.problem)
        }
        self.waiting: list[Floats] = []
        self.exact = agent.exact_values(env.mdp) if env.mdp and "rms" in self.lists else None

    def add(self, iteration: int, change: float) -> None:
        agent, data = self.agent, self.agent.data
        starts = agent.state_values(agent.values)[data.states.here[data.first]]
        row = {"iteration": iteration, "change": change, "start_value": starts.mean()}
        row |= {column.name: np.ravel(agent.reading(column.name))[0] for column in agent.columns}
        if self.exact is not None:
            with np.errstate(all="ignore"):
                squares = (agent.predict(np.arange(self.exact.shape[1])[None]) - self.exact) ** 2
            visited = squares[data.action * agent.action_values, data.observation[0]]
            scored = squares[:, data.states.observation[0]]
            row |= {"rmsve": visited.mean() ** 0.5, "rms": scored.mean() ** 0.5}
        for name, value in row.items():
            self.lists[name].append(value)
        if "return" in self.lists:
            self.waiting.append(agent.model.weights)

    @property
    def cannot_wait(self) -> bool:
        model, states = self.agent.model, self.agent.problem.env.space.states
        size = model.weights.nbytes + 100 * states * model.outputs
        return not model.keeps_structure or len(self.waiting) * size > WAITING_BYTES

    def score(self) -> Working[None]:
        if not self.waiting:
            return
        # A given policy is the same in every row, and so is that of an agent that has stopped.
        kinds = [0 if self.agent.predicts else id(weights) for weights in self.waiting]
        versions = dict(zip(kinds, self.waiting, strict=True))
        with np.errstate(all="ignore"):
            scores = yield from returns(self.config, self.agent, [*versions.values()])
        places = {kind: place for place, kind in enumerate(versions)}
        for name, own in zip(("return", "discounted_return", "steps"), scores, strict=True):
            self.lists[name] += [own[places[kind]] for kind in kinds]
        self.waiting = []

    @property
    def table(self) -> dict[str, Array]:
        return {name: np.array(values) for name, values in self.lists.items()}


def _arrays(agent: BatchAgent) -> Arrays:
    return {name: lanes[0, ...] for name, lanes in agent.arrays(np.arange(1)).items()}


def _snapshots(taken: list[Arrays], last: Arrays, count: int) -> Arrays:
    """Those that a diverged run did not reach have NaN weights. Smaller trees are padded."""
    taken = taken + [last | {WEIGHTS: last[WEIGHTS] * np.nan}] * (count - len(taken))
    stacks = {}
    for name, like in last.items():
        stack = np.zeros((count, *max(one[name].shape for one in taken)), like.dtype)
        for place, one in enumerate(taken):
            stack[place, ...][tuple(map(slice, one[name].shape))] = one[name]
        stacks[snapshots_of(name)] = stack
    return stacks
