"""From a spec's layers to its entries: the product of all sweeps, in every case."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path
from typing import Any

from rlexp.agents.base import Agent
from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.envs.logged import Logged
from rlexp.registry.catalogue import KINDS, Kind, catalogue
from rlexp.registry.plugins import Plugins
from rlexp.spec import user_code
from rlexp.spec.building import Refusal, blaming, make_env, make_features
from rlexp.spec.data import with_logged_spaces
from rlexp.spec.entries import Entry
from rlexp.spec.layers import Layer
from rlexp.spec.names import KeyUsage, LayerReader
from rlexp.spec.options import HEADING, Options
from rlexp.spec.resolve import Draft
from rlexp.spec.sweeps import Choice, Sweeper
from rlexp.spec.tree import Keys, Node, check_count, from_python

MOST_REFUSALS = 500  # a fault in every configuration of a large sweep is not worth waiting for
MOST_STORED_VALUES = 30 * limits.SPEC_VALUES  # each configuration stores its own tables


class Expansion:
    """Faults go to `errors`, and whatever they leave readable is still checked."""

    def __init__(
        self, root: Node, folder: Path, plugins: Plugins, errors: list[str], to_run: bool
    ) -> None:
        self.root, self.folder, self.plugins = root, folder, plugins
        self.errors, self.to_run = errors, to_run
        self.sweeper = Sweeper(folder, errors)
        self.usage = KeyUsage(catalogue(plugins))
        self.reader = LayerReader(self.usage, errors)
        self.tasks: list[tuple[Choice, Choice | None]] = []  # each task, with its features
        self.common: set[str] = set()  # the parts' keys that are given to every case

    def entries(self, cases: Node | None, overrides: Node) -> list[Entry]:
        drafts: list[Draft] = []
        for layer in self._layers(cases, overrides):
            for draft in self._drafts(layer):
                drafts.append(draft)
                check_count(len(drafts), self.root.where)
        self.errors.extend(self.usage.unused())
        _check_totals(drafts, self.root.where)
        if not drafts:
            self._try_tasks()
        twins: dict[object, list[Entry]] = {}
        for draft in drafts:
            if len(self.errors) > MOST_REFUSALS:
                break
            with self._collecting():
                entry = self._entry(draft)
                for key, span in entry.ranges.items():
                    for end in span.bounds:
                        entry.varied({key: span.exactly(end)})
                twins.setdefault((entry.config.name, *entry.ranges.items()), []).append(entry)
        return _showing_untaken([self._merged(same) for same in twins.values()], self.common)

    def _entry(self, draft: Draft) -> Entry:
        nodes = dict(draft.options.nodes)
        for kind in KINDS:
            if choice := getattr(draft, kind):
                given = {"name": Node(choice.settings["name"], choice.where)} | choice.nodes
                nodes |= {f"{kind}.{key}": node for key, node in given.items()}
        plugins = self._plugins_for(draft.env)
        entry = self._tried(draft, plugins)
        if copy := user_code.own_copy(entry.config):
            entry = self._tried(draft, replace(plugins, copy=copy))
        return replace(entry, nodes=nodes, reread=self._reread)

    def _tried(self, draft: Draft, plugins: Plugins) -> Entry:
        chosen = {kind: choice for kind in KINDS if (choice := getattr(draft, kind))}
        with user_code.plugins_used(plugins, **chosen).active():
            entry = draft.entry(plugins, self.to_run)
            return replace(entry, config=user_code.with_inputs(entry.config, self.to_run))

    def _reread(self, nodes: Keys) -> Entry:
        """The entry that has one value for each of these dotted keys."""
        layer = Layer()
        for dotted, node in nodes.items():
            kind, _, key = dotted.partition(".")
            keys = layer.parts.setdefault(kind, [{}])[0] if kind in KINDS else layer.options
            keys[key or dotted] = node
        again = Expansion(self.root, self.folder, self.plugins, [], self.to_run)
        if drafts := list(again._drafts(layer)):
            return self._entry(drafts[0])
        raise Refusal("\n".join(again.errors))

    def _layers(self, cases: Node | None, overrides: Node) -> Iterator[Layer]:
        where = self.root.where
        base = Layer().under(self.reader.layer(self.root, [*HEADING, "cases"]), where)
        top = self.reader.layer(overrides, HEADING)
        if not cases:
            yield base.under(top, where)
            return
        if not cases.children() or not all(isinstance(c.value, dict) for c in cases.children()):
            self.errors.append(f"{cases.where}: cases: needs a list of partial specs")
            return
        check_count(len(cases.children()), cases.where)
        for kind, alternatives in [*base.parts.items(), *top.parts.items()]:
            self.common |= {f"{kind}.{key}" for keys in alternatives for key in keys}
        for case in cases.children():
            layer = base.under(self.reader.layer(case, is_case=True).relabelled(top), case.where)
            self.usage.offer_all(layer)  # an override must not make a case's key a fault
            yield layer.under(top, where)

    def _drafts(self, layer: Layer) -> Iterator[Draft]:
        for preferred, agents in groupby(layer.parts.get("agent", [{}]), self._preferred):
            parts: dict[Any, list[Keys]] = layer.parts | {"agent": list(agents)}
            for kind, defaults in ({"optimizer": {"name": "sgd"}, **preferred}).items():
                under = from_python(defaults, self.root.where).value
                parts[kind] = [_over(under, keys) for keys in parts.get(kind, [{}])]
            given = "data" in parts
            for data in self._choices("data", parts["data"], {}) if given else [None]:
                yield from self._product(Layer(layer.options, parts), data)

    def _preferred(self, agent: Keys) -> Mapping[Any, Settings]:
        """An agent's own defaults for other parts count as written, so tables show them."""
        return self._agent(agent).preferred

    def _agent(self, keys: Keys) -> type[Agent]:
        return self.usage.catalogue["agent"][keys["name"].value] if "name" in keys else Agent

    def _product(self, layer: Layer, data: Choice | None) -> Iterator[Draft]:
        optimizers = self._choices("optimizer", layer.parts["optimizer"], {})
        options = self.sweeper.choices("", layer.options, Options.parameters(), self.root.where, {})
        pairs: list[tuple[Choice | None, Choice | None]] = []
        for env in _or_gap(self._tasks(layer, data)):
            alternatives = self._with_default("features", layer, env)
            pairs += [(env, f) for f in _or_gap(self._choices("features", alternatives, {}))]
            check_count(len(self.tasks) + len(pairs), self.root.where)
        self.tasks += [(env, features) for env, features in pairs if env]
        for env, features in pairs:
            tilings = features.settings.get("tilings") if features else 1
            alternatives = self._with_default("agent", layer, env)
            agents = self._choices("agent", alternatives, {"tilings": tilings} if tilings else {})
            if env and features:
                yield from (
                    Draft(env, features, *rest, data)
                    for rest in product(agents, optimizers, options)
                )

    def _tasks(self, layer: Layer, data: Choice | None) -> list[Choice]:
        """A file gives the spaces of the task `log`, or those of them that the spec leaves out."""
        alternatives = layer.parts.get("env", [{}])
        if not (data and data.settings["file"]):
            return self._choices("env", alternatives, {})
        tasks: list[Choice] = []
        for keys in alternatives:
            keys = {"name": Node(Logged.name, data.where)} | keys
            for task in self._choices("env", [keys], {}):
                with self._collecting(), blaming("data", data):
                    tasks.append(with_logged_spaces(task, data))
        return tasks

    def _with_default(self, kind: Kind, layer: Layer, env: Choice | None) -> list[Keys]:
        """Features, and the agent of a spec that is only solved, may go unnamed."""
        alternatives = layer.parts.get(kind, [{}])
        if all("name" in keys for keys in alternatives) or (kind == "agent" and self.to_run):
            return alternatives
        with self._collecting():
            if env:
                task = make_env(env, self._plugins_for(env))
                if kind == "features":
                    agent = self._agent(layer.parts["agent"][0])
                    usual = "tabular" if task.space.grid else agent.default_features or "tiles"
                    name = task.default_features or usual
                else:
                    discounted = task.episodic or task.gamma or "gamma" in alternatives[0]
                    name = "td" if discounted else "differential_td"
                return [{"name": Node(name, env.where)} | keys for keys in alternatives]
        self.usage.misnamed.add(kind)
        return []

    def _choices(self, kind: Kind, alternatives: list[Keys], variables: Settings) -> list[Choice]:
        choices = []
        for keys in alternatives:
            if "name" not in keys:
                place = next(iter(keys.values()), self.root)
                self.reader.misname(kind, place, "needs a name; `rlexp list` shows them all")
                continue
            name, taken = keys["name"], self.usage.offer(kind, keys)
            declared = self.usage.catalogue[kind][name.value].parameters()
            if "alpha" in declared and not self.to_run:
                taken.setdefault("alpha", Node(1, name.where))
            for choice in self.sweeper.choices(f"{kind}.", taken, declared, name.where, variables):
                choices.append(replace(choice, settings={"name": name.value} | choice.settings))
            check_count(len(choices), name.where)
        return choices

    def _try_tasks(self) -> None:
        """With no draft to build them, their faults would go unreported."""
        for env, features in self.tasks:
            with self._collecting():
                plugins = self._plugins_for(env)
                make_env(env, plugins)
                if features:
                    make_features(features, env, plugins)

    def _merged(self, twins: list[Entry]) -> Entry:
        """Entries with one configuration are run once, under all of their labels."""
        first = twins[0]
        if len(metrics := dict.fromkeys(twin.metric for twin in twins)) > 1:
            self.errors.append(
                f"{self.root.where}: metric: cases differ only in scoring by "
                f"{' and '.join(metrics)}; keep one, and rerun with --set metric=..., "
                "which recomputes nothing"
            )
        label = " = ".join(dict.fromkeys(twin.label for twin in twins if twin.label))
        return replace(first, runs=max(twin.runs for twin in twins), label=label or None)

    def _plugins_for(self, env: Choice) -> Plugins:
        try:
            return user_code.for_task(self.plugins, env.settings)
        except InputError as error:
            raise Refusal(f"{env.where}: env: {error}") from None

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.errors.append(str(refusal))


def _showing_untaken(entries: list[Entry], keys: set[str]) -> list[Entry]:
    """A key that is given to every case, and that only some take, is shown like a swept one."""
    untaken = {key for key in keys if any(key not in entry.written for entry in entries)}
    return [
        replace(entry, swept=tuple(sorted({*entry.swept, *(untaken & entry.written.keys())})))
        for entry in entries
    ]


def _over(defaults: Keys, keys: Keys) -> Keys:
    """Defaults are for the part that they name, and for one that has no name."""
    same = "name" not in keys or keys["name"].value == defaults["name"].value
    return defaults | keys if same else keys


def _or_gap(choices: Sequence[Choice]) -> Sequence[Choice | None]:
    """A part that has failed leaves a gap, so that the others are still checked."""
    return choices or [None]


def _check_totals(drafts: list[Draft], where: str) -> None:
    if sum(draft.options.settings["runs"] for draft in drafts) > limits.RUNS:
        raise InputError(f"{where}: more runs in all than the limit, {limits.RUNS:,}")
    if sum(draft.size for draft in drafts) > MOST_STORED_VALUES:
        raise InputError(
            f"{where}: its tables, stored with each of {len(drafts):,} configurations, pass the "
            f"limit of {MOST_STORED_VALUES:,} values; put a large task in an .npz file"
        )
