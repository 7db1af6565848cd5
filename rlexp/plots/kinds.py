"""Every kind of figure, and how one becomes a file's bytes."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from rlexp.analysis.across import Across
from rlexp.analysis.metrics import other_metric, scored_by
from rlexp.core.errors import InputError
from rlexp.plots.finish import finish, shows_note
from rlexp.plots.fonts import add_fonts
from rlexp.plots.look import Look
from rlexp.plots.options import Kind, Options, Plot, stem
from rlexp.plots.scores import across, curves
from rlexp.plots.scores.bands import check_band
from rlexp.plots.scores.distribution import distribution
from rlexp.plots.scores.greedy import greedy
from rlexp.plots.scores.heatmap import heatmap
from rlexp.plots.scores.search import search
from rlexp.plots.scores.sensitivity import sensitivity
from rlexp.plots.style import style_sheets, styled
from rlexp.plots.values import accuracy, geometry, policy, replay, surface, visits, weights
from rlexp.results.stored import Stored
from rlexp.spec import spelling

OF_THE_METRIC: dict[str, Kind] = {
    "tasks": across.tasks,
    "aggregate": across.aggregate,
    "profiles": across.profiles,
    "improvement": across.improvement,
    "curves": curves.curves,
    "greedy": greedy,
    "sensitivity": sensitivity,
    "heatmap": heatmap,
    "distribution": distribution,
}
KINDS: dict[str, Kind] = OF_THE_METRIC | {
    "average_reward": curves.average_reward,
    "weight_norm": curves.weight_norm,
    "logged": curves.logged,
    "search": search,
    "surface": surface.surface,
    "snapshots": surface.snapshots,
    "optimal": surface.optimal,
    "values": accuracy.values,
    "weights": weights.weights,
    "geometry": geometry.geometry,
    "policy": policy.policy,
    "visits": visits.visits,
    "replay": replay.replay,
}
ON_REQUEST = {"optimal", "replay"}  # each takes seconds, so they are drawn only with --kind
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
FRAME_MILLISECONDS = 50
FRAME_DPI = 80


class DoesNotFit(InputError):
    pass


def known_kinds(names: Iterable[str]) -> list[str]:
    """The kinds as they are spelled in `KINDS`, each once."""
    kinds = []
    for name in names:
        if not (kind := spelling.match(name, KINDS)):
            raise InputError(f"there is no kind of figure {name!r}; there are: {', '.join(KINDS)}")
        kinds.append(kind)
    return list(dict.fromkeys(kinds))


def plots(
    stored: Stored,
    options: Options,
    kinds: Sequence[str] | None = None,
    skipped: Callable[[str], object] = lambda advice: None,
) -> list[Plot]:
    """The plots of these kinds or, by default, of all that fit; no two have the same name.

    A kind that was asked for must fit. Any other that cannot be drawn is reported to `skipped`.
    Drawing a plot may still raise `InputError`.
    """
    stored = scored_by(stored, options.metric)
    check_band(stored, options.band)
    style_sheets(options)
    found: dict[str, Plot] = {}
    for kind in known_kinds(kinds) if kinds else _usual_kinds(stored):
        try:
            fitting = list(KINDS[kind](stored, options))
        except InputError as error:
            if kinds:
                raise
            skipped(f"Skipped {kind}: {error}")
            continue
        if kinds and not fitting:
            raise DoesNotFit(
                f"no {kind} figure fits {stored.path}; name no kind to get those that do"
            )
        for plot in fitting:
            name, copies = stem(plot.name), 1
            while name in found:
                copies += 1
                name = f"{stem(plot.name)}-{copies}"
            found[name] = replace(plot, name=name)
    return list(found.values())


def main_kind(stored: Stored) -> str:
    return "tasks" if Across.of(stored, "mean") else "curves"


def _usual_kinds(stored: Stored) -> list[str]:
    if other_metric(stored):  # the other kinds would be as they are without it
        return list(OF_THE_METRIC)
    left_out = set(ON_REQUEST)
    if not curves.weights_grow(stored):
        left_out.add("weight_norm")
    if len(metrics := {record.metric for record in stored.records}) == 1:
        left_out |= metrics  # a kind that is named for the metric would repeat `curves`
    return [kind for kind in KINDS if kind not in left_out]


def drawn(plot: Plot, look: Look, advise: Callable[[str], object] = lambda advice: None) -> Figure:
    """`advise` is told of a note that the figure leaves to its caption, and of missing fonts."""
    with styled(look), _ignoring_missing_glyphs():
        sheet = plot.draw()
        figure = finish(sheet, look)
        if sheet.note and not shows_note(look):
            advise(f"For the caption of {plot.name}: {sheet.note}")
        if missing := add_fonts(figure):
            advise(
                f"No installed font has {missing[:20]}, so figures show boxes there. "
                "Install one that does, such as a Noto font."
            )
    return figure


@contextmanager
def _ignoring_missing_glyphs() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def render(
    plot: Plot,
    file_format: str = "png",
    look: Look | None = None,
    advise: Callable[[str], object] = lambda advice: None,
) -> bytes:
    """As png, svg or pdf, or as a GIF if it is an animation. The same plot gives the same bytes."""
    look = look or Look()
    return encoded(plot, drawn(plot, look, advise), file_format, look)


def encoded(plot: Plot, figure: Figure, file_format: str, look: Look) -> bytes:
    file = io.BytesIO()
    with styled(look), _ignoring_missing_glyphs():
        if plot.frames:
            canvas = FigureCanvasAgg(figure)
            figure.set_dpi(FRAME_DPI)
            first, *rest = (_frame(canvas) for _ in plot.frames(figure))
            first.save(
                file, "gif", save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0
            )
        else:
            figure.savefig(file, format=file_format, metadata=UNDATED.get(file_format.lower()))
    return file.getvalue()


def _frame(canvas: Any) -> Image.Image:
    canvas.draw()
    canvas.figure.set_layout_engine("none")  # or the axes would jump from frame to frame
    image = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    return image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
