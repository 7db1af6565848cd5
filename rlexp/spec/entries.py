"""What a spec comes to: configurations, each with the way it is to be run and shown."""

from dataclasses import dataclass, field, replace

from rlexp.registry.config import Config
from rlexp.spec import spelling


@dataclass(frozen=True)
class Entry:
    config: Config
    runs: int
    metric: str
    maximize: bool
    label: str | None = None
    written: dict[str, str] = field(default_factory=dict)  # each given key's spelling
    swept: tuple[str, ...] = ()

    def scaled(self, factor: float) -> "Entry":
        """This entry with its step size multiplied, and spelled in the same way."""
        numerator, denominator = spelling.split_denominator(self.written["agent.alpha"])
        number = spelling.number(numerator, {"tilings": self.config.features.get("tilings", 1)})
        text = spelling.spelled_like(number * factor, numerator, 6)
        agent = self.config.agent | {"alpha": self.config.agent["alpha"] * factor}
        return replace(
            self,
            config=replace(self.config, agent=agent),
            written=self.written | {"agent.alpha": text + denominator},
            swept=tuple({*self.swept, "agent.alpha"}),
        )


@dataclass(frozen=True)
class Spec:
    name: str
    description: str
    source: str  # the spec's text, and the overrides, for the report
    entries: list[Entry]
