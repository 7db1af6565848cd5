"""Which value function serves which features."""

from rlexp.approximators.base import Values
from rlexp.approximators.dense import DenseValues, SharedValues
from rlexp.approximators.network import NetworkValues
from rlexp.approximators.sparse import SparseValues
from rlexp.features.base import Features, SparseFeatures
from rlexp.features.matrix import Table
from rlexp.features.network import Network


def values_for(features: Features) -> type[Values]:
    if isinstance(features, SparseFeatures):
        return SparseValues
    if isinstance(features, Network):
        return NetworkValues
    if isinstance(features, Table) and features.by_action:
        return SharedValues
    return DenseValues
