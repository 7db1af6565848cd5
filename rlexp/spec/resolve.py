"""From one choice of everything to a configuration, or to the reason that it cannot work."""

from dataclasses import dataclass, replace
from pathlib import Path

from rlexp.agents.base import Agent
from rlexp.core.budget import Count
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment, Settings
from rlexp.engine.start import columns_of
from rlexp.envs.base import Environment
from rlexp.envs.logged import NO_DYNAMICS
from rlexp.features.base import Features
from rlexp.registry import build
from rlexp.registry.catalogue import catalogue
from rlexp.registry.config import PLAIN_SGD, Config
from rlexp.registry.plugins import Plugins
from rlexp.spec import checks, defaults, spelling
from rlexp.spec.bounds import bounds_notes
from rlexp.spec.building import blaming, make_env, make_features
from rlexp.spec.data import BatchDraft, data_notes, repeats_itself, usual_metrics
from rlexp.spec.entries import Entry
from rlexp.spec.sweeps import Choice
from rlexp.spec.user_code import plugins_used, task_code


@dataclass
class Draft:
    """One choice of everything, on its way to an entry."""

    env: Choice
    features: Choice
    agent: Choice
    optimizer: Choice
    options: Choice
    data: Choice | None = None

    @property
    def size(self) -> int:
        """How many of the spec's values its configuration holds."""
        parts = self.env, self.features, self.agent
        return sum(node.size for part in parts for node in part.nodes.values())

    def entry(self, plugins: Plugins, to_run: bool) -> Entry:
        config, options = self._config(plugins, to_run), self.options.settings
        problem = build.problem(config)
        with blaming("agent", self.agent):
            checks.check_agent(config, problem)
            columns = columns_of(config)
            checks.check_column_names(columns)
        part = build.agent_class(config)
        if config.optimizer:
            with blaming("optimizer", self.optimizer):
                part.check_optimizer(config.agent, build.optimizer_class(config))
        with blaming("", self.options):
            if to_run:
                checks.check_size(config, problem)
            usual = usual_metrics(part) if part.learns_from_data else [problem.env.metric]
            metric = defaults.metric(options["metric"], columns, usual)
            checks.check_score_range(options["score_range"], metric)
        env, features = problem.env, problem.features
        return Entry(
            config,
            1 if repeats_itself(config) else options["runs"],
            metric.name,
            metric.maximize,
            options["label"],
            *self._spellings(),
            score_range=options["score_range"],
            columns=columns,
            predicts=problem.prediction is not None,
            notes=(
                *env.notes(),
                *features.notes(),
                *bounds_notes(env, features),
                *data_notes(config),
            ),
        )

    def _config(self, plugins: Plugins, to_run: bool) -> Config:
        env = make_env(self.env, plugins)
        code = task_code(env, self.env.settings, plugins_used(plugins, env=self.env))
        features = make_features(self.features, self.env, plugins)
        plugins = plugins_used(
            plugins,
            env=self.env,
            features=self.features,
            agent=self.agent,
            optimizer=self.optimizer,
        )
        part: type[Agent] = catalogue(plugins)["agent"][self.agent.settings["name"]]
        options = self.options.settings
        chosen = Config(
            env=self.env.settings | env.resolved(),
            features=self.features.settings | features.resolved(),
            agent=self.agent.settings,
            budget=Count(1, "steps"),
            seed=options["seed"],
            optimizer=None if self.optimizer.settings == PLAIN_SGD else self.optimizer.settings,
            plugins=plugins,
            code=code,
        )
        if self.data or part.learns_from_data:
            draft = BatchDraft(env, features, self.data, self.agent, self.options)
            return draft.completed(chosen, part, to_run)
        return self._online(chosen, env, features, part, to_run)

    def _online(
        self, chosen: Config, env: Environment, features: Features, part: type[Agent], to_run: bool
    ) -> Config:
        options, predicts = self.options.settings, part.predicts
        with blaming("env", self.env):
            if not env.playable:
                raise InputError(NO_DYNAMICS)
        with blaming("agent", self.agent):
            agent = self.agent.settings | part.defaults(self.agent.settings, env)
            if predicts:
                agent = _prediction_settings(agent, env, features)
            time_limit = options["max_episode_steps"] or defaults.time_limit(
                env, agent if predicts else None
            )
            if predicts and not build.prediction_problem(env, agent, time_limit).off_policy:
                agent["behavior"] = agent["policy"]  # however each was written
        with blaming("", self.options):
            budget = (
                defaults.budget(options, env, time_limit, predicts) if to_run else chosen.budget
            )
            # Episodes of a task that never ends are counted in steps, and so is all that follows.
            scale = max(budget.number // (options["episodes"] or budget.number), 1)
            snapshots = defaults.snapshots(options["snapshots"], budget, scale)
        if agent.get("decay_over"):
            agent["decay_over"] *= scale
        every_episode = env.episodic and not predicts
        return replace(
            chosen,
            agent=agent,
            budget=budget,
            max_episode_steps=time_limit,
            record_every=None if every_episode else defaults.record_every(options, budget, scale),
            snapshots=snapshots,
            evaluate=0 if predicts else options["evaluate"],
            visits=options["visits"],
            plays_out=(every_episode and budget.unit == "steps" and to_run) or None,
        )

    def _spellings(self) -> tuple[dict[str, str], tuple[str, ...]]:
        parts = {
            "env.": self.env,
            "features.": self.features,
            "agent.": self.agent,
            "optimizer.": self.optimizer,
            **({"data.": self.data} if self.data else {}),
        }
        written = {f"{prefix}name": part.settings["name"] for prefix, part in parts.items()}
        swept: list[str] = []
        for prefix, part in (parts | {"": self.options}).items():
            for key, node in part.nodes.items():
                value = part.settings[key]
                is_number = type(value) in (int, float)
                written[prefix + key] = spelling.tidy(node.text) if is_number else _name(value)
            swept += sorted(prefix + key for key in part.swept)
        return written, tuple(swept)


def _name(value: object) -> str:
    """The name of a file or of a policy's table. It is only shown, so it changes no folder."""
    if isinstance(value, Attachment):
        return Path(value.path).name
    return str(value.get("name", "")) if isinstance(value, dict) and "table" in value else ""


def _prediction_settings(agent: Settings, env: Environment, features: Features) -> Settings:
    env.check_true_values()
    agent = dict(agent)
    if "learns" not in agent:
        features.check_state_values()
    elif features.by_action:
        agent["learns"] = "action_values"
    return defaults.with_policies(agent, env)
