"""report.html: one page that needs no other file, and no network."""

from base64 import b64encode
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from rlexp.core.errors import InputError
from rlexp.plots.kinds import plots, render
from rlexp.plots.options import Options
from rlexp.reports.contents import Report
from rlexp.results.stored import Stored

MOST_FIGURES = 16  # keeps the page small enough to send by mail


class Picture(NamedTuple):
    caption: str
    png: str  # in base 64


def page(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("rlexp.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    stored = report.stored
    pictures, left_out = _pictures(stored, Options(pick=report.pick))
    return templates.get_template("page.html.jinja").render(
        report=report,
        stored=stored,
        runs=sum(len(stored.run_infos(record)) for record in stored.records),
        pictures=pictures,
        left_out=left_out,
    )


def _pictures(stored: Stored, options: Options) -> tuple[list[Picture], list[str]]:
    """The figures, and a sentence about any that are missing."""
    pictures: list[Picture] = []
    left_out: list[str] = []
    fitting = plots(stored, options, skipped=left_out.append)
    for plot in fitting[:MOST_FIGURES]:
        try:
            png = render(plot, "png", advise=left_out.append)
            pictures.append(Picture(plot.caption, b64encode(png).decode()))
        except InputError as error:
            left_out.append(f"Skipped {plot.name}: {error}")
    if len(fitting) > MOST_FIGURES:
        left_out.append(f"`rlexp plot` draws these and {len(fitting) - MOST_FIGURES:,} more.")
    return pictures, left_out
