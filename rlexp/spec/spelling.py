"""Names and numbers as people write them."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

Variables = Mapping[str, float]

DECIMAL = r"[-+]?(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
FACTOR = re.compile(rf"({DECIMAL})(?:\^(?:({DECIMAL})|\(({DECIMAL})\)))?|([a-z_]\w*)", re.ASCII)
PASTED = str.maketrans("−–×", "--*", "“”‘’\u200b\ufeff")  # what word processors put in
FORMS = "write it like 0.001, 1e-3, 1/128, 0.5/tilings or 4*alpha"
COMMAS = "write decimals with a point (0.5), thousands without commas, and lists in [brackets]"


class Multiple(NamedTuple):
    """A setting that follows another key of its part, as `4*alpha` does."""

    factor: float
    key: str


def tidy(text: str) -> str:
    # Normalising would turn 2² into 22, so superscripts are left to be refused.
    plain = "".join(c if c.isdigit() else unicodedata.normalize("NFKC", c) for c in text[:500])
    return plain.translate(PASTED).strip() + text[500:]


def storable(value: object) -> str:
    """As text that UTF-8 can hold."""
    return str(value).encode(errors="replace").decode()


def word(text: object) -> str:
    """`Q-Learning` and `Mountain Car` as `q_learning` and `mountain_car`."""
    return re.sub(r"[\s_-]+", "_", tidy(str(text)).lower())


def match(text: object, choices: Iterable[str]) -> str | None:
    wanted = word(text).replace("_", "")
    return next((choice for choice in choices if word(choice).replace("_", "") == wanted), None)


def suggestion(text: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word(text)[:100], choices, 1)
    return f"did you mean {close[0]}?" if close else f"use one of: {', '.join(choices)}"


def quoted(value: Any) -> str:
    text = repr(value) if not isinstance(value, int) or abs(value) < 1e99 else "this number"
    return text if len(text) <= 40 else f"{text[:37]}..."


def number(value: Any, variables: Variables) -> float:
    """A finite number, from a product or quotient of powers. Raises ValueError with the fix."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{quoted(value)} is not a number; {FORMS}")
    try:
        result = _evaluate(value, variables) if isinstance(value, str) else float(value)
    except ArithmeticError:
        result = math.nan
    if not math.isfinite(result):
        raise ValueError(f"{quoted(value)} is not a finite number")
    return result + 0.0  # so that -0 and 0 are one configuration


def whole_number(value: Any, variables: Variables) -> int:
    text = tidy(value) if isinstance(value, str) else ""
    if re.fullmatch(r"[-+]?0\d+", text):
        raise ValueError(f"{quoted(value)} has a leading zero; drop it, and any thousands comma")
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        raise ValueError(
            f"{text} could be {text[:-4]} or {text.replace('.', '')}; write one of those"
        )
    result = number(value, variables)
    if not result.is_integer():
        raise ValueError(f"{quoted(value)} is not a whole number")
    exact = isinstance(value, int) or text.isdecimal()  # a float would round a long seed
    return int(text or value) if exact else int(result)


def _evaluate(text: str, variables: Variables) -> float:
    if "," in text:
        raise ValueError(f"{quoted(text)} has a comma; {COMMAS}")
    compact = "*".join(part.strip() for part in tidy(text[:200]).lower().split("*"))
    compact = re.sub(r" ?([/^]) ?", r"\1", " ".join(compact.replace("**", "^").split()))
    parts, result = ["*", *re.split(r"([*/])", compact)], 1.0
    for operator, factor in zip(parts[::2], parts[1::2], strict=True):
        found = FACTOR.fullmatch(factor) if len(text) <= 200 else None
        if factor == "tilings" and factor not in variables:
            raise ValueError(f"{quoted(text)} needs features that have tilings; use `cases`")
        if not found or (found[4] and factor not in variables):
            raise ValueError(f"{quoted(text)} is not a number; {FORMS}")
        base = variables[factor] if found[4] else float(found[1])
        amount = math.copysign(abs(base) ** float(found[2] or found[3] or 1), base)
        result = result * amount if operator == "*" else result / amount
    return result


def multiple(value: Any, variables: Variables) -> Multiple | None:
    """`alpha/2` as 0.5 and `alpha`. None unless it is a number times one unknown name."""
    text = tidy(value).lower() if isinstance(value, str) else ""
    with suppress(ValueError):
        (name,) = (name for name in re.findall(r"\b[a-z_]\w*", text) if name not in variables)
        once, twice = (number(text, {**variables, name: x}) for x in (1, 2))
        if twice == 2 * once:
            return Multiple(once, name)
    return None


def split_unit(value: Any, variables: Variables) -> tuple[float, str]:
    """`0.5/8` as 0.5 and `/8`, and `alpha/2` as 0.5 and `*alpha`, for writing others like it."""
    if found := multiple(value, variables):
        return found.factor, f"*{found.key}"
    number(value, variables)  # so that an error quotes all of it
    numerator, slash, denominator = str(value).partition("/")
    return number(numerator, variables), slash + denominator.strip()


def spelled_like(value: float, example: str, digits: int) -> str:
    """A power of two as such if the example is one; anything else as a decimal."""
    mantissa, exponent = math.frexp(value)
    power = re.match(r"2\s*(\^|\*\*)", example)
    if mantissa == 0.5 and (power or digits > 10):
        return f"2{power[1] if power else '^'}{exponent - 1}"
    return f"{value:.{digits}g}"
