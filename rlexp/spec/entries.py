"""What a spec comes to: configurations, each with the way it is to be run and shown."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rlexp.core.columns import Column
from rlexp.registry.config import Config
from rlexp.spec import spelling
from rlexp.spec.ranges import Range
from rlexp.spec.tree import Keys, Node


@dataclass(frozen=True)
class Entry:
    config: Config
    runs: int
    metric: str
    maximize: bool
    label: str | None = None
    written: dict[str, str] = field(default_factory=dict)  # each given key's spelling
    swept: tuple[str, ...] = ()
    score_range: tuple[float, float] | None = None
    columns: tuple[Column, ...] = ()
    predicts: bool = False
    notes: tuple[str, ...] = ()  # what its parts have to say for themselves
    nodes: Keys = field(default_factory=dict)  # each given key's value in the spec
    reread: Callable[[Keys], "Entry"] | None = field(default=None, repr=False)

    @property
    def ranges(self) -> dict[str, Range]:
        """The keys that are to be searched."""
        return {key: node.search for key, node in self.nodes.items() if node.search}

    def varied(self, changes: Keys) -> "Entry":
        """As if the spec had these values, so that multiples and defaults follow them.

        Raises `InputError` where the spec would have been refused.
        """
        assert self.reread
        entry = self.reread(self.nodes | changes)
        return replace(entry, runs=self.runs, label=self.label, swept=(*{*self.swept, *changes},))

    def scaled(self, key: str, factor: float) -> "Entry":
        """This entry with one setting multiplied, and spelled in the same way."""
        kind, _, name = key.partition(".")
        node = self.nodes.get(key) or Node(getattr(self.config, kind)[name], key)  # its default
        tilings = self.config.features.get("tilings", 1)
        number, unit = spelling.split_unit(node.text, {"tilings": tilings})
        shown = spelling.spelled_like(number * factor, node.text, 6) + unit
        return self.varied({key: Node(f"{node.value}*{factor}", node.where, shown=shown)})


@dataclass(frozen=True)
class Spec:
    name: str
    description: str
    source: str  # the spec's text, and the overrides, for the report
    entries: list[Entry]
