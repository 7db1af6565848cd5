"""`rlexp plot`: figures as files in an experiment's folder."""

from collections.abc import Sequence
from pathlib import Path

from rlexp.cli.selection import selected
from rlexp.cli.terminal import advise, say
from rlexp.core.errors import InputError
from rlexp.plots.kinds import DoesNotFit, known_kinds, plots, render, suffix
from rlexp.plots.options import Options
from rlexp.results.folder import Folder
from rlexp.results.stored import Stored


def plot_folder(
    folder: Path,
    kinds: list[str] | None,
    file_format: str,
    band: str,
    smooth: int,
    x: str | None,
    dims: str | None,
    run: int,
    every: bool,
    where: list[str] | None,
) -> None:
    """A kind that is asked for must fit at least one of the folder's experiments."""
    options = Options(str(band), smooth, x and str(x), _dimensions(dims or "0,1"), run)
    named = known_kinds(name.strip() for names in kinds or [] for name in names.split(","))
    asked: Sequence[str | None] = named or (None,)  # None is all that fit
    misfits: dict[str | None, DoesNotFit] = {}
    fitting: set[str | None] = set()
    faults: list[str] = []
    for stored in selected(folder, every, where):
        for kind in asked:
            try:
                draw(stored, options, [kind] if kind else None, str(file_format))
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
) -> None:
    """Takes no lock, so that an experiment can be looked at while it runs."""
    for plot in plots(stored, options or Options(), kinds, lambda advice: advise([advice])):
        path = stored.path / "plots" / f"{plot.name}.{suffix(plot, file_format)}"
        try:
            content = render(plot, file_format)
        except InputError as error:
            if kinds:
                raise
            advise([f"Skipped {plot.name}: {error}"])
        else:
            Folder(stored.path).publish(path, content)
            say(str(path))
    if not kinds and (older := Folder(stored.path).out_of_date(["plots/[!.]*.*"])):
        names = ", ".join(older[:3]) + (f" and {len(older) - 3} more" if len(older) > 3 else "")
        advise([f"Left from before the latest run, and not drawn again: {names}."])


def _dimensions(text: str) -> tuple[int, int]:
    try:
        first, second = map(int, text.split(","))
    except ValueError:
        raise InputError(f"--dims takes two dimensions, such as 0,1, not {text!r}") from None
    return first, second
