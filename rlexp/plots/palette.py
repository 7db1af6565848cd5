"""Each method's colour, which is the same in every figure of an experiment."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib import colormaps, rcParams

from rlexp.analysis.methods import by_axes, is_quantity, method_keys
from rlexp.plots.style import ORDERED
from rlexp.results.records import Record
from rlexp.results.stored import Stored

DASHES = ("-", "--", ":", "-.", (0, (7, 1.5)), (0, (5, 1, 1, 1, 1, 1)), (0, (1, 3)), (0, (3, 3)))
MARKERS = "osD^vP<>ph"
SHADED = range(4, 13)  # so many values of one number get shades, and not distinct colours


@dataclass(frozen=True)
class Palette:
    keys: list[str]  # that tell the methods apart
    places: dict[str, int]  # by each method's name
    shaded: bool

    @classmethod
    def of(cls, stored: Stored) -> Self:
        """Colours come from the whole experiment, so that a filter changes none."""
        records = stored.only(stored.unfiltered or stored.records).distinct
        keys = method_keys(by_axes(records))
        if ordered := len(keys) == 1 and is_quantity(records, keys[0]):
            records = in_order_of(records, keys[0])
        names = dict.fromkeys(record.title(keys) for record in records)
        places = {name: place for place, name in enumerate(names)}
        return cls(keys, places, ordered and len(places) in SHADED)

    def place(self, record: Record) -> int:
        return self.places.get(record.title(self.keys), len(self.places))

    def colour(self, record: Record) -> Any:
        if self.shaded:
            return shades(len(self.places))[self.place(record) % len(self.places)]
        colours = rcParams["axes.prop_cycle"].by_key().get("color", ["black"])
        return colours[self.place(record) % len(colours)]

    def lines(self, records: Iterable[Record]) -> list[dict[str, Any]]:
        """Dashes tell apart the lines of one colour, such as a method's settings."""
        used: Counter[Any] = Counter()
        styles = []
        for colour in map(self.colour, records):
            styles.append({"color": colour, "linestyle": DASHES[used[colour] % len(DASHES)]})
            used[colour] += 1
        return styles

    def marker(self, record: Record) -> str:
        return MARKERS[self.place(record) % len(MARKERS)]


def shades(count: int) -> list[Any]:
    return [colormaps[ORDERED](shade) for shade in np.linspace(0, 0.9, count)]


def in_order_of(records: Iterable[Record], key: str) -> list[Record]:
    return sorted(records, key=lambda record: (record.cell(key) is None, record.cell(key)))
