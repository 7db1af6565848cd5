"""`rlexp list`, `rlexp init` and `rlexp schema`."""

import json
from pathlib import Path

import yaml

from rlexp.cli.terminal import print_table, say
from rlexp.core.errors import InputError
from rlexp.core.parts import Part
from rlexp.registry.catalogue import Catalogue, catalogue
from rlexp.registry.plugins import Plugins
from rlexp.results.folder import reporting_disk_errors
from rlexp.spec import spelling
from rlexp.spec.bundled import bundled_specs
from rlexp.spec.reference import COLUMNS, about, parameter_rows, sections
from rlexp.spec.schema import schema


def _catalogue(plugins: list[str]) -> Catalogue:
    return catalogue(Plugins.named(plugins, Path()))


def print_schema(plugins: list[str]) -> None:
    for line in json.dumps(schema(_catalogue(plugins)), indent=1).splitlines():
        say(line)


def show(name: str | None, plugins: list[str]) -> None:
    parts = _catalogue(plugins)
    if name is None:
        _show_all(parts)
        return
    specs = bundled_specs()
    found: list[tuple[str, type[Part]]] = [
        (kind, by_name[part])
        for kind, by_name in parts.items()
        if (part := spelling.match(name, by_name))
    ]
    spec = spelling.match(name, specs)
    if not found and not spec:
        names = [*(part for by_name in parts.values() for part in by_name), *specs]
        raise InputError(f"nothing is called {name!r}; {spelling.suggestion(name, names)}")
    for place, (kind, member) in enumerate(found):
        if place:
            say()
        _describe(kind, member)
    if spec:
        if found:
            say()
        _say_lines(f"{spec} (bundled spec)\n\n{specs[spec].read_text('utf-8')}")


def _say_lines(text: str) -> None:
    for line in text.splitlines():
        say(line)


def _describe(kind: str, part: type[Part]) -> None:
    _say_lines(f"{part.name} ({kind})\n\n{about(part)}\n\n")
    if rows := parameter_rows(part.parameters()):
        print_table(COLUMNS, rows)
    else:
        say("It has no parameters.")


def _show_all(parts: Catalogue) -> None:
    for title, members in sections(parts).items():
        say(title)
        print_table(
            [], [(name, about(part).split("\n")[0]) for name, part in members.items()], "  "
        )
        say()
    say("Bundled specs")
    print_table([], [(name, _first_sentence(path)) for name, path in bundled_specs().items()], "  ")


def _first_sentence(spec: Path) -> str:
    description: str = yaml.load(spec.read_bytes(), yaml.CBaseLoader)["description"]
    return description.replace("? ", "?\n").replace(". ", ".\n").splitlines()[0]


def copy_spec(name: str) -> None:
    specs = bundled_specs()
    if not (found := spelling.match(name.removesuffix(".yaml"), specs)):
        raise InputError(f"there is no bundled spec {name!r}; {spelling.suggestion(name, specs)}")
    copy = Path(specs[found].name)
    with reporting_disk_errors(copy):
        try:
            with copy.open("xb") as file:
                file.write(specs[found].read_bytes())
        except FileExistsError:
            raise InputError(f"{copy} is already here, and is left as it is") from None
    say(f"Wrote {copy}. Edit it, then: rlexp run {copy} --plot")
