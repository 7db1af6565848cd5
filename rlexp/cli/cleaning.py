"""`rlexp clean`."""

from contextlib import nullcontext
from pathlib import Path

from rlexp.cli.terminal import advise, print_table, say
from rlexp.results.cleaning import delete, unused
from rlexp.results.folder import Folder
from rlexp.results.records import naming_keys
from rlexp.results.stored import Stored, experiments_in


def clean_folders(folders: list[Path], yes: bool) -> None:
    for path in [path for folder in folders for path in experiments_in(folder)]:
        with Folder(path).locked() if yes else nullcontext():
            _clean(Stored.open(path), yes)


def _clean(stored: Stored, yes: bool) -> None:
    if not (found := unused(stored)):
        say(f"{stored.path}: the latest spec has every stored configuration.")
        return
    keys = naming_keys([*stored.records, *(one.record for one in found)])
    sizes = [one.size for one in found]
    print_table(
        ["config", *keys, "runs", "size"],
        [
            [one.record.config, *map(one.record.shown, keys), one.runs, _size(size)]
            for one, size in zip(found, sizes, strict=True)
        ],
    )
    total = f"{len(found):,} configuration{'s' * (len(found) > 1)}, {_size(sum(sizes))}"
    if not yes:
        say(f"{stored.path}: {total}, not in the latest spec. Add --yes to delete them.")
        return
    delete(Folder(stored.path), found)
    say(f"{stored.path}: deleted {total}.")
    folders = (stored.path / one.record.config for one in found)
    advise(f"Left {path}, which holds added or changed files." for path in folders if path.exists())


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
