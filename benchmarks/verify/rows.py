"""The ways to hold a value against its reference. NaN holds in none of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Row:
    what: str
    published: str
    found: str
    tolerance: str
    holds: bool


def within_percent(what: str, published: float, found: float, percent: float) -> Row:
    holds = abs(found - published) <= abs(published) * percent / 100
    return Row(what, f"{published:g}", f"{found:.4g}", f"{percent:g}%", bool(holds))


def within(what: str, published: float, samples: ArrayLike, tolerance: float) -> Row:
    """The mean of one sample a run, whose own noise (two standard errors) must be smaller too."""
    runs = np.asarray(samples, float)
    mean, noise = runs.mean(), 2 * runs.std(ddof=1) / np.sqrt(len(runs))
    holds = abs(mean - published) <= tolerance and noise < tolerance
    return Row(what, f"{published:g}", f"{mean:.4g} ± {noise:.2g}", f"{tolerance:g}", bool(holds))


def to_digits(what: str, published: str, found: float) -> Row:
    """Equal to the last digit that is published."""
    decimals = len(published.partition(".")[2])
    tolerance = 0.5 * 10**-decimals
    holds = abs(found - float(published)) <= tolerance
    return Row(what, published, f"{found:z.{decimals + 1}f}", f"{tolerance:g}", bool(holds))


def exactly(what: str, published: ArrayLike, found: ArrayLike) -> Row:
    """Equal but for rounding errors."""
    holds = np.shape(published) == np.shape(found) and np.allclose(published, found, 0, 1e-9)
    return Row(what, _listed(published), _listed(found), "1e-09", holds)


def above(what: str, bound: float, found: float) -> Row:
    return Row(what, f"> {bound:.4g}", f"{found:.4g}", "", bool(found > bound))


def below(what: str, bound: float, found: float) -> Row:
    return Row(what, f"< {bound:.4g}", f"{found:.4g}", "", bool(found < bound))


def same(what: str, published: object, found: object) -> Row:
    return Row(what, str(published), str(found), "", bool(published == found))


def _listed(numbers: ArrayLike) -> str:
    return ", ".join(f"{round(number, 9):z.4g}" for number in np.ravel(numbers).tolist())
