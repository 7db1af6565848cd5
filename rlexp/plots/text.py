"""Text as a figure shows it. Nothing here imports matplotlib."""

import re
import textwrap

PLAIN, RAISED = "0123456789+-.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻˙"
GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "epsilon": "ε", "lambda": "λ"}
NUMBER = r"\d+(?:\.\d+)?"
POWER = re.compile(rf"(?<![\w.^#@])({NUMBER})(?:(?:\^|\*\*)([-+]?{NUMBER})|e([-+]?\d+))(?![\w^])")


def typeset(text: str) -> str:
    """`2^-3` becomes 2⁻³, and `5e-04` becomes 5×10⁻⁴."""

    def raised(match: re.Match[str]) -> str:
        base, exponent, of_ten = match.groups()
        if of_ten:
            base, exponent = "10" if base == "1" else f"{base}×10", str(int(of_ten))
        return base + exponent.translate(str.maketrans(PLAIN, RAISED))

    return POWER.sub(raised, text)


def with_symbols(title: str) -> str:
    """`sarsa, alpha 0.5` becomes `sarsa, α=0.5`."""
    return re.sub(rf"(^|, )({'|'.join(GREEK)}) (?=\d)", lambda m: f"{m[1]}{GREEK[m[2]]}=", title)


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def literal(text: str, width: int | None = None, most_lines: int | None = 5) -> str:
    """A user's text, such that matplotlib shows it as it is, in lines of `width` characters.

    Otherwise `$` would start mathematics, and a legend would skip a label that starts with `_`.
    """
    text = typeset(one_line(text))
    if width:
        text = textwrap.fill(
            text, width, max_lines=most_lines, placeholder="…", break_on_hyphens=False
        )
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + text.replace("$", r"\$")


def folded(label: str, width: int) -> str:
    """An axis's label in lines of `width` characters, broken at a comma if that will do."""
    if len(label) <= width or "$" in label or "\n" in label:
        return label
    first, comma, rest = label.rpartition(", ")
    if comma and max(len(first), len(rest)) < width:
        return f"{first},\n{rest}"
    return textwrap.fill(label, width)


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def spoken(task: str) -> str:
    """`mountain_car, continuous True` in a title is `mountain car, continuous True`."""
    return re.sub(r"^[a-z]+(_[a-z]+)+(?=,|$)", lambda name: name[0].replace("_", " "), task)
