"""A run's time limit, budget, snapshots and metric, whose defaults depend on the task."""

import re
from collections.abc import Sequence

from rlexp.core import limits
from rlexp.core.budget import Count
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.envs.base import Environment
from rlexp.envs.policies import as_table
from rlexp.registry import build
from rlexp.spec import spelling

DEFAULT_TIME_LIMIT, DEFAULT_ROWS = 10_000, 1000
UNIT = re.compile(r"(step|episode|iteration)s?\s*$", re.IGNORECASE)


def time_limit(env: Environment, prediction: Settings | None) -> int | None:
    if not env.episodic:
        return None
    if prediction and env.mdp:
        from rlexp.exact.evaluation import surely_ends

        behavior = build.prediction_problem(env, prediction, None).behavior
        if surely_ends(env.mdp, as_table(env, behavior)):
            return None
    return env.time_limit or DEFAULT_TIME_LIMIT


def with_policies(settings: Settings, env: Environment) -> Settings:
    """Each named policy in its clean spelling, and each table without its name."""
    policies: Settings = {}
    for key in ("policy", "behavior"):
        if isinstance(given := settings.get(key), str):
            policies[key] = spelling.match(given, ["uniform", *env.policies]) or given
        elif given is not None:
            if not isinstance(given.get("name", ""), str):
                raise InputError("its `name` must be text", key)
            policies[key] = {"table": given.get("table", [])}
    return settings | policies


def budget(options: Settings, env: Environment, limit: int | None, predicts: bool) -> Count:
    episodes, steps = options["episodes"], options["steps"]
    if options["iterations"]:
        raise InputError("only an agent that learns from `data` has them", "iterations")
    if episodes and steps:
        raise InputError("give either `episodes` or `steps`, not both", "steps")
    if steps:
        return Count(steps, "steps")
    if not episodes:
        raise InputError("each run needs a budget; add `episodes: 500`, or `steps: 100000`")
    if not env.episodic and not limit:
        raise InputError("the task never ends; give `steps` instead", "episodes")
    if env.episodic or predicts or not limit:
        return Count(episodes, "episodes")
    if episodes * limit > limits.BUDGET:
        raise InputError(f"a run may take at most {limits.BUDGET:,} steps", "episodes")
    return Count(episodes * limit, "steps")


def record_every(options: Settings, count: Count, scale: int) -> int:
    every: int = scale * (options["record_every"] or 0) or -(-count.number // DEFAULT_ROWS)
    return every


def snapshots(written: list[str], end: Count, scale: int) -> tuple[Count, ...]:
    """Those past the budget are dropped, so that a spec can be tried at a smaller size."""
    moments = {_moment(text, end, scale) for text in written}
    within = [moment for moment in moments if moment.unit != end.unit or moment <= end]
    return tuple(sorted(within, key=lambda moment: (moment.unit == "episodes", moment.number)))


def _moment(text: str, end: Count, scale: int) -> Count:
    unit = UNIT.search(text)
    try:
        number = spelling.whole_number(UNIT.sub("", text), {})
    except ValueError as error:
        raise InputError(str(error), "snapshots") from None
    if not 1 <= number <= limits.BUDGET:
        raise InputError(f"must be from 1 to {limits.BUDGET:,}", "snapshots")
    if not unit:
        return Count(number * scale, end.unit)
    if (unit[1].lower() == "iteration") != (end.unit == "iterations"):
        raise InputError("batch agents count them in iterations, and no others do", "snapshots")
    return Count.parse(f"{number} {unit[1].lower()}s")


def metric(written: str | None, columns: Sequence[Column], usual: Sequence[str]) -> Column:
    """By default the first of the `usual` that is recorded, or else any that can be scored."""
    scored = {column.name: column for column in columns if column.scored}
    if not written:
        return next(scored[name] for name in (*usual, *scored) if name in scored)
    if not (chosen := spelling.match(written, scored)):
        raise InputError(f"these runs do not record it; use one of: {', '.join(scored)}", "metric")
    return scored[chosen]
