import io

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import rlexp
from rlexp.cli.commands import app
from rlexp.plots import fonts
from rlexp.plots.text import typeset

AGENTS = {"name": ["td", "mc"], "alpha": ["2^-4", "2^-3"]}
WALK = {"env": {"name": "random_walk", "states": 5}, "agent": AGENTS, "episodes": 20, "runs": 3}


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return rlexp.run(WALK | {"name": "draft_7"}, out=tmp_path_factory.mktemp("walk"), workers=1)


def command(*arguments):
    app(["plot", *map(str, arguments)], standalone_mode=False)


def test_the_default_title_says_what_is_shown_and_powers_are_typeset(walk):
    figure = walk.plot("sensitivity")
    assert figure.get_suptitle() == "Sensitivity to alpha: random walk"
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["2⁻⁴", "2⁻³"]
    assert typeset("2^-3/8, 1e-05, 2.5e3; #3e12 x^2 v1e5") == "2⁻³/8, 10⁻⁵, 2.5×10³; #3e12 x^2 v1e5"


def test_words_limits_and_scale(walk):
    words = {"title": "$5 or $6", "xlabel": r"$\alpha$", "ylabel": "$x_{$"}
    figure = walk.plot(**words, xlim=(5, 10), ylim="0.1,", yscale="log", legend="lower left")
    (axes,) = figure.axes
    shown = figure.get_suptitle(), axes.get_xlabel(), axes.get_ylabel()
    assert shown == (r"\$5 or \$6", r"$\alpha$", r"\$x_{\$")
    assert (axes.get_xlim(), axes.get_ylim()[0], axes.get_yscale()) == ((5, 10), 0.1, "log")
    assert axes.get_legend() and not figure.legends
    bare = walk.plot(title="", legend=False, note=False)
    assert not (bare.texts or bare.legends or bare.axes[0].get_legend())


@pytest.mark.parametrize("kind", ["curves", "sensitivity", "distribution"])
def test_a_paper_figure_is_legible_and_nothing_overlaps_or_is_cut_off(walk, kind):
    figure = walk.plot(kind, style="paper", size=(3.3, 2.4))
    saved = io.BytesIO()
    figure.savefig(saved, format="png")
    assert Image.open(saved).size == (990, 720)
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 7
    boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for box in boxes)
    assert sum(axes.bbox.width * axes.bbox.height for axes in figure.axes) > 0.35 * 990 * 720


def test_the_command_writes_one_file_where_it_is_told(walk, tmp_path, capsys):
    (style := tmp_path / "mine.mplstyle").write_text(
        "figure.facecolor: red\nfigure.dpi: 50\ntext.usetex: True"
    )
    out = tmp_path / "paper/figure.png"
    command(walk.path, "--out", out, "--size", "4x3", "--style", style, "--ylim", "-1,1")
    assert list(out.parent.iterdir()) == [out] and not (walk.path / "plots").exists()
    image = Image.open(out)
    assert (image.size, image.getpixel((0, 0))[:3]) == ((200, 150), (255, 0, 0))
    command(walk.path, "--out", tmp_path / "figure.pdf", "--style", "paper")
    assert b"/Type3" not in (tmp_path / "figure.pdf").read_bytes()
    assert "For the caption of curves: Mean of 3 runs" in capsys.readouterr().err
    walk.plot(out=tmp_path / "same.pdf", style="paper")
    assert (tmp_path / "same.pdf").read_bytes() == (tmp_path / "figure.pdf").read_bytes()


def test_figures_are_drawn_into_ones_own_axes(walk):
    figure = Figure(figsize=(9, 3))
    left, middle, *right = figure.subplots(1, 4)
    assert walk.plot(ax=left, title="Mine") is figure
    walk.plot("sensitivity", ax=middle, legend="none")
    walk.plot("distribution", ax=right)
    assert (left.get_title(), len(left.get_legend().get_texts()) >= 4) == ("Mine", True)
    assert middle.lines and not middle.get_legend() and all(axes.lines for axes in right)
    assert list(figure.get_size_inches()) == [9, 3] and not figure.texts and len(figure.axes) == 4


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"size": "3.3"}, "as in 3.3x2.4"),
        ({"size": (330, 240)}, "1 to 40 inches"),
        ({"xlim": (1, 1)}, "two different numbers"),
        ({"ylim": "0,nan"}, "two different numbers"),
        ({"ylim": (0, 1), "yscale": "log"}, "of one sign"),
        ({"yscale": "lg"}, "yscale is one of"),
        ({"legend": "middle"}, "legend is one of"),
        ({"style": "papr"}, "paper, screen, talk or an .mplstyle file"),
        ({"out": "figure.jpg"}, "png, svg or pdf"),
        ({"ax": 3}, "matplotlib's Axes"),
        ({"kind": "distribution", "ax": Figure().subplots()}, "2 panels"),
    ],
)
def test_bad_options_get_a_clear_error(walk, options, said):
    with pytest.raises(rlexp.InputError, match=said):
        walk.plot(**options)


def test_a_character_outside_the_font_gets_another_font_or_a_note(walk, tmp_path, capsys, recwarn):
    walk.plot(title="ℊ").savefig(io.BytesIO())  # STIX has it, and DejaVu Sans does not
    assert [str(warning.message) for warning in recwarn] == []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fonts, "_family_with", lambda character: None)
        command(walk.path, "--title", "学习", "--out", tmp_path / "figure.png")
    assert "No installed font has 学习" in capsys.readouterr().err
