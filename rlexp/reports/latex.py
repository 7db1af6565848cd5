"""Tables as LaTeX that needs no package, in which a user's text stays text."""

import re
import unicodedata
from collections.abc import Iterable

from rlexp.plots.text import PLAIN, RAISED, one_line, typeset
from rlexp.reports.tables import Table

COLUMN, PAGE = 56, 84  # characters that fit across one column of two, and across a narrow page
NARROWEST = 20  # characters to which a column of text may be wrapped

GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi _ pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
SYMBOLS = (
    "±pm ∓mp ×times ÷div ·cdot ≤leq ≥geq ≠neq ≈approx ∼sim ≡equiv ≪ll ≫gg ∝propto ∞infty ∈in "
    "→rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow ∇nabla "
    "∂partial ∑sum ∏prod √surd ‖Vert ℓell •bullet †dagger ϵepsilon ϕphi ϑvartheta µmu"
)
MATHEMATICS = (
    {chr(ord("α") + place): name for place, name in enumerate(GREEK.split())}
    | dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", CAPITALS.split(), strict=True))
    | {entry[0]: entry[1:] for entry in SYMBOLS.split()}
)
ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # else read as options or ligatures
    | {character: f"$\\{name}$" for character, name in MATHEMATICS.items()}
    | dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))  # Greek that looks Latin
    | {character: f"$_{digit}$" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {character: character for character in "ßøØæÆœŒłŁ–—‘’“”…"}  # LaTeX knows these as they are
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "−": "$-$",
        "°": r"$^\circ$",
    }
)
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True)
)
PIECE = re.compile(rf"(?P<power>[{RAISED}]+)|(?P<minus>(?<![^ \[(])-(?=\d))|.")


def latex(table: Table) -> str:
    """One that is too wide for a column spans both; one too wide for that has its text wrapped."""
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    total = sum(widths) + 2 * len(widths)
    words = [width for width, number in zip(widths, table.numeric, strict=True) if not number]
    room = max(words, default=0)
    while room > NARROWEST and total - sum(max(width - room, 0) for width in words) > PAGE:
        room -= 1

    def line(cells: Iterable[str]) -> str:
        boxed = (
            rf"\parbox[t]{{{room / 2:g}em}}{{\raggedright {_text(cell)}\strut}}"
            if len(cell) > room and not number
            else _text(cell)
            for cell, number in zip(cells, table.numeric, strict=True)
        )
        return " & ".join(boxed) + r" \\"

    environment = "table*" if total > COLUMN else "table"
    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        rf"\begin{{{environment}}}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.15}",
        rf"\caption{{{_text(table.caption)}}}\smallskip",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(table.header),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join([*lines, ""])


def _text(text: str) -> str:
    return PIECE.sub(_piece, unicodedata.normalize("NFC", typeset(one_line(text))))


def _piece(match: re.Match[str]) -> str:
    piece = match[0]
    if match["power"]:
        return f"$^{{{piece.translate(str.maketrans(RAISED, PLAIN))}}}$"
    if match["minus"]:
        return "$-$"
    if piece in ESCAPES or piece.isascii():
        return ESCAPES.get(piece, piece)
    letter, accent = (split := unicodedata.normalize("NFD", piece))[0], split[1:]
    if letter.isascii() and accent in ACCENTS:
        return f"\\{ACCENTS[accent]}{{{letter}}}"
    # pdfLaTeX would stop here. XeLaTeX and LuaLaTeX, which define \Umathcode, can set it.
    return rf"\ifdefined\Umathcode {piece}\else{{[}}U+{ord(piece):04X}{{]}}\fi{{}}"
