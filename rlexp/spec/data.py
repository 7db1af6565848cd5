"""The configuration of an agent that learns from `data`."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rlexp.agents.base import Agent
from rlexp.agents.batch.base import BatchAgent
from rlexp.agents.batch.minibatches import STEP_KEYS
from rlexp.core.budget import Count
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.data.log import logged_task, logged_transitions
from rlexp.data.table import listed
from rlexp.envs.base import Environment
from rlexp.envs.logged import Logged
from rlexp.envs.policies import fixed_policy
from rlexp.features.base import Features
from rlexp.registry import build
from rlexp.registry.config import Config
from rlexp.spec import defaults
from rlexp.spec.building import blaming
from rlexp.spec.sweeps import Choice

ONLINE_KEYS = {
    "episodes": "a batch agent's budget is `iterations`; episodes to collect go under `data`",
    "steps": "a batch agent's budget is `iterations`; steps to collect go under `data`",
    "visits": "a batch agent does not act, so it has no visits to count",
}


@dataclass
class BatchDraft:
    env: Environment
    features: Features
    data: Choice | None
    agent: Choice
    options: Choice

    def completed(self, config: Config, part: type[Agent], to_run: bool) -> Config:
        """`config` has the parts as they were chosen. A spec that is only solved needs no data."""
        env, options = self.env, self.options.settings
        with blaming("agent", self.agent):
            part = part.from_data or part
            if not issubclass(part, BatchAgent):
                raise InputError(
                    f"{part.name} learns as it acts, so it takes no `data`; use fqi, lspi or "
                    "sbeed or, to evaluate a policy, fqe, lstd or batch_mc"
                )
            if to_run and not self.data:
                raise InputError(
                    f"{part.name} learns from `data`; add `data: {{episodes: 100}}`, or "
                    "`data: {file: log.csv}`"
                )
            agent = defaults.with_policies(config.agent | part.defaults(config.agent, env), env)
        with blaming("", self.options):
            for key, complaint in ONLINE_KEYS.items():
                if options[key]:
                    raise InputError(complaint, key)
            budget = Count(options["iterations"] or part.iterations, "iterations")
            snapshots = defaults.snapshots(options["snapshots"], budget, 1)
            if options["evaluate"] and not env.playable:
                raise InputError("playing a policy needs an `env`", "evaluate")
        limit = options["max_episode_steps"] or defaults.time_limit(env, None)
        data = None
        if self.data:
            with blaming("data", self.data):
                data = _checked(defaults.with_policies(self.data.settings, env), env, limit)
            with blaming("agent", self.agent):
                agent, data = _with_behavior(agent, data, env)
        if not part.takes_steps(self.features):
            agent = {key: value for key, value in agent.items() if key not in STEP_KEYS}
            config = replace(config, optimizer=None)
        return replace(
            config,
            agent=agent,
            data=data,
            budget=budget,
            max_episode_steps=limit if env.playable else None,
            record_every=options["record_every"] or 1,
            snapshots=snapshots,
            evaluate=options["evaluate"],
        )


def with_logged_spaces(task: Choice, data: Choice) -> Choice:
    if task.settings["name"] != Logged.name:
        return task
    found, given = logged_task(data.settings), {key: task.settings[key] for key in task.nodes}
    if given.keys() & {"states", "bounds"}:
        found = {key: found[key] for key in ("actions", "episodic")}
    return replace(task, settings=task.settings | found | given)


def _checked(data: Settings, env: Environment, limit: int | None) -> Settings:
    if sum(bool(data[key]) for key in ("episodes", "steps", "file")) != 1:
        raise InputError("give one of `episodes`, `steps` and `file`")
    if getattr(env, "normalization", None):
        raise InputError(
            "NormalizeObservation changes its scale as it goes, so its observations make no fixed "
            "data; remove it, and let the features' `bounds` do the scaling"
        )
    if env.columns:
        names = listed([column.name for column in env.columns])
        raise InputError(f"batch runs do not log the task's own columns ({names}); remove `info`")
    if data["behavior"] and env.actions:
        fixed_policy(env, data["behavior"], "behavior")
    if data["file"]:
        if env.actions:  # continuous ones are refused with the agent
            logged_transitions(data, env)
    elif not env.playable:
        raise InputError("collecting needs a task to play; name an `env`, or give a `file`")
    elif data["columns"]:
        raise InputError("only a `file` has columns", "columns")
    elif data["episodes"] and not limit:
        raise InputError("the task never ends; give `steps` instead", "episodes")
    return data


def _with_behavior(agent: Settings, data: Settings, env: Environment) -> tuple[Settings, Settings]:
    """An agent that uses importance ratios has a `behavior` too; it is that of the data."""
    if "behavior" not in agent:
        return agent, data | {"behavior": None if data["file"] else data["behavior"] or "uniform"}
    if agent["behavior"] and data["behavior"] and agent["behavior"] != data["behavior"]:
        raise InputError("differs from that of `data`; give it once", "behavior")
    policy, behavior = agent["policy"], agent["behavior"] or data["behavior"]
    if not data["file"]:
        behavior = behavior or policy or env.default_policies[1]
        policy = policy or env.default_policies[0]
    elif policy and not behavior:
        raise InputError(
            "weighing a log toward this policy needs the `behavior` that made it. Give that; or "
            "use fqe, which needs none; or leave `policy` out, for the log's own values",
            "policy",
        )
    policies = {"policy": policy or behavior, "behavior": behavior}
    return agent | policies, data | {"behavior": None if data["file"] else behavior}


def usual_metrics(part: type[Agent]) -> tuple[str, ...]:
    return "rmsve" if part.predicts else "discounted_return", "start_value"


def repeats_itself(config: Config) -> bool:
    """Whether every run would learn the same, so that an interval would mean nothing."""
    part, features = build.agent_class(config), build.problem(config).features
    on_file = config.data and config.data["file"]
    return bool(on_file and issubclass(part, BatchAgent) and not part.is_random(features))


def data_notes(config: Config) -> list[str]:
    if not (config.data and config.data["file"]):
        return []
    env = build.problem(config).env
    log = logged_transitions(config.data, env)
    counts = zip(env.actions, np.bincount(log.action, minlength=len(env.actions)), strict=True)
    notes = [
        f"{Path(config.data['file'].path).name} has {len(log):,} transitions, of which "
        f"{log.terminated.sum():,} terminate. Its actions are "
        f"{listed([f'{action} ({count:,})' for action, count in counts])}.",
        "A learner with nothing random about it has one run on a file, and no interval."
        if repeats_itself(config)
        else "Runs on one file differ only in the learner's random numbers, so their intervals "
        "leave out the luck of the data.",
    ]
    if not env.playable:
        notes.append(
            "With no `env`, no policy is played. start_value is each learner's own estimate, and "
            "a higher one is no sign of a better policy, so nothing is ranked."
        )
    return notes
