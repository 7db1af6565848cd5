"""Running and loading experiments."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rlexp.analysis.notes import incomplete
from rlexp.analysis.summary import By
from rlexp.analysis.together import together
from rlexp.api.results import Results
from rlexp.core.errors import InputError
from rlexp.experiment import search, tuning
from rlexp.experiment.checking import check_spec
from rlexp.experiment.runner import session
from rlexp.results.folder import default_folder
from rlexp.results.policy import Policy, read_policy
from rlexp.results.stored import Stored
from rlexp.spec.load import Source, load_spec

Place = str | PathLike[str]


def run(
    spec: Source, *, out: Place | None = None, workers: int | None = None, scheduler: Any = None
) -> Results:
    """Run every configuration that has no result yet.

    `spec` is a file, a bundled spec's name or a dict. `out` defaults to `results/<name>`.
    `scheduler` is a Dask scheduler's address, a Dask client or any standard executor.
    """
    loaded = load_spec(spec)
    with session(_folder(out, loaded.name), workers, scheduler) as running:
        return Results(running.run(loaded))


def sweep(
    spec: Source,
    *,
    by: By = "mean",
    extend: bool = False,
    confirm: int | None = None,
    out: Place | None = None,
    workers: int | None = None,
    scheduler: Any = None,
) -> Results:
    """`run` over step sizes, as `rlexp sweep` does. `Results.best` names the winner."""
    if by not in ("mean", "final") or (confirm is not None and confirm < 1):
        raise InputError("`by` must be 'mean' or 'final', and `confirm` a number of runs")
    loaded = tuning.spread_step_sizes(load_spec(spec))
    with session(_folder(out, loaded.name), workers, scheduler) as running:
        return Results(tuning.sweep(running, loaded, by, extend, confirm))


def tune(
    spec: Source,
    *,
    trials: int = search.TRIALS,
    by: By = "mean",
    confirm: int | None = None,
    out: Place | None = None,
    workers: int | None = None,
    scheduler: Any = None,
) -> Results:
    """Search every range that has no `num`, as `rlexp tune` does.

    The results are each method's winner on `confirm` fresh seeds, by default as many as the spec's
    `runs`. `Results.trials` has all that was tried.
    """
    plan = search.Plan(load_spec(spec, to_tune=True), trials, by, confirm)
    with session(_folder(out, plan.spec.name), workers, scheduler) as running:
        return Results(search.tune(running, plan))


def load(
    folder: Place | Sequence[Place], *, all: bool = False, where: Mapping[str, Any] | None = None
) -> Results:
    """The latest command's configurations or, with `all`, every stored one.

    `where` keeps some of them, as in `{"agent.name": "sarsa"}`; a list allows several values.
    A list of folders is loaded as one experiment.
    """
    if not isinstance(where or {}, Mapping):
        raise InputError('`where` must be a dict, such as {"agent.name": "sarsa"}')
    if isinstance(folder, str | PathLike):
        stored = Stored.open(_folder(folder, ""), all, where)
    else:
        stored = together([_folder(one, "") for one in folder], all, where or {})
    for note in incomplete(stored):
        warnings.warn(note, stacklevel=2)
    return Results(stored)


def load_policy(file: Place) -> Policy:
    """What `rlexp export` wrote: a function from an observation to an action."""
    return read_policy(Path(file).expanduser())


def check(spec: Source) -> None:
    """Try a spec's plugins on short runs. Raises `InputError` on a wrong shape, or if a run
    changes with its batch. Nothing is written.
    """
    check_spec(load_spec(spec, to_tune=True))


def _folder(given: Place | None, name: str) -> Path:
    return (default_folder(name) if given is None else Path(given).expanduser()).absolute()
