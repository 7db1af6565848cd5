"""Tables as Markdown and LaTeX, in which a user's text stays text."""

import re
from collections.abc import Iterable

from rlexp.reports.tables import Table

MARKDOWN = str.maketrans(
    {character: f"\\{character}" for character in "\\`*_[]|$~#"}
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # else read as options or ligatures
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "±": r"$\pm$",
        "…": r"\ldots{}",
    }
    # pdfLaTeX stops at a Greek letter in text, and labels often have these.
    | {"α": r"$\alpha$", "β": r"$\beta$", "γ": r"$\gamma$", "ε": r"$\epsilon$", "λ": r"$\lambda$"}
)


def markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(_one_line(cell).translate(MARKDOWN) for cell in cells)} |"

    rule = line("---:" if numeric else "---" for numeric in table.numeric)
    caption = _one_line(table.caption).translate(MARKDOWN)
    return "\n".join([f"### {caption}", "", line(table.header), rule, *map(line, table.rows), ""])


def latex(table: Table) -> str:
    """It needs no package."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(_latex_text, cells)) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex_text(table.caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(table.header),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""])


def _latex_text(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", _one_line(text).translate(LATEX))


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
