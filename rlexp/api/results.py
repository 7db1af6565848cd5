"""An experiment's results, as DataFrames, arrays and figures."""

from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlexp.agents.base import WEIGHTS, Agent
from rlexp.analysis.notes import notes, out_of_date
from rlexp.analysis.summary import SPANS, By, Summary, ranked, summarize, summary_rows
from rlexp.core.arrays import Array, Floats
from rlexp.core.errors import InputError
from rlexp.engine.runs import at_snapshot
from rlexp.plots.options import Options
from rlexp.registry import build
from rlexp.results.from_record import from_record
from rlexp.results.policy import Policy, policy_bytes, write_policy
from rlexp.results.records import Record, check_ranked, comparable
from rlexp.results.searches import read_searches, trial_table
from rlexp.results.stored import Stored

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

ConfigName = str | int | None  # a value of `summary.config`, a row of it, or the only one


class Results:
    def __init__(self, stored: Stored) -> None:
        self.stored = stored

    def __repr__(self) -> str:
        return f"<Results of {len(self.stored.records)} configurations in {self.path}>"

    @property
    def path(self) -> Path:
        return self.stored.path

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """One row for each configuration, as in summary.csv."""
        import pandas as pd

        rows, columns = summary_rows(self.stored)
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def confirmed(self) -> "pd.DataFrame":
        """The rows of `summary` that were confirmed, with their scores on the fresh seeds."""
        import pandas as pd

        stored = self.stored
        rows = [
            Summary.of(stored, repeat).row(stored.keys) | {"config": record.config}
            for record in stored.records
            if (repeat := record if record.is_fresh else stored.confirmations.get(record.config))
        ]
        return pd.DataFrame(rows, columns=self.summary.columns)

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """All that `tune` tried, as in trials.csv."""
        import pandas as pd

        rows, columns = trial_table(read_searches(self.stored))
        return pd.DataFrame(rows, columns=columns).astype({"score": float})

    @cached_property
    def curves(self) -> "pd.DataFrame":
        """Every run's rows, after `config`, the swept keys and `run`."""
        import pandas as pd

        frames = [self.stored.rows(record) for record in self.stored.records]
        rows = pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)
        which = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        for place, key in enumerate(["config", *self.stored.keys]):
            # A swept budget must not hide the column of each episode's steps.
            name = f"budget.{key}" if key in rows else key
            rows.insert(place, name, self.summary[key].array.take(which))
        return rows

    @cached_property
    def versions(self) -> "pd.DataFrame":
        """One row for each run: the versions of rlexp, Python and the libraries that made it."""
        import pandas as pd

        return pd.DataFrame(
            {"config": record.config, "run": run, **info.versions}
            for record in self.stored.records
            for run, info in self.stored.run_infos(record).items()
        )

    @property
    def notes(self) -> list[str]:
        """What the command line would point out: divergence, truncation and the like."""
        return notes(self.stored) + out_of_date(self.stored)

    def best(self, by: By = "mean") -> str:
        """The best configuration, by the whole run's score or by the `final` one."""
        if by not in SPANS:
            raise InputError("`by` must be 'mean' or 'final'")
        group, *others = comparable(self.stored.distinct)
        if others:
            check_ranked(self.stored.distinct)
            raise InputError("these differ in task, budget or metric; load some with `where`")
        winner = ranked(summarize(self.stored, group), by)[0]
        if np.isnan(winner.estimate(by).value):
            raise InputError("no configuration has a score")
        return winner.record.config

    def plot(
        self, kind: str | None = None, *, out: str | PathLike[str] | None = None, **options: Any
    ) -> "Figure":
        """One figure, with the options of `rlexp plot`; `ax` draws it into your own axes.

        By default it is the learning curves, with a panel for each task. Where a kind has several
        figures this is the first, and `figures` gives them all. `out` also saves it.
        """
        from rlexp.plots import kinds
        from rlexp.plots.destination import Destination

        stored, asked = self.stored, Options.of(options)
        plot = kinds.plots(stored, asked, [kind or kinds.main_kind(stored)])[0]
        figure = kinds.drawn(plot, asked)
        if out is not None:
            destination = Destination.of(stored, Path(out).expanduser(), "plots")
            path = destination.figure(plot, "png")
            destination.write(path, kinds.encoded(plot, figure, path.suffix[1:], asked))
        return figure

    def figures(self, kind: str | None = None, **options: Any) -> dict[str, "Figure"]:
        """Every figure that fits, or all of one kind, by the name that its file would have."""
        from rlexp.plots.kinds import drawn, plots

        stored, asked = self.stored, Options.of(options)
        if asked.ax is not None:
            raise InputError("`ax` holds one figure; use `plot`")
        figures = {}
        for plot in plots(stored, asked, [kind] if kind else None):
            with suppress(*(() if kind else [InputError])):
                figures[plot.name] = drawn(plot, asked)
        return figures

    def arrays(self, config: ConfigName = None, run: int = 0) -> dict[str, Array]:
        """All that a run saved: `weights`, and any snapshots, visits and greedy scores."""
        return self.stored.arrays(self._record(config), run)

    def weights(self, config: ConfigName = None, run: int = 0, snapshot: Any = None) -> Floats:
        """At the end, or at a snapshot as the spec gave it, such as `100` or `"428 steps"`."""
        arrays = self._learned(self._record(config), run, snapshot)
        if WEIGHTS not in arrays:
            raise InputError(f"this agent names its arrays; `arrays` gives {', '.join(arrays)}")
        return arrays[WEIGHTS]

    def values(
        self, states: Any, config: ConfigName = None, run: int = 0, snapshot: Any = None
    ) -> Floats:
        """The learned values of states: rows of coordinates or, on a discrete task, also states'
        numbers, or a Gymnasium environment's own observations. Action values have one more axis,
        the last, for the action.
        """
        agent, observation, shape = self._asked(states, config, run, snapshot)
        values = agent.predict(observation)
        return values.T.reshape((*shape, len(values)) if agent.action_values else shape)

    def probabilities(
        self, states: Any, config: ConfigName = None, run: int = 0, snapshot: Any = None
    ) -> Floats:
        """Of each action, on the last axis, for an agent that learns a policy."""
        agent, observation, shape = self._asked(states, config, run, snapshot)
        if (probabilities := agent.probabilities(observation)) is None:
            raise InputError(f"{agent.name} learns no probabilities of actions; try `policy`")
        return probabilities.T.reshape(*shape, -1)

    def policy(
        self, states: Any, config: ConfigName = None, run: int = 0, snapshot: Any = None
    ) -> Array:
        """The greedy or likeliest action in each state; of equally good ones, the first."""
        agent, arrays = self._agent(config, run, snapshot)
        return Policy(agent.problem.env, agent.greedy, arrays).actions(states)

    def export(
        self,
        file: str | PathLike[str],
        config: ConfigName = None,
        run: int = 0,
        snapshot: Any = None,
        *,
        with_wrappers: bool = False,
    ) -> Path:
        """Write one run's `policy` for `load_policy`; by default, the best configuration's."""
        several = config is None and len(self.stored.records) > 1
        record = self._record(self.best() if several else config)
        arrays, path = self._learned(record, run, snapshot), Path(file).expanduser()
        if snapshot is None and self.stored.run_infos(record)[run].diverged:
            raise InputError(f"run {run} of {record.config} diverged, so it has no policy")
        settings = from_record(self.stored.folder_of(record), record)
        write_policy(path, policy_bytes(settings, run, arrays, with_wrappers))
        return path

    def _asked(
        self, states: Any, config: ConfigName, run: int, snapshot: Any
    ) -> tuple[Agent, Array, tuple[int, ...]]:
        """The run's agent, the states as it sees them, and the shape that they were in."""
        agent, arrays = self._agent(config, run, snapshot)
        return agent, *agent.problem.env.observations(states, arrays)

    def _agent(self, config: ConfigName, run: int, snapshot: Any) -> tuple[Agent, dict[str, Array]]:
        record = self._record(config)
        arrays = self._learned(record, run, snapshot)
        settings = from_record(self.stored.folder_of(record), record)
        return build.learned_agent(settings, run, arrays), arrays

    def _learned(self, record: Record, run: int, snapshot: Any) -> dict[str, Array]:
        arrays, taken = self.stored.arrays(record, run), record.settings["snapshots"]
        if snapshot is None:
            return arrays
        for name in (str(snapshot), f"{snapshot} {record.budget.unit}"):
            if name in taken:
                return at_snapshot(arrays, taken.index(name))
        raise InputError(
            f"there is no snapshot {snapshot}; there are: {', '.join(taken) or 'none'}"
        )

    def _record(self, config: ConfigName) -> Record:
        records = self.stored.records
        if config is None and len(records) == 1:
            return records[0]
        if isinstance(config, int | np.integer) and -len(records) <= config < len(records):
            return records[config]
        for record in records:
            if config is not None and config in (record.config, record.label):
                return record
        raise InputError(
            f"say which of the {len(records)} configurations: `config` is a value of "
            "`summary.config`, such as `results.best()`, or the number of a row"
        )
