"""Reading a spec: all of its errors are reported at once, and nothing is written."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from rlexp.assembly.catalogue import Kind, catalogue
from rlexp.assembly.plugins import attach, find_plugin, local_module
from rlexp.core import limits
from rlexp.core.errors import InputError
from rlexp.core.parts import Attachment, Settings
from rlexp.spec import spelling
from rlexp.spec.bundled import find_spec
from rlexp.spec.entries import Entry, Spec
from rlexp.spec.layers import Keys, Layer, LayerReader, check_count
from rlexp.spec.options import HEADING, Options
from rlexp.spec.overrides import Override, override_layer
from rlexp.spec.resolve import Draft, Refusal, make_env, make_features
from rlexp.spec.sweeps import Choice, Sweeper
from rlexp.spec.tree import Node, from_python, from_yaml

Source = str | Path | Mapping[str, Any]
MOST_ERRORS = 30
EXAMPLE = "`env: mountain_car`, `agent: {name: sarsa, alpha: 0.1/8}` and `episodes: 500`"


def load_spec(source: Source, overrides: Sequence[Override] = (), to_run: bool = True) -> Spec:
    """A spec that is only to be solved needs no agent, step size or budget."""
    errors: list[str] = []
    if isinstance(source, Mapping):
        stem, folder, root = "experiment", Path(), from_python(source, "spec")
    else:
        path = find_spec(source)
        stem, folder, root = path.stem, path.parent, from_yaml(_content(path), str(path), errors)
    if not isinstance(root.value, dict):
        what = "this is not a mapping of keys" if root.value else "the spec is empty"
        raise InputError(f"{root.where}: {what}; a spec has lines such as {EXAMPLE}")

    expansion = _Expansion(root, override_layer(overrides, errors), folder, errors, to_run)
    entries = expansion.entries()
    if errors:
        distinct = list(dict.fromkeys(errors))
        more = [f"and {len(distinct) - MOST_ERRORS:,} more"] * (len(distinct) > MOST_ERRORS)
        raise InputError("\n".join(distinct[:MOST_ERRORS] + more))
    text = io.StringIO()
    yaml.dump(
        _plain(root),
        text,
        yaml.CSafeDumper,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
    )
    text.writelines(f"# overridden: {key} = {value}\n" for _, key, value in overrides)
    heading = expansion.heading
    return Spec(heading["name"] or stem, heading["description"] or "", text.getvalue(), entries)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limits.SPEC_BYTES:
        raise InputError(f"{path}: larger than the limit of {limits.SPEC_BYTES:,} bytes")
    return content


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(item) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return [_plain(item) for item in node.value]
    if node.bare and node.text.replace(".", "", 1).removeprefix("-").isdecimal():
        return float(node.text) if "." in node.text else int(node.text[:100])
    return (
        node.value.encode(errors="replace").decode() if isinstance(node.value, str) else node.value
    )


def _or_none(choices: Sequence[Choice]) -> Sequence[Choice | None]:
    """A part that has failed leaves a gap, so that the others are still checked."""
    return choices or [None]


class _Expansion:
    def __init__(
        self, root: Node, top: Node, folder: Path, errors: list[str], to_run: bool
    ) -> None:
        self.root, self.top, self.folder, self.errors = root, top, folder, errors
        self.to_run = to_run
        self.sweeper = Sweeper(folder, errors)
        self.heading = self._heading()
        self.plugins = self._plugins()

    def entries(self) -> list[Entry]:
        self.reader = LayerReader(catalogue(self.plugins), self.errors)
        drafts: list[Draft] = []
        parts: list[tuple[Choice, Choice | None]] = []
        for layer in self._layers():
            for draft in self._drafts(layer, parts):
                drafts.append(draft)
                check_count(len(drafts), self.root.where)
            check_count(len(parts) // 2, self.root.where)
        self.reader.report_unclaimed()
        if sum(draft.options.settings["runs"] for draft in drafts) > limits.RUNS:
            raise InputError(f"{self.root.where}: more runs in all than the limit, {limits.RUNS:,}")

        for env, features in parts if not drafts else ():  # their faults would go unreported
            with self._collecting():
                plugins = self._plugins_for(env)
                make_features(features, env, plugins) if features else make_env(env, plugins)
        entries: dict[str, Entry] = {}
        for draft in drafts:
            with self._collecting():
                entry = draft.entry(self._plugins_for(draft.env), self.to_run)
                twin = entries.setdefault(entry.config.name, entry)
                entries[entry.config.name] = replace(twin, runs=max(twin.runs, entry.runs))
        return list(entries.values())

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.errors.append(str(refusal))

    def _top_level(self, key: str) -> Node | None:
        given = [*self.root.value.items(), *self.top.value.items()]
        return next((node for name, node in reversed(given) if spelling.word(name) == key), None)

    def _heading(self) -> Settings:
        keys = {key: node for key in HEADING if (node := self._top_level(key)) and node.value != ""}
        choices = self.sweeper.choices("", keys, HEADING, self.root.where, {})
        return choices[0].settings if choices else {"plugins": []}

    def _plugins(self) -> tuple[Attachment, ...]:
        node = self._top_level("plugins")
        try:
            plugins = tuple(find_plugin(name, self.folder) for name in self.heading["plugins"])
            catalogue(plugins)
        except InputError as error:
            raise InputError(f"{(node or self.root).where}: plugins: {error}") from None
        return plugins

    def _plugins_for(self, env: Choice) -> tuple[Attachment, ...]:
        """The module of `module:Id`, if it is a local file, travels as a plugin does."""
        module, colon, _ = env.settings.get("id", "").partition(":")
        if not colon or not (path := local_module(module, self.folder)):
            return self.plugins
        try:
            plugins = tuple(dict.fromkeys([*self.plugins, attach(path)]))
            catalogue(plugins)
        except InputError as error:
            raise Refusal(f"{env.where}: env: {error}") from None
        return plugins

    def _layers(self) -> Iterator[Layer]:
        where, cases = self.root.where, self._top_level("cases")
        base = self.reader.layer(self.root, [*HEADING, "cases"])
        top = self.reader.layer(self.top, HEADING)
        if not cases:
            yield Layer().under(base, where).under(top, where)
        elif not cases.children() or not all(isinstance(c.value, dict) for c in cases.children()):
            self.errors.append(f"{cases.where}: cases: needs a list of partial specs")
        else:
            check_count(len(cases.children()), cases.where)
            for case in cases.children():
                yield base.under(self.reader.layer(case), case.where).under(top, where)

    def _drafts(self, layer: Layer, parts: list[tuple[Choice, Choice | None]]) -> Iterator[Draft]:
        where = self.root.where
        options = self.sweeper.choices("", layer.options, Options.parameters(), where, {})
        pairs: list[tuple[Choice | None, Choice | None]] = []
        for env in _or_none(self._choices("env", layer.parts.get("env", [{}]), {})):
            parts += [(env, None)] if env else []
            alternatives = self._with_default("features", layer, env)
            pairs += [(env, f) for f in _or_none(self._choices("features", alternatives, {}))]
            check_count(len(pairs), where)
        for env, features in pairs:
            parts += [(env, features)] if env and features else []
            tilings = features.settings.get("tilings") if features else 1
            alternatives = self._with_default("agent", layer, env)
            agents = self._choices("agent", alternatives, {"tilings": tilings} if tilings else {})
            if env and features:
                yield from (Draft(env, features, *rest) for rest in product(agents, options))

    def _with_default(self, kind: Kind, layer: Layer, env: Choice | None) -> list[Keys]:
        """Features, and the agent of a spec that is only solved, may go unnamed."""
        alternatives = layer.parts.get(kind, [{}])
        if all("name" in keys for keys in alternatives) or (kind == "agent" and self.to_run):
            return alternatives
        with self._collecting():
            if env:
                task = make_env(env, self._plugins_for(env))
                if kind == "features":
                    name = task.default_features or ("tabular" if task.space.grid else "tiles")
                else:
                    discounted = task.episodic or task.gamma or "gamma" in alternatives[0]
                    name = "td" if discounted else "differential_td"
                return [{"name": Node(name, env.where)} | keys for keys in alternatives]
        self.reader.misnamed.add(kind)
        return []

    def _choices(self, kind: Kind, alternatives: list[Keys], variables: Settings) -> list[Choice]:
        choices = []
        for keys in alternatives:
            if "name" not in keys:
                self.reader.misnamed.add(kind)
                where = next(iter(keys.values()), self.root).where
                self.errors.append(f"{where}: {kind}: needs a name; `rlexp list` shows them all")
                continue
            name, taken = keys["name"], self.reader.claim(kind, keys)
            declared = catalogue(self.plugins)[kind][name.value].parameters()
            if "alpha" in declared and not self.to_run:
                taken.setdefault("alpha", Node(1, name.where))
            for choice in self.sweeper.choices(f"{kind}.", taken, declared, name.where, variables):
                choices.append(replace(choice, settings={"name": name.value} | choice.settings))
            check_count(len(choices), name.where)
        return choices
