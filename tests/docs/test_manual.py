"""The manual's commands and code blocks work, and its generated parts and links are current."""

import re
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import rlexp
from rlexp.cli.commands import app
from rlexp.core.budget import Count
from rlexp.spec.bundled import bundled_specs
from rlexp.spec.load import load_spec
from rlexp.spec.resolve import Draft

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOT_RUN = ("clusters.md", "gallery.md", "performance.md")  # a cluster; full-size runs
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INLINE = re.compile(r"`(rlexp (?:init|list|solve) [a-z]\w+)`")
TESTS = ("make test", "uv run --extra dev pytest")  # the commands that run this file


@pytest.fixture
def small(monkeypatch, tmp_path):
    """Works in a scratch folder, and shrinks every spec to two short runs."""
    full_size = Draft.entry

    def entry(*arguments):
        made = full_size(*arguments)
        config, (number, unit) = made.config, made.config.budget
        budget = Count(min(number, 40 if unit == "steps" else 2), unit)
        snapshots = tuple(moment for moment in config.snapshots if moment.number <= budget.number)
        limit = config.max_episode_steps and min(config.max_episode_steps, 30)
        shrunk = replace(config, budget=budget, snapshots=snapshots, max_episode_steps=limit)
        if config.data and not config.data["file"]:
            shrunk = replace(shrunk, data=config.data | {"episodes": None, "steps": 30})
        return replace(made, config=replace(shrunk, evaluate=min(config.evaluate, 1)), runs=2)

    monkeypatch.setattr(Draft, "entry", entry)
    monkeypatch.setattr("rlexp.experiment.runner.usable_cores", lambda: 1)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "docs" / "plugins", "docs/plugins")
    shutil.copytree(ROOT / "docs" / "how-to", "docs/how-to")
    shutil.copytree(ROOT / "configs", "configs")


def command(line):
    result = CliRunner().invoke(app, shlex.split(line, comments=True)[1:], catch_exceptions=False)
    assert result.exit_code == 0, line


def shell(line):
    """Runs the `rlexp` command that a line of a shell block comes to."""
    if line.startswith("make demo"):
        line = re.search(r"^demo:.*\n.*/(rlexp .*)", (ROOT / "Makefile").read_text(), re.M)[1]
    if not line.startswith(TESTS):
        line = line.removeprefix("uv run ")
        assert line.startswith("rlexp "), f"no test runs `{line}`"
        command(line)


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in NOT_RUN], ids=lambda p: p.name)
def test_commands_and_code_blocks(small, monkeypatch, page):
    """A spec or module is saved under any name that its paragraph gives it, or else just run."""
    if page.parent.name == "docs" and page.name not in ("tutorial.md", "figures.md"):
        # Encoding is most of a figure's cost, and the other pages cover it.
        monkeypatch.setattr("rlexp.plots.kinds.encoded", lambda *arguments: b"")
    text, names = page.read_text("utf-8"), {}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        assert language in ("sh", "python", "yaml", "text"), code
        paragraph = text[: block.start()].split("\n\n")[-2]
        if module := re.search(r"Save this as `(\w+\.py)`", paragraph):
            Path(module[1]).write_text(code)
        elif language == "yaml":
            named = re.search(r"`(\w+\.yaml)`", paragraph)
            Path(named[1] if named else "spec.yaml").write_text(code)
            if named:
                load_spec(named[1], to_tune=True)
            else:
                command("rlexp run spec.yaml")
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.splitlines():
                shell(line)
    if page.name == "tutorial.md":
        for line in INLINE.findall(text):
            command(line)


@pytest.mark.parametrize("name", bundled_specs())
def test_bundled_spec(small, name):
    if name == "lunar_lander":
        pytest.importorskip("Box2D")
    results = rlexp.run(name)
    assert (results.summary.runs == 2).all() and len(results.curves)
    assert results.stored.description


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    filled = runpy.run_path(ROOT / "docs" / "reference.py")["filled"]
    assert filled(text) == text, "run `make reference`"
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", BLOCK.sub("", text)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert not [page for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()}" not in readme]


def test_the_gallery_has_every_bundled_spec():
    gallery = (ROOT / "docs" / "gallery.md").read_text("utf-8")
    assert set(re.findall(r"^### (\w+)$", gallery, re.MULTILINE)) == bundled_specs().keys()


def test_the_teachers_commands_name_specs_and_keys_that_exist(small):
    text = (ROOT / "docs" / "teaching.md").read_text("utf-8")
    commands = set(re.findall(r"`rlexp (?:run|solve) (\w+)([^`]*)`", text))
    assert len(commands) > 40 and {name for name, _ in commands} <= bundled_specs().keys()
    for name, options in commands:
        if options and "differential_sarsa" not in options:  # that one shows a refusal
            command(f"rlexp run {name}{options} --dry-run")
