"""Filling in the defaults that depend on the task, and refusing what cannot work."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rlexp.agents.prediction import Prediction
from rlexp.assembly import build
from rlexp.assembly.catalogue import catalogue
from rlexp.assembly.config import Config
from rlexp.core import limits
from rlexp.core.errors import InputError, describe
from rlexp.core.parts import Attachment, Settings
from rlexp.engine.footprint import run_bytes
from rlexp.envs.base import Environment
from rlexp.envs.gymnasium_task import GymnasiumTask
from rlexp.features.base import Features
from rlexp.features.matrix import Table
from rlexp.problem.policies import as_table
from rlexp.problem.problem import Count, Problem
from rlexp.spec import spelling
from rlexp.spec.entries import Entry
from rlexp.spec.sweeps import Choice

DEFAULT_CAP, DEFAULT_ROWS = 10_000, 1000
Plugins = tuple[Attachment, ...]


class Refusal(InputError):
    """An error whose message already says where in the spec it lies."""


@contextmanager
def blaming(kind: str, choice: Choice) -> Iterator[None]:
    """Add the place and the key to a part's complaint."""
    try:
        yield
    except Refusal:
        raise
    except InputError as error:
        key = (error.key or "").rpartition(".")[2]
        node = choice.nodes.get(key)
        if node and error.item is not None:
            node = node.children()[error.item]
        place = [node.where if node else choice.where, ".".join(filter(None, [kind, key]))]
        raise Refusal(": ".join([*filter(None, place), str(error)])) from None
    except Exception as error:  # a plugin's own
        raise Refusal(f"{choice.where}: {kind}: {describe(error)}") from error


def plugins_used(plugins: Plugins, **parts: Choice) -> Plugins:
    """Editing a plugin should not cost the runs of built-in parts beside it."""
    built_in = catalogue()
    own = all(parts[kind].settings["name"] in built_in[kind] for kind in built_in if kind in parts)
    return () if own and "id" not in parts["env"].settings else plugins


def make_env(env: Choice, plugins: Plugins) -> Environment:
    with blaming("env", env):
        try:
            return build.environment(env.settings, plugins_used(plugins, env=env))
        except InputError as error:
            if "NameNotFound" not in str(error):
                raise
            advice = spelling.suggestion(env.settings["id"], catalogue(plugins)["env"])
            raise InputError(f"{error} Nor is it one of rlexp's own; {advice}") from None


def make_features(features: Choice, env: Choice, plugins: Plugins) -> Features:
    task = make_env(env, plugins)
    with blaming("features", features):
        used = plugins_used(plugins, env=env, features=features)
        made = build.features(features.settings, task, used)
        if isinstance(made, Table) and made.by_action and made.table.shape[1] != len(task.actions):
            raise InputError(f"each state needs {len(task.actions)} vectors", "action_rows")
        return made


@dataclass
class Draft:
    """One choice of everything, on its way to an entry."""

    env: Choice
    features: Choice
    agent: Choice
    options: Choice

    def entry(self, plugins: Plugins, to_run: bool) -> Entry:
        env, features = make_env(self.env, plugins), make_features(self.features, self.env, plugins)
        plugins = plugins_used(plugins, env=self.env, features=self.features, agent=self.agent)
        part, agent = catalogue(plugins)["agent"][self.agent.settings["name"]], self.agent.settings
        options, predicts = self.options.settings, issubclass(part, Prediction)
        with blaming("agent", self.agent):
            agent = agent | part.defaults(agent, env)
            if predicts:
                agent = self._prediction_settings(agent, env, features)
            cap = options["max_episode_steps"] or _default_cap(env, agent if predicts else None)
        with blaming("", self.options):
            budget = _budget(options, env, cap, predicts) if to_run else Count(1, "steps")
            config = Config(
                self.env.settings | ({"id": env.id} if isinstance(env, GymnasiumTask) else {}),
                self.features.settings,
                agent,
                budget,
                options["seed"],
                cap,
                _record_every(options, budget) if predicts or not env.episodic else None,
                _snapshots(options["snapshots"], budget),
                0 if predicts else options["evaluate"],
                options["visits"],
                plugins,
                env.code if isinstance(env, GymnasiumTask) else None,
            )
        problem = build.problem(config)
        with blaming("agent", self.agent):
            if problem.weight_count > limits.WEIGHTS:
                raise InputError(
                    f"a run would have more weights than the limit, {limits.WEIGHTS:,}"
                )
            part.check(agent, problem)
            if problem.prediction:
                problem.prediction.truth  # noqa: B018 - refuses a policy that has no values
        with blaming("", self.options):
            if to_run:
                _check_size(config, problem)
            metric, maximize = _metric(options["metric"], problem)
        return Entry(
            config, options["runs"], metric, maximize, options["label"], *self._spellings()
        )

    def _prediction_settings(
        self, agent: Settings, env: Environment, features: Features
    ) -> Settings:
        if isinstance(env, GymnasiumTask) and not env.mdp:
            raise InputError(f"prediction is scored against true values, and {env.id} has no table")
        agent = dict(agent)
        if isinstance(features, Table) and features.by_action:
            if "learns" not in agent:
                raise InputError("it learns state values, so the features need `rows`")
            agent["learns"] = "action_values"
        for key in ("policy", "behavior"):
            if isinstance(agent[key], str):
                agent[key] = spelling.match(agent[key], ["uniform", *env.policies]) or agent[key]
        return agent

    def _spellings(self) -> tuple[dict[str, str], tuple[str, ...]]:
        parts = {"env.": self.env, "features.": self.features, "agent.": self.agent}
        written = {f"{prefix}name": part.settings["name"] for prefix, part in parts.items()}
        swept: list[str] = []
        for prefix, part in (parts | {"": self.options}).items():
            for key, node in part.nodes.items():
                is_number = type(part.settings[key]) in (int, float)
                written[prefix + key] = spelling.tidy(node.text) if is_number else ""
            swept += sorted(prefix + key for key in part.swept)
        return written, tuple(swept)


def _default_cap(env: Environment, prediction: Settings | None) -> int | None:
    if not env.episodic:
        return None
    if prediction and env.mdp:
        from rlexp.exact.evaluation import surely_ends

        behavior = build.prediction_task(env, prediction, None).behavior
        if surely_ends(env.mdp, as_table(env, behavior)):
            return None
    return env.time_limit or DEFAULT_CAP


def _budget(options: Settings, env: Environment, cap: int | None, predicts: bool) -> Count:
    episodes, steps = options["episodes"], options["steps"]
    if episodes and steps:
        raise InputError("give either `episodes` or `steps`, not both", "steps")
    if steps:
        return Count(steps, "steps")
    if not episodes:
        raise InputError("each run needs a budget; add `episodes: 500`, or `steps: 100000`")
    if not env.episodic and not cap:
        raise InputError("the task never ends; give `steps` instead", "episodes")
    if env.episodic or predicts or not cap:
        return Count(episodes, "episodes")
    if episodes * cap > limits.BUDGET:
        raise InputError(f"a run may take at most {limits.BUDGET:,} steps", "episodes")
    return Count(episodes * cap, "steps")


def _record_every(options: Settings, budget: Count) -> int:
    every: int = options["record_every"] or -(-budget.number // DEFAULT_ROWS)
    return every


def _snapshots(written: list[str], budget: Count) -> tuple[Count, ...]:
    """Those past the budget are dropped, so that a spec can be tried at a smaller size."""
    moments = set()
    for text in written:
        amount, unit = re.match(r"(?is)(.*?)(step|episode|$)s?\s*$", text[:200]).groups()  # type: ignore[union-attr]
        try:
            number = spelling.whole_number(amount, {})
        except ValueError as error:
            raise InputError(str(error), "snapshots") from None
        if not 1 <= number <= limits.BUDGET:
            raise InputError(f"must be from 1 to {limits.BUDGET:,}", "snapshots")
        in_steps = (unit.lower() or budget.unit).startswith("step")
        moments.add(Count(number, "steps" if in_steps else "episodes"))
    within = [moment for moment in moments if moment.unit != budget.unit or moment <= budget]
    return tuple(sorted(within, key=lambda moment: (moment.unit == "episodes", moment.number)))


def _check_size(config: Config, problem: Problem) -> None:
    number, unit = config.budget
    if number // (config.record_every or (1 if unit == "episodes" else number)) > limits.ROWS:
        key = "record_every" if config.record_every else unit
        raise InputError(f"a run's CSV may have at most {limits.ROWS:,} rows", key)
    if config.visits and not (
        problem.env.space.grid or (abs(problem.features.box[:2]) < 1e300).all()
    ):
        raise InputError("counting visits needs features that have bounds", "visits")
    if (needed := run_bytes(config)) > limits.RUN_BYTES:
        raise InputError(
            f"one run would need about {needed / 2**30:,.1f} GB of memory, and the limit is "
            f"{limits.RUN_BYTES / 2**30:g}; use fewer features, snapshots or steps, or set "
            "`max_episode_steps`"
        )


def _metric(written: str | None, problem: Problem) -> tuple[str, bool]:
    """The metric, and whether more of it is better."""
    env = problem.env
    if problem.prediction:
        metrics = dict.fromkeys(("rmsve", "rms", "rmspbe", "weight_norm"), False)
    elif env.episodic:
        metrics = {env.metric: True} | {"return": True, "steps": env.survival}
    else:
        metrics = {"reward": True, "average_reward": True, "weight_norm": False}
    metric = spelling.match(written, metrics) if written else next(iter(metrics))
    if not metric:
        raise InputError(f"these runs do not record it; use one of: {', '.join(metrics)}", "metric")
    return metric, metrics[metric]
