"""The commands and their options."""

from pathlib import Path
from typing import Annotated

import typer

from rlexp import __version__
from rlexp.cli import completion
from rlexp.cli.options import (
    All,
    Axis,
    Band,
    By,
    DryRun,
    Episodes,
    Folders,
    Format,
    Metric,
    Out,
    Pick,
    Plot,
    Plugins,
    Quiet,
    Ranking,
    Runs,
    Scheduler,
    Seed,
    Set,
    SpecName,
    Steps,
    Together,
    Where,
    Workers,
    argument,
    option,
)

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def show_version(asked: bool) -> None:
    if asked:
        print(f"rlexp {__version__}")
        raise typer.Exit


@app.callback()
def rlexp(
    version: Annotated[
        bool,
        typer.Option("--version", callback=show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Fast, careful experiments in reinforcement learning with value-function approximation.

    Try: rlexp run mc_sarsa --plot
    """


@app.command()
def run(
    spec: SpecName,
    out: Out = None,
    assignments: Set = None,
    runs: Runs = None,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    plot: Plot = False,
    dry_run: DryRun = False,
    quiet: Quiet = False,
) -> None:
    """Run every configuration that has no result yet, and print the summary."""
    options = locals().copy()
    from rlexp.cli.running import Request

    Request(**options).carry_out()


@app.command()
def sweep(
    spec: SpecName,
    alpha: Annotated[
        str | None,
        option("Step sizes: 0.1/8,0.2/8, or from:to:count, log-spaced.", metavar="VALUES"),
    ] = None,
    by: Ranking = By.mean,
    extend: Annotated[
        bool, option("Widen the range until the best is inside.", "--extend")
    ] = False,
    confirm: Annotated[
        int | None, typer.Option(help="Run the winners on N fresh seeds.", metavar="N", min=1)
    ] = None,
    out: Out = None,
    assignments: Set = None,
    runs: Runs = None,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    plot: Plot = False,
    dry_run: DryRun = False,
    quiet: Quiet = False,
) -> None:
    """Run a spec over step sizes, rank them, and say which is best."""
    options = locals().copy()
    from rlexp.cli.tuning import Sweep

    Sweep(**options).carry_out()


@app.command()
def tune(
    spec: SpecName,
    trials: Annotated[int, option("Trials for each method; default: 100.", metavar="N")] = 100,
    by: Ranking = By.mean,
    confirm: Annotated[
        int | None, option("Fresh seeds for each winner; default: the spec's runs.", metavar="N")
    ] = None,
    out: Out = None,
    assignments: Set = None,
    runs: Runs = None,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    plot: Plot = False,
    dry_run: DryRun = False,
    quiet: Quiet = False,
) -> None:
    """Search every range that has no `num`, confirm the winners, and write best.yaml."""
    options = locals().copy()
    from rlexp.cli.tuning import Search

    Search(**options).carry_out()


@app.command()
def plot(
    folders: Folders,
    kinds: Annotated[
        list[str] | None,
        option("Only these, as in curves,heatmap. Repeatable.", "--kind", metavar="KIND"),
    ] = None,
    file_format: Annotated[Format, option("Default: png.", "--format")] = Format.png,
    band: Annotated[Band, option("What surrounds a mean; default: t.")] = Band.t,
    smooth: Annotated[
        int, typer.Option(help="Average curves over so many rows.", metavar="N", min=1)
    ] = 1,
    x: Annotated[
        Axis | None, option("The curves' x axis; default: the budget's unit.", "--x")
    ] = None,
    dims: Annotated[
        str | None, option("The two dimensions of a value surface; default: 0,1.", metavar="I,J")
    ] = None,
    run: Annotated[
        int, typer.Option(help="The run whose values are drawn.", metavar="N", min=0)
    ] = 0,
    metric: Metric = None,
    pick: Pick = "each",
    every: All = False,
    where: Where = None,
    together: Together = False,
    out: Annotated[
        Path | None, option("A folder, or one figure's file; default: DIR/plots.", metavar="PATH")
    ] = None,
    title: Annotated[str | None, option('The title; "" for none.', metavar="TEXT")] = None,
    xlabel: Annotated[str | None, option("The x axis's label.", metavar="TEXT")] = None,
    ylabel: Annotated[str | None, option("The y axis's label.", metavar="TEXT")] = None,
    xlim: Annotated[str | None, option("Either end may be left out.", metavar="LOW,HIGH")] = None,
    ylim: Annotated[str | None, option("Either end may be left out.", metavar="LOW,HIGH")] = None,
    yscale: Annotated[str | None, option("linear, log or symlog.", metavar="SCALE")] = None,
    legend: Annotated[
        str | None,
        option("right, below, above, none, best, or as in upper-left.", metavar="PLACE"),
    ] = None,
    note: Annotated[bool | None, option("The small print below.", "--note/--no-note")] = None,
    size: Annotated[str | None, option("In inches, as in 3.3x2.4.", metavar="WxH")] = None,
    style: Annotated[
        str | None, option("paper, talk or an .mplstyle file.", metavar="NAME")
    ] = None,
) -> None:
    """Draw every figure that fits the results into DIR/plots/.

    With a title, label, limit, scale or file name, and no --kind, only the learning curves.

    Kinds: tasks, aggregate, profiles, improvement, curves, greedy, sensitivity, heatmap,
    distribution, average_reward, weight_norm, logged, search, surface, snapshots, optimal, values,
    weights, geometry, policy, visits, replay.
    """
    options = locals().copy()
    from rlexp.cli.figures import plot_folders
    from rlexp.cli.selection import Selection

    plot_folders(Selection.taken_from(options), **options)


@app.command()
def report(
    folders: Folders,
    metric: Metric = None,
    pick: Pick = "each",
    every: All = False,
    where: Where = None,
    together: Together = False,
    out: Annotated[Path | None, option("Write here, and not in DIR.", metavar="FOLDER")] = None,
) -> None:
    """Print the rankings, comparisons and aggregates across tasks; write tables and report.html."""
    options = locals().copy()
    from rlexp.cli.reporting import report_folders
    from rlexp.cli.selection import Selection

    report_folders(Selection.taken_from(options), **options)


@app.command()
def export(
    folder: Annotated[Path, argument("DIR", "An experiment.")],
    out: Annotated[Path, option("The file to write, such as policy.npz.", metavar="FILE")],
    run: Annotated[int, typer.Option(help="The run.", metavar="N", min=0)] = 0,
    every: All = False,
    where: Where = None,
    with_wrappers: Annotated[
        bool, option("It will be used behind the spec's wrappers.", "--with-wrappers")
    ] = False,
) -> None:
    """Write the policy of one run of the best configuration, for rlexp.load_policy."""
    from rlexp.cli.exporting import export_policy
    from rlexp.cli.selection import Selection

    export_policy(Selection([folder], every, where), out, run, with_wrappers)


@app.command()
def clean(folders: Folders, yes: Annotated[bool, option("Delete them.", "--yes")] = False) -> None:
    """List the stored configurations that the latest spec does not have, with their size."""
    from rlexp.cli.cleaning import clean_folders

    clean_folders(folders, yes)


@app.command()
def solve(
    spec: SpecName,
    assignments: Set = None,
    as_json: Annotated[bool, option("Print JSON, for programs.", "--json")] = False,
) -> None:
    """Give exact answers, without learning: values, fixed points, stability and optima."""
    from rlexp.cli.solving import solve_spec

    solve_spec(spec, assignments or [], as_json)


@app.command()
def check(spec: SpecName, assignments: Set = None) -> None:
    """Try a spec's plugins for wrong shapes, and for runs that leak into each other."""
    from rlexp.experiment.checking import check_spec
    from rlexp.spec.load import load_spec
    from rlexp.spec.overrides import parse_assignment

    check_spec(load_spec(spec, [*map(parse_assignment, assignments or [])], to_tune=True))
    print("No fault found.")


@app.command("list")
def list_parts(
    name: Annotated[str | None, argument("[NAME]", "A part or a spec.", completion.names)] = None,
    plugins: Plugins = None,
) -> None:
    """List the agents, environments, features and bundled specs, or describe one."""
    from rlexp.cli.listing import show

    show(name, plugins or [])


@app.command()
def init(name: Annotated[str, argument("NAME", "A bundled spec.", completion.bundled)]) -> None:
    """Copy a bundled spec into the current folder, to edit."""
    from rlexp.cli.listing import copy_spec

    copy_spec(name)


@app.command()
def schema(plugins: Plugins = None) -> None:
    """Print a JSON Schema of specs, with which an editor can check and complete them."""
    from rlexp.cli.listing import print_schema

    print_schema(plugins or [])
