"""Where figures and reports are written. Nothing here imports matplotlib."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rlexp.analysis.metrics import other_metric
from rlexp.core.errors import InputError
from rlexp.plots.options import Plot, stem
from rlexp.results.folder import Folder, reporting_disk_errors
from rlexp.results.index import holds_experiment
from rlexp.results.stored import Stored

FORMATS = (".png", ".svg", ".pdf", ".gif")
OTHER_FORMATS = (".eps", ".jpeg", ".jpg", ".pgf", ".ps", ".tif", ".tiff", ".webp")


def is_figure_file(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() in (*FORMATS, *OTHER_FORMATS)


@dataclass
class Destination:
    """It takes no lock, so that an experiment can be looked at while it runs."""

    folder: Path
    experiment: Folder | None = None  # unless the user chose the folder
    variant: str = ""  # ends each name, so that a part's files do not replace the whole's
    file: Path | None = None  # for the first figure; any others go beside it
    written: int = 0

    @classmethod
    def of(cls, stored: Stored, out: Path | None, subfolder: str = "") -> Self:
        if out is None and stored.homes:
            raise InputError("several experiments as one need a folder of their own; give `out`")
        if out is None or (out.resolve() == stored.path.resolve() and not subfolder):
            variant = stem(other_metric(stored), "only" * bool(stored.selection), stored.selection)
            return cls(stored.path / subfolder, Folder(stored.path), variant)
        if subfolder and is_figure_file(out):
            return cls(out.parent, file=out)
        if not subfolder and holds_experiment(out):
            raise InputError(f"{out} holds an experiment with a report of its own; choose another")
        return cls(out)

    def path(self, name: str, suffix: str) -> Path:
        return self.folder / f"{'-'.join(filter(None, [name, self.variant]))}.{suffix}"

    def figure(self, plot: Plot, file_format: str) -> Path:
        if not self.file:
            return self.path(plot.name, "gif" if plot.frames else file_format)
        if self.file.suffix.lower() not in (FORMATS[3:] if plot.frames else FORMATS[:3]):
            raise InputError(
                f"{plot.name} is saved as {'gif' if plot.frames else 'png, svg or pdf'}"
            )
        return self.file.with_stem(f"{self.file.stem}-{plot.name}") if self.written else self.file

    def write(self, path: Path, content: bytes) -> None:
        self.written += 1
        if self.experiment:
            self.experiment.publish(path, content)
            return
        with reporting_disk_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
