"""Dot and matrix products that round the same wherever a lane lies in memory.

MKL, and OpenBLAS on old or unknown processors, add up a dot product in an order that depends on its
address. Everywhere else these two are NumPy's own functions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from rlexp.core.arrays import Array


def _depends_on_address() -> bool:
    if any(library["internal_api"] == "mkl" for library in threadpool_info()):
        return True  # whether or not MKL_CBWR came in time, so that every process rounds alike
    numbers = np.sin(np.arange(2 * 32 * 25.0) ** 2).reshape(2, 32, 1, 25)
    a, b = numbers.repeat(4, 2)  # copies of an odd length, so each lies differently
    products = np.vecdot(a, b), np.vecdot(a, b[:, :1])
    return any((product != product[:, :1]).any() for product in products)


def _summed_in_order(a: Array, b: Array) -> Any:
    return np.einsum("...i,...i", a, b)


def _matmul_without_dot(a: Array, b: Array) -> Any:
    if a.shape[-2] == b.shape[-1] == 1:  # which NumPy would hand over as a dot product
        return _summed_in_order(a, b.mT)[..., None]
    return a @ b


vecdot: Callable[[Array, Array], Any] = np.vecdot
matmul: Callable[[Array, Array], Any] = np.matmul

if _depends_on_address():
    vecdot, matmul = _summed_in_order, _matmul_without_dot
