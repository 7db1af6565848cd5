"""`rlexp report`: the rankings and comparisons, on the terminal and in files."""

from rlexp.analysis.across import Pick
from rlexp.analysis.notes import incomplete
from rlexp.cli.selection import Selection
from rlexp.cli.terminal import advise, print_table, say
from rlexp.plots.destination import Destination
from rlexp.reports.across import Overall
from rlexp.reports.contents import Report, Section
from rlexp.reports.files import write_report

INDENT = "  "


def report_folders(selection: Selection, pick: Pick) -> None:
    for place, (stored, out) in enumerate(selection):
        destination, report = Destination.of(stored, out), Report.of(stored, pick)
        written = write_report(report, destination)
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
        for overall in report.overall:
            _print_overall(overall)
        if report.overall:
            say()
            say(" ".join(report.overall_notes))
        said = incomplete(stored)  # on selection
        advise(note for note in report.notes if note not in said)
        for path in written:
            say(str(path))


def _print_section(section: Section) -> None:
    say()
    say(f"{section.aspect}: {section.headline}")
    print_table(section.ranks.header, section.ranks.top.rows, INDENT)
    for sentence in section.sentences:
        say(INDENT + sentence)


def _print_overall(overall: Overall) -> None:
    say()
    say(f"Across tasks. {overall.aspect}: {overall.headline}")
    for table in overall.tables.values():
        say()
        say(INDENT + table.title)
        print_table(table.header, table.top.rows, INDENT)
