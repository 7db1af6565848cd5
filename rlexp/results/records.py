"""A stored configuration, as plain data that needs none of its parts to be understood."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args

from rlexp.core import columns
from rlexp.core.budget import Count, Unit
from rlexp.core.columns import Column
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings
from rlexp.registry.config import PLAIN_SGD
from rlexp.spec import spelling
from rlexp.spec.entries import Entry

PARTS = ("env", "features", "agent", "optimizer", "data")
FRESH_SEEDS = 2**63  # added to a winner's seed: no spec can ask for these, so none was tuned on
RECORDING_KEYS = (
    "snapshots",
    "evaluate",
    "visits",
)  # they add to a run's files and change no score


@dataclass(frozen=True, eq=False)
class Record:
    config: str  # the folder's name
    settings: Settings
    runs: int  # asked for, which may be more than are finished
    metric: str
    maximize: bool
    label: str | None = None
    written: dict[str, str] = field(default_factory=dict)  # the keys given; numbers as spelled
    swept: Sequence[str] = ()
    files: dict[str, str] = field(default_factory=dict)  # where each input was, by its hash
    score_range: Sequence[float] | None = None  # the worst score and the best
    columns: Sequence[Column] = ()  # of a run's CSV, in its order
    predicts: bool = False  # whether it learns the values of a given policy
    folder: str = ""  # in which the user's code ran
    notes: Sequence[str] = ()  # about its environment and features

    def __post_init__(self) -> None:
        """Columns are stored as plain data, and format 1 did not store them."""
        if not self.columns:
            vars(self)["predicts"] = "behavior" in self.settings["agent"]
        declared: Sequence[Any] = self.columns or _format_1_columns(self)
        vars(self)["columns"] = [Column(**c) if isinstance(c, dict) else c for c in declared]

    @classmethod
    def of(cls, entry: Entry) -> Self:
        config = entry.config
        files = {digest: path for path, digest in config.plugins.digests.items()}
        shown = entry.label, entry.written, sorted(entry.swept)
        scoring = entry.runs, entry.metric, entry.maximize
        return cls(
            config.name,
            config.settings,
            *scoring,
            *shown,
            files,
            entry.score_range,
            entry.columns,
            entry.predicts,
            config.plugins.folder if files else "",
            notes=list(entry.notes),
        )

    def as_json(self) -> Settings:
        usual = vars(Column(""))
        columns = [{k: v for k, v in vars(c).items() if v != usual[k]} for c in self.columns]
        return {item.name: getattr(self, item.name) for item in fields(self)} | {"columns": columns}

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    @property
    def ranks(self) -> bool:
        """False if its metric is the agent's own estimate, which no other's compares with."""
        column = self.column(self.metric)
        return not (column and "agent." in column.depends_on)

    @cached_property
    def flat(self) -> Settings:
        """Every setting under its dotted key. A Gymnasium task is named by its id."""
        parts = self.settings | {"optimizer": self.settings.get("optimizer") or PLAIN_SGD}
        if "data" in parts and "alpha" not in parts["agent"]:  # it takes no gradient steps
            del parts["optimizer"]
        flat = {f"{part}.{k}": value for part in PARTS for k, value in parts.get(part, {}).items()}
        flat |= {key: value for key, value in self.settings.items() if key not in PARTS}
        flat.pop("data.name", None)  # there is only one
        flat["env.name"] = flat.pop("env.id", flat["env.name"])
        return flat | {
            f"env.kwargs.{k}": v for k, v in (flat.pop("env.kwargs", None) or {}).items()
        }

    @property
    def budget(self) -> Count:
        unit = next(unit for unit in get_args(Unit) if unit in self.settings)
        return Count(self.settings[unit], unit)

    @property
    def is_fresh(self) -> bool:
        """Whether it repeats a winner on seeds that had no part in picking it."""
        return bool(self.settings["seed"] >= FRESH_SEEDS)

    def cell(self, key: str) -> Any:
        """The setting as a table holds it: a number, text, or None."""
        if key == "plugins":
            versions = (f"{Path(path).name}@{digest[:8]}" for digest, path in self.files.items())
            return " ".join(versions)
        value: Any = self.label if key == "label" else self.flat.get(key)
        if isinstance(value, dict) and value.keys() == {"table"}:
            return self._policy_name(key)
        if key == "data.file" and value:
            return f"{self.written.get(key, '')}@{value['sha256'][:8]}"
        return json.dumps(value) if isinstance(value, list | dict) else value

    def _policy_name(self, key: str) -> str:
        """A table without a name is told from others by its checksum."""
        table = self.flat[key]
        names = (self.written.get(k) for k in (key, "agent.policy") if self.flat.get(k) == table)
        return next(filter(None, names), f"table #{zlib.crc32(json.dumps(table).encode()):08x}")

    @cached_property
    def multiples(self) -> dict[str, spelling.Multiple]:
        """The settings that were written as multiples of others, as in `beta: 4*alpha`."""
        found = {
            key: spelling.multiple(text, {"tilings": 1})
            for key, text in self.written.items()
            if isinstance(self.flat.get(key), int | float)
        }
        return {key: multiple for key, multiple in found.items() if multiple}

    def choice(self, key: str) -> Any:
        """What was chosen for a key: a multiple such as `4*alpha`, or else its value."""
        if isinstance(value := self.flat.get(key), dict):  # whatever name it is shown under
            return json.dumps(value)
        return self.multiples.get(key) or self.cell(key)

    def shown(self, key: str) -> str:
        """The setting as the user wrote it, cut short if it is a table."""
        value = self.cell(key)
        text = self.written.get(key) if isinstance(value, int | float) else None
        if not text:
            text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
        return text if len(text) <= 40 or key == "label" else f"{text[:26]}… #{self.config[-4:]}"

    def title(self, keys: Iterable[str]) -> str:
        """Such as `sarsa, alpha 0.5/8`."""
        words = [
            text if key == "label" or key.endswith(".name") else f"{key.rpartition('.')[2]} {text}"
            for key in keys
            if (text := self.shown(key))
        ]
        return ", ".join(words) or str(self.flat["agent.name"])

    def apart_from(self, *keys: str) -> str:
        """Equal for records that differ only in these keys and in `RECORDING_KEYS`."""
        ignored = {*keys, *RECORDING_KEYS}
        chosen = self.flat | self.multiples
        return json.dumps({k: v for k, v in chosen.items() if k not in ignored}, sort_keys=True)

    @cached_property
    def question(self) -> str:
        """Equal for records whose scores can be ranked together."""
        keys = ["episodes", "steps", "iterations", "max_episode_steps", "code", "plays_out"]
        if self.predicts:
            keys += ["agent.gamma", "agent.policy", "agent.behavior", "record_every"]
        task = {k: v for k, v in self.flat.items() if k in keys or k.startswith("env.")}
        # A key that an earlier release did not write is the same as one that is off.
        task = {k: v for k, v in task.items() if k.count(".") > 1 or v not in (None, False)}
        task.pop("env.from_table", None)
        if (column := self.column(self.metric)) and (prefixes := tuple(column.depends_on)):
            task |= {k: v for k, v in self.flat.items() if k.startswith(prefixes) and v}
        action_values = self.flat.get("agent.learns") == "action_values"
        return json.dumps([task, self.metric, action_values], sort_keys=True)


def _format_1_columns(record: Record) -> Sequence[Column]:
    if record.predicts:
        return columns.STEP if record.budget.unit == "steps" else columns.EPISODE, *columns.ERRORS
    if record.settings["record_every"]:
        return columns.STEP, columns.REWARD, columns.AVERAGE_REWARD, columns.WEIGHT_NORM
    balances = spelling.word(record.flat["env.name"]).startswith(("cart_pole", "cartpole"))
    survival = record.maximize if record.metric == "steps" else balances
    return columns.EPISODE, columns.steps_column(survival), columns.RETURN, columns.END


def check_ranked(records: Iterable[Record]) -> None:
    for record in records:
        if not record.ranks:
            raise InputError(
                f"{record.metric} is each learner's own estimate, so none can be called best by "
                "it; that takes an `env` in which to play their policies"
            )


def varying_keys(records: Sequence[Record]) -> list[str]:
    """The keys that tell the records apart, leaving out defaults that follow from other keys.

    A given key that only some of them take is among these, even if it has one value.
    """
    given = {key for record in records for key in record.written}
    given |= {"code", "plugins", "numerics", "plays_out"}
    keys = [
        key
        for key in dict.fromkeys(key for record in records for key in record.flat)
        if key in given or key.startswith("env.kwargs.")
        if len({record.choice(key) for record in records}) > 1
    ]
    if {"episodes", "steps"} <= {record.budget.unit for record in records}:
        keys += [key for key in ("episodes", "steps") if key not in keys]
    for key in ("code", "plugins", "plays_out"):  # these matter only where nothing else differs
        rest = [other for other in keys if other != key]
        if len({tuple(map(record.cell, rest)) for record in records}) == len(records):
            keys = rest
    return ["label", *keys] if len({record.label for record in records}) > 1 else keys


def swept_keys(records: Sequence[Record]) -> list[str]:
    """The columns of the summary: what varies, and what was written as a list of one."""
    listed = (key for record in records for key in record.swept if key in record.flat)
    return list(dict.fromkeys([*varying_keys(records), *listed]))


def naming_keys(records: Sequence[Record]) -> list[str]:
    """The keys for titles and legends. A label stands for all that its case fixes."""
    keys = varying_keys(records)
    if "label" not in keys or not all(record.label for record in records):
        return keys
    cases = grouped(records, lambda record: record.label)
    within = {key for case in cases for key in varying_keys(case)}
    listed = {key for r in records for key in r.swept if not isinstance(r.flat.get(key), list)}
    within |= {key for key in listed if not all(key in record.flat for record in records)}
    return [key for key in keys if key == "label" or key in within]


def grouped(records: Iterable[Record], key: Any) -> list[list[Record]]:
    """The records with each value of `key(record)`, in the order of first appearance."""
    groups: dict[Any, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return list(groups.values())


def comparable(records: Iterable[Record]) -> list[list[Record]]:
    """Groups with the same task, budget and metric. Only within one may scores be ranked."""
    return grouped(records, lambda record: record.question)
