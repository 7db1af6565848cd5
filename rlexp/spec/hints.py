"""What a parameter's declared type says of the shape of its values."""

from types import UnionType
from typing import Any, Union, get_args, get_origin

from rlexp.core.arrays import Floats


def members(hint: Any) -> tuple[Any, ...]:
    """The types in a union, or else the type itself. A spec gives `Floats` as one number."""
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return tuple(float if option == Floats else option for option in options)


def nesting(hint: Any) -> int:
    """How many lists deep one value of this type is."""
    first = members(hint)[0]
    return 1 + nesting(get_args(first)[0]) if get_origin(first) in (list, tuple) else 0
