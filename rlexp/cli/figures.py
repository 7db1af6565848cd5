"""`rlexp plot`: figures as files."""

from collections.abc import Sequence
from typing import Any

from rlexp.cli.selection import Selection
from rlexp.cli.terminal import advise, say
from rlexp.core.errors import InputError
from rlexp.plots.destination import Destination, is_figure_file
from rlexp.plots.kinds import DoesNotFit, known_kinds, main_kind, plots, render
from rlexp.plots.options import Options
from rlexp.results.folder import Folder
from rlexp.results.stored import Stored


def plot_folders(
    selection: Selection, kinds: list[str] | None, file_format: str, dims: str | None, **given: Any
) -> None:
    """A kind that is asked for must fit at least one of the experiments."""
    options = Options(dims=_dimensions(dims or "0,1"), **given)
    if is_figure_file(selection.out) and selection.apart:
        raise InputError("one file holds one experiment's figure; add --together, or name a folder")
    named = known_kinds(name.strip() for names in kinds or [] for name in names.split(","))
    misfits: dict[str, DoesNotFit] = {}
    fitting: set[str] = set()
    faults: list[str] = []
    for stored, out in selection:
        just_one = options.is_for_one_figure or is_figure_file(out)
        destination = Destination.of(stored, out, "plots")
        for kind in named or [main_kind(stored) if just_one else ""]:
            try:
                draw(stored, options, [kind] if kind else None, str(file_format), destination)
            except DoesNotFit as misfit:
                misfits.setdefault(kind, misfit)
                continue
            except InputError as error:  # it spoils no other experiment's figures
                faults.append(f"{stored.path}: {error}")
            fitting.add(kind)
    faults += [str(misfit) for kind, misfit in misfits.items() if kind not in fitting]
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))


def draw(
    stored: Stored,
    options: Options | None = None,
    kinds: Sequence[str] | None = None,
    file_format: str = "png",
    destination: Destination | None = None,
) -> None:
    options = options or Options()
    destination = destination or Destination.of(stored, None, "plots")
    for plot in plots(stored, options, kinds, _advise):
        try:
            path = destination.figure(plot, file_format)
            content = render(plot, path.suffix[1:], options, _advise)
        except InputError as error:
            if kinds:
                raise
            _advise(f"Skipped {plot.name}: {error}")
        else:
            destination.write(path, content)
            say(str(path))
    whole = destination.experiment and not (kinds or destination.variant)
    if whole and (older := Folder(stored.path).out_of_date(["plots/[!.]*.*"])):
        names = ", ".join(older[:3]) + (f" and {len(older) - 3} more" if len(older) > 3 else "")
        _advise(f"Left from before the latest run, and not drawn again: {names}.")


def _advise(advice: str) -> None:
    advise([advice])


def _dimensions(text: str) -> tuple[int, int]:
    try:
        first, second = map(int, text.split(","))
    except ValueError:
        raise InputError(f"--dims takes two dimensions, such as 0,1, not {text!r}") from None
    return first, second
