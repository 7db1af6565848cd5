"""Keeping the configurations that have given settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from rlexp.core.errors import InputError
from rlexp.results.records import Record
from rlexp.spec import spelling


class NothingSelected(InputError):
    pass


def matching(records: list[Record], where: Mapping[str, Any]) -> list[Record]:
    """A list of values allows any of them."""
    known = [*dict.fromkeys(["config", "label", *(key for r in records for key in r.flat)])]
    for written, wanted in where.items():
        key, options = _key(written, known), _options(wanted)
        kept = [record for record in records if any(_is(record, key, one) for one in options)]
        if not kept:
            stored = ", ".join(list(dict.fromkeys(record.shown(key) for record in records))[:20])
            asked = described({key: wanted})
            raise NothingSelected(f"no configuration has {asked}; there are: {stored}")
        records = kept
    return records


def described(where: Mapping[str, Any]) -> str:
    conditions = (f"{key}={','.join(map(str, _options(wanted)))}" for key, wanted in where.items())
    return " and ".join(conditions)


def _options(wanted: Any) -> Sequence[Any]:
    return wanted if isinstance(wanted, list | tuple) else [wanted]


def _key(written: str, known: list[str]) -> str:
    """`agent` means `agent.name`, and `alpha` means `agent.alpha` if no other part has one."""
    if key := spelling.match(written, known) or spelling.match(f"{written}.name", known):
        return key
    ending = [key for key in known if spelling.match(written, [key.rpartition(".")[2]])]
    if len(ending) == 1:
        return ending[0]
    advice = f"say which: {', '.join(ending)}" if ending else spelling.suggestion(written, known)
    raise NothingSelected(f"no configuration has {written}; {advice}")


def _is(record: Record, key: str, wanted: Any) -> bool:
    value = record.config if key == "config" else record.cell(key)
    if str(wanted) == record.shown(key):  # as tables have it, perhaps rounded
        return True
    if type(value) in (int, float):
        try:
            return bool(value == spelling.number(wanted, record.settings["features"]))
        except (ValueError, TypeError):
            return False
    if key.endswith(".name"):
        return bool(spelling.match(wanted, [value]))
    if isinstance(record.flat.get(key), list):
        return bool(value.replace(" ", "") == str(wanted).replace(" ", ""))
    return spelling.word(value) == spelling.word(wanted)
