import io
import os
import re
from pathlib import Path

import pytest
from PIL import Image

import rlexp
from rlexp.cli.figures import draw
from rlexp.plots import kinds
from rlexp.plots.destination import Destination
from rlexp.plots.options import Plot
from rlexp.plots.style import new_figure
from rlexp.results.folder import Folder
from rlexp.results.stored import Stored


def experiment(folder, alpha):
    env, agent = {"name": "random_walk", "states": 5}, {"name": "td", "alpha": alpha}
    spec = {"env": env, "features": "tabular", "agent": agent, "runs": 2, "episodes": 3}
    return Stored.open(rlexp.run(spec, out=folder, workers=1).path)


def blank():
    return new_figure(panel=(1, 1))[0]


def test_plot_draws_each_kind_where_it_fits_even_during_a_run(cli, tmp_path):
    experiment(tmp_path / "all/one", 0.1)
    swept = experiment(tmp_path / "all/two", [0.1, 0.2])
    with Folder(swept.path).locked():
        kinds = ["--kind", "curves,greedy", "--kind", "sensitivity"]
        done = cli("plot", "all", *kinds, "--format", "svg", code=2)
    printed = [Path(line) for line in done.stdout.split()]
    assert [f"{path.parts[1]}/{path.stem}" for path in printed] == [
        "one/curves",
        "two/curves",
        "two/sensitivity",
        "two/sensitivity-final",
    ]
    assert all(b"<svg" in (tmp_path / path).read_bytes() for path in printed)
    assert "no greedy figure fits" in done.stderr and "sensitivity" not in done.stderr


def test_figures_of_an_earlier_run_are_kept_and_named(tmp_path, capsys):
    draw(experiment(tmp_path, [0.1, 0.2]), kinds=["curves", "sensitivity"])
    for figure in tmp_path.glob("plots/*"):
        os.utime(figure, (0, 0))
    draw(experiment(tmp_path, 0.1))
    advice = capsys.readouterr().err
    assert advice.endswith("not drawn again: sensitivity-final.png, sensitivity.png.\n")
    assert (tmp_path / "plots/sensitivity.png").exists()


def test_the_help_and_the_manual_name_every_kind(cli):
    done = cli("plot", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "typer" in done.stderr and "matplotlib" not in done.stderr
    listed = done.stdout.partition("Kinds:")[2].partition(".")[0]
    assert re.findall(r"\w+", listed) == list(kinds.KINDS)
    manual = (Path(__file__).parents[2] / "docs/figures.md").read_text(encoding="utf-8")
    assert [kind for kind in kinds.KINDS if f"| `{kind}` |" not in manual] == []


def test_a_kind_that_fails_is_skipped_unless_it_was_asked_for(tmp_path, monkeypatch, capsys):
    def fail(*_):
        raise rlexp.InputError("the plugin has moved")

    table = {
        "early": fail,
        "late": lambda *_: [Plot("late", "", fail)],
        "fine": lambda *_: [Plot("../same", "", blank)] * 2,
    }
    monkeypatch.setattr(kinds, "KINDS", table)
    stored = experiment(tmp_path, 0.1)
    draw(stored)
    assert sorted(os.listdir(tmp_path / "plots")) == ["same-2.png", "same.png"]
    assert capsys.readouterr().err.count("the plugin has moved") == 2
    for kind in ("early", "late"):
        with pytest.raises(rlexp.InputError, match="has moved"):
            draw(stored, kinds=[kind])


def test_an_animation_is_a_gif_in_any_format():
    def frames(figure):
        yield from map(figure.set_facecolor, ["red", "green", "blue"])

    plot = Plot("film", "", blank, frames)
    assert Destination(Path()).figure(plot, "pdf") == Path("film.gif")
    assert Image.open(io.BytesIO(kinds.render(plot, "pdf"))).n_frames == 3
