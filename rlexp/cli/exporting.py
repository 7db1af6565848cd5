"""`rlexp export`."""

from pathlib import Path

from rlexp.api.results import Results
from rlexp.cli.selection import Selection
from rlexp.cli.terminal import advise, say
from rlexp.core.errors import InputError
from rlexp.results.records import naming_keys


def export_policy(selection: Selection, out: Path, run: int, with_wrappers: bool) -> None:
    found = [stored for stored, _ in selection]
    if len(found) > 1:
        raise InputError(f"choose one experiment, such as {found[0].path}")
    results, records = Results(found[0]), found[0].records
    best = results.best() if len(records) > 1 else records[0].config
    path = results.export(out, best, run, with_wrappers=with_wrappers)
    title = next(r for r in records if r.config == best).title(naming_keys(records))
    advise([f"Exported run {run} of {title}. In Python, `rlexp.load_policy` opens it."])
    say(str(path))
