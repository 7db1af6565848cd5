"""`rlexp report`: the rankings and comparisons, on the terminal and in files."""

from pathlib import Path

from rlexp.analysis.notes import incomplete
from rlexp.cli.selection import selected
from rlexp.cli.terminal import advise, print_table, say
from rlexp.reports.contents import Report, Section
from rlexp.reports.files import write_report

INDENT = "  "


def report_folder(folder: Path, every: bool, where: list[str] | None) -> None:
    for place, stored in enumerate(selected(folder, every, where)):
        report = Report.of(stored)
        written = write_report(report)
        if place:
            say()
        say(stored.name)
        for task in report.tasks:
            say()
            say(task.title)
            for section in task.sections:
                _print_section(section)
            advise(task.caveats)
        say()
        say(report.method)
        said = incomplete(stored)  # on selection
        advise(note for note in report.notes if note not in said)
        for path in written:
            say(str(path))


def _print_section(section: Section) -> None:
    say()
    say(f"{section.aspect}: {section.headline}")
    print_table(section.leaders.header, section.leaders.rows, INDENT)
    for sentence in section.sentences:
        say(INDENT + sentence)
