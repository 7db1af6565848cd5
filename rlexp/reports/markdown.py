"""Tables as Markdown, in which a user's text stays text."""

from collections.abc import Iterable

from rlexp.plots.text import one_line
from rlexp.reports.tables import Table

MARKDOWN = str.maketrans(
    {character: f"\\{character}" for character in "\\`*_[]|$~#"}
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)


def markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(one_line(cell).translate(MARKDOWN) for cell in cells)} |"

    rule = line("---:" if numeric else "---" for numeric in table.numeric)
    caption = one_line(table.caption).translate(MARKDOWN)
    return "\n".join([f"### {caption}", "", line(table.header), rule, *map(line, table.rows), ""])
