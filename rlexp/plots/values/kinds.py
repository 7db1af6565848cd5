"""The kinds of figure that show what was learned."""

from rlexp.plots.options import Kind
from rlexp.plots.values.accuracy import values
from rlexp.plots.values.geometry import geometry
from rlexp.plots.values.policy import policy
from rlexp.plots.values.replay import replay
from rlexp.plots.values.surface import optimal, snapshots, surface
from rlexp.plots.values.visits import visits
from rlexp.plots.values.weights import weights

KINDS: dict[str, Kind] = {
    "surface": surface,
    "snapshots": snapshots,
    "optimal": optimal,
    "values": values,
    "weights": weights,
    "geometry": geometry,
    "policy": policy,
    "visits": visits,
    "replay": replay,
}
ON_REQUEST = {"optimal", "replay"}  # each takes seconds, so they are drawn only with --kind
