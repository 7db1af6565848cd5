"""Which value function serves which features."""

from rlexp.features.base import Features, SparseFeatures
from rlexp.features.matrix import Table
from rlexp.features.network import Network
from rlexp.values.base import Values
from rlexp.values.dense import DenseValues, SharedValues
from rlexp.values.network import NetworkValues
from rlexp.values.sparse import SparseValues


def values_for(features: Features) -> type[Values]:
    if isinstance(features, SparseFeatures):
        return SparseValues
    if isinstance(features, Network):
        return NetworkValues
    if isinstance(features, Table) and features.by_action:
        return SharedValues
    return DenseValues
