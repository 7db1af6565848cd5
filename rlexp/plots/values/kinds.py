"""The kinds of figure that show what was learned."""

from rlexp.plots.options import Kind

KINDS: dict[str, Kind] = {}
ON_REQUEST: set[str] = set()  # drawn only with --kind
