"""Array types, and the legend for the shapes given in docstrings.

L  lanes: one for each run of each configuration in a batch
A  actions, or 1 when state values are learned
N  dimensions of an observation
F  features of a state; K of them are active when they are sparse
D  weights of one lane
S  states of a finite task, or of a sample
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# In the loop, a 0-d array costs NumPy about half of what a Python number does.
ZERO, ONE, FALSE = np.array(0.0), np.array(1), np.array(False)
NO_LANES: Ints = np.zeros(0, np.intp)


def overridden(amount: Floats, lanes: Ints, value: Array = ZERO) -> Floats:
    """With `value` in these lanes. The original is left as it is."""
    if len(lanes):
        amount = amount.copy()
        amount[lanes] = value
    return amount
