import csv
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from scipy import stats

import rlexp
from rlexp.api.reporting import compare, report
from rlexp.cli.commands import app
from rlexp.reports.latex import latex
from rlexp.reports.markdown import markdown
from rlexp.reports.tables import Table

HOSTILE = "=<script>alert(1)</script> $x_{ 5% a|b"
WALK = {
    "env": {"name": "random_walk", "states": 5},
    "features": "tabular",
    "agent": {"name": "td", "alpha": [0.01, 0.2]},
    "runs": 6,
    "episodes": 10,
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_a_users_text_stays_text_and_the_page_stands_alone(tmp_path):
    cases = [{"label": HOSTILE, "agent": {"alpha": 0.2}}, {"label": "b", "agent": {"alpha": 0.01}}]
    spec = WALK | {"name": HOSTILE, "description": HOSTILE, "cases": cases}
    page = Page(report(rlexp.run(spec, out=tmp_path, workers=1)))
    assert "script" not in page.tags
    assert page.texts.count(HOSTILE) >= 5  # the title, the heading, the description, two rankings
    assert "img" in page.tags
    assert all(address.startswith("data:") for address in page.addresses)
    with open(tmp_path / "comparisons.csv", encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    assert row["first"] == f"'{HOSTILE}"
    assert row["sentence"].startswith(f"'{HOSTILE} is better than b")
    for name in ("ranking", "comparisons"):
        assert r"\$x\_{ 5% a\|b" in (tmp_path / f"tables/{name}.md").read_text("utf-8")
        assert r"\$x\_\{ 5\% a\textbar{}b" in (tmp_path / f"tables/{name}.tex").read_text("utf-8")


def test_markup_escapes_what_it_would_obey():
    table = Table("50%", ["first", "runs"], [["[x](y)\n\\input <b>&", "-1 ± 2"]])
    assert markdown(table).splitlines()[-2:] == [
        "| --- | ---: |",
        r"| \[x\](y) \\input &lt;b&gt;&amp; | -1 ± 2 |",
    ]
    lines = latex(table).splitlines()
    assert r"\caption{50\%}\smallskip" in lines
    assert (
        r"{[}x{]}(y) \textbackslash{}input \textless{}b\textgreater{}\& & $-$1 $\pm$ 2 \\" in lines
    )


def test_latex_typesets_symbols_greek_and_powers():
    table = Table("", ["first"], [["ε ≥ δ → Ω, 2^-3, 5e-04, é"]])
    expected = (
        r"$\varepsilon$ $\geq$ $\delta$ $\rightarrow$ $\Omega$, 2$^{-3}$, 5$\times$10$^{-4}$, "
        r"\'{e} \\"
    )
    assert expected in latex(table).splitlines()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_any_label_compiles(tmp_path):
    blocks = range(32, 0x460), range(0x2000, 0x2300), range(0x4E00, 0x4E10), [0x1F600]
    text = "".join(chr(point) for block in blocks for point in block)
    rows = [[text[start : start + 20]] for start in range(0, len(text), 20)]
    body = latex(Table(f"{HOSTILE} 中 ≥ é", ["first"], rows))
    page = rf"\documentclass[twocolumn]{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "page.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-500:]


def test_comparisons_equal_scipys_on_the_stored_curves(tmp_path):
    results = rlexp.run(WALK, out=tmp_path, workers=1)
    scores = results.curves.query("episode > 0").groupby(["config", "run"]).rmsve.mean()
    row = compare(tmp_path).query("by == 'mean'").iloc[0]
    test = stats.ttest_rel(scores[row.first_config], scores[row.second_config])
    assert (row["first"], row.verdict) == ("alpha 0.2", "better")  # a lower error
    assert row.p == pytest.approx(test.pvalue)
    assert (row.difference_low, row.difference_high) == pytest.approx(test.confidence_interval())


def test_the_command_shows_fresh_seeds_greedy_scores_and_edges(tmp_path, monkeypatch, capsys):
    spec = {
        "env": "cliff_walking",
        "agent": {"name": ["sarsa", "q_learning"], "alpha": [0.1, 0.5]},
        "runs": 3,
        "episodes": 10,
        "max_episode_steps": 200,
        "evaluate": 1,
    }
    rlexp.sweep(spec, by="final", confirm=4, out=tmp_path / "cliff", workers=1)
    monkeypatch.setattr("rlexp.reports.page.MOST_FIGURES", 0)
    app(["report", str(tmp_path / "cliff"), "--all"], standalone_mode=False)
    done = capsys.readouterr()
    assert re.search(r"rank +configuration +final +runs +best of +fresh seeds +greedy", done.out)
    assert "(4 runs)" in done.out
    assert "seed fresh" not in done.out  # a repeat is no method
    assert "edge of its range" in done.err
    assert (tmp_path / done.out.splitlines()[-1]).name == "report.html"


def test_a_key_that_only_some_methods_took_is_shown(tmp_path):
    agent = {"name": ["td", "gtd2"], "alpha": [0.1, 0.2], "beta": 0.05}
    results = rlexp.run(WALK | {"agent": agent, "runs": 2}, out=tmp_path, workers=1)
    names = {*compare(results)["first"], *compare(results)["second"]}
    assert all(name.endswith(", beta 0.05") == name.startswith("gtd2") for name in names)
    keys = [text.get_text() for text in results.plot("sensitivity").legends[0].get_texts()]
    assert keys == ["td", "gtd2, beta 0.05"]


@pytest.mark.parametrize(("metric", "pairs"), [("rmsve", 3), ("rmspbe", 1)])
def test_errors_that_depend_on_the_features_are_ranked_apart(tmp_path, metric, pairs):
    features = {"name": "aggregation", "groups": [1, 2, 5]}
    spec = WALK | {"features": features, "metric": metric, "runs": 2}
    rows = compare(rlexp.run(spec, out=tmp_path, workers=1)).query("by == 'mean'")
    assert list(rows.groupby("task").size()) == [pairs] * (3 // pairs)


def test_a_label_does_not_hide_a_key_that_its_case_was_given_and_did_not_take(tmp_path):
    cases = [{"label": name.upper(), "agent": {"name": name}} for name in ("td", "gtd2")]
    spec = WALK | {"agent": {"alpha": 0.1, "beta": 0.05}, "cases": cases, "runs": 2}
    row = compare(rlexp.run(spec, out=tmp_path, workers=1)).iloc[0]
    assert {row["first"], row["second"]} == {"TD", "GTD2, beta 0.05"}
