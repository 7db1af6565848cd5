"""The arguments and options that several commands share, and the choices of others."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from rlexp.cli import completion


def option(help: str, *names: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False, **more)


def argument(metavar: str, help: str, offer: Any = None) -> Any:
    return typer.Argument(metavar=metavar, help=help, autocompletion=offer)


SpecName = Annotated[str, argument("SPEC", "A file, or a bundled spec's name.", completion.specs)]
Folders = Annotated[list[Path], argument("DIR...", "Experiments, or folders of them.")]
Out = Annotated[
    Path | None, option("The experiment's folder; default: results/<name>.", metavar="DIR")
]
Set = Annotated[
    list[str] | None,
    option(
        "Override a key, as in agent.epsilon=0,0.1. Repeatable.",
        "--set",
        metavar="KEY=VALUE",
        autocompletion=completion.keys,
    ),
]
Runs = Annotated[str | None, option("Runs of each configuration.", metavar="N")]
Episodes = Annotated[str | None, option("Each run's budget, in episodes.", metavar="N")]
Steps = Annotated[str | None, option("Each run's budget, in steps.", metavar="N")]
Seed = Annotated[str | None, option("The seed.", metavar="N")]
Workers = Annotated[int | None, option("Processes; default: the usable cores.", metavar="N")]
Scheduler = Annotated[str | None, option("Run on this Dask scheduler.", metavar="ADDRESS")]
Plot = Annotated[bool, option("Draw the figures afterwards.", "--plot")]
DryRun = Annotated[bool, option("Show what would be run, and stop.", "--dry-run")]
Quiet = Annotated[bool, option("Show no progress or advice.", "--quiet")]
All = Annotated[bool, option("Use every stored configuration, not the latest command's.", "--all")]
Where = Annotated[
    list[str] | None,
    option("Keep only these, as in agent.name=sarsa. Repeatable.", metavar="KEY=VALUE"),
]
Plugins = Annotated[
    list[str] | None, option("Include this plugin's parts.", "--plugin", metavar="FILE")
]
Metric = Annotated[
    str | None, option("The column to score; default: the spec's metric.", metavar="COLUMN")
]
Together = Annotated[bool, option("Treat the experiments as one; needs --out.", "--together")]
Pick = Annotated[
    str,
    option("Pick each method's setting for each task (default), or once.", metavar="each|once"),
]


class By(StrEnum):
    mean = "mean"
    final = "final"


Ranking = Annotated[By, option("Rank by the whole run (default), or its last tenth.")]


class Format(StrEnum):
    png = "png"
    svg = "svg"
    pdf = "pdf"


class Band(StrEnum):
    t = "t"
    bootstrap = "bootstrap"
    tolerance = "tolerance"
    runs = "runs"
    none = "none"


class Axis(StrEnum):
    episodes = "episodes"
    steps = "steps"
