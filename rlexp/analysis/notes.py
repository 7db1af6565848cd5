"""What a careful reader should know about a set of results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlexp.analysis import batch_notes
from rlexp.analysis.summary import Summary, summarize
from rlexp.results.folder import Folder
from rlexp.results.from_record import has_actor
from rlexp.results.records import Record, naming_keys
from rlexp.results.run_files import LIBRARIES
from rlexp.results.stored import Stored

MOST_NAMED = 3  # configurations or files in one note
SUSPECT_GROWTH = 100  # small features alone can cause less growth than this

Finding = tuple[Any, ...]  # a sentence with fields for `str.format`, and then their values
Check = Callable[[Stored, Summary], Finding | None]


def notes(stored: Stored) -> list[str]:
    """A finding is said once, for all the configurations that it holds for."""
    keys, summaries = naming_keys(stored.records), summarize(stored)
    found = incomplete(stored) + _mixed_versions(stored)
    for check in CHECKS:
        sentences: dict[str, list[tuple[Record, Finding]]] = {}
        for summary in summaries:
            if finding := check(stored, summary):
                sentences.setdefault(finding[0], []).append((summary.record, finding[1:]))
        for sentence, cases in sentences.items():
            records, values = zip(*cases, strict=True)
            spans = map(_Span, zip(*values, strict=True))
            found.append(f"{_subject(records, keys, len(summaries))}: {sentence.format(*spans)}")
    return found + list(
        dict.fromkeys(n for record in stored.records for n in _about_the_task(record))
    )


@dataclass(frozen=True)
class _Span:
    """One field's values in several configurations. It is formatted as their range."""

    values: Sequence[Any]

    def __format__(self, spec: str) -> str:
        if isinstance(self.values[0], str):
            return _some(list(dict.fromkeys(self.values)))
        ends = min(self.values), max(self.values)
        return " to ".join(dict.fromkeys(format(end, spec) for end in ends))


def _subject(records: Sequence[Record], keys: Sequence[str], total: int) -> str:
    if len(records) == 1:
        return records[0].title(keys)
    if len(records) == total:
        return "Each configuration"
    titles = _some([record.title(keys) for record in records], "; ")
    return f"Each of {len(records):,} configurations ({titles})"


def _some(things: Sequence[object], separator: str = ", ") -> str:
    others = len(things) - MOST_NAMED
    return separator.join(map(str, things[:MOST_NAMED])) + f" and {others:,} more" * (others > 0)


def unfinished(stored: Stored) -> str:
    """A sentence, if runs are missing."""
    runs = [(record.runs, stored.run_infos(record).values()) for record in stored.records]
    done, asked = sum(len(infos) for _, infos in runs), sum(count for count, _ in runs)
    # No further run would give a score to a configuration that has diverged.
    if any(len(infos) < count and not any(i.diverged for i in infos) for count, infos in runs):
        return f"Unfinished: {done:,} of {asked:,} runs are there."
    return ""


def incomplete(stored: Stored) -> list[str]:
    """Runs that are missing, or whose files are not as they were written."""
    found = [missing] if (missing := unfinished(stored)) else []
    if damaged := [path for record in stored.records for path in stored.damaged(record)]:
        found.append(
            f"Left out as damaged, changed or another run's: {_some(damaged)}. Running the spec "
            "keeps a copy, and computes such runs again."
        )
    if edited := [path for record in stored.records for path in stored.edited(record)]:
        found.append(f"Edited, so only rlexp's own columns are read: {_some(edited)}.")
    return found


def out_of_date(stored: Stored) -> list[str]:
    """A sentence, if reports were written before the results last changed."""
    older = Folder(stored.path).out_of_date()
    return [f"Out of date until `rlexp report` is run again: {_some(older)}."] if older else []


def _mixed_versions(stored: Stored) -> list[str]:
    mixed = [
        f"{name} {' and '.join(versions)}"
        for name, versions in stored.versions.items()
        if name in LIBRARIES and len(versions) > 1
    ]
    said = f"The runs were made with {', and with '.join(mixed)}; each config.json says which."
    return [said] if mixed else []


def growing_norm(stored: Stored, record: Record) -> float | None:
    """The weights' final norm in a typical run, if neither it nor any error has levelled off.

    Steady growth makes the last tenth's mean 1.9 times the whole run's; faster growth more.
    """
    scores = [info.scores for info in stored.run_infos(record).values()]
    if not scores or "weight_norm" not in scores[0]:
        return None
    watched = [name for name in ("weight_norm", "rmsve") if name in scores[0]]
    whole, final = np.median([[run[name] for name in watched] for run in scores], axis=0).T
    return float(final[0]) if (final > (1.5 if record.predicts else 1.85) * whole).all() else None


def _diverged(stored: Stored, summary: Summary) -> Finding | None:
    if summary.diverged and summary.runs < summary.record.runs:
        said = "{} of the {} runs that ended diverged, so it has no score. `run` does the rest."
        return said, summary.diverged, summary.runs
    if summary.diverged:
        return "{} of {} runs diverged, so it has no score.", summary.diverged, summary.runs
    return None


def _too_large_for_tiles(stored: Stored, summary: Summary) -> Finding | None:
    """Only under plain SGD, since other optimizers scale or bound their steps."""
    record = summary.record
    key = "critic_alpha" if has_actor(record) else "alpha"  # an actor's outputs are not values
    tilings, alpha = record.flat.get("features.tilings", 1), record.flat.get(f"agent.{key}") or 0
    written = record.shown(f"agent.{key}")
    divided = "/" in written or ("alpha" in written and "/" in record.shown("agent.alpha"))
    if record.settings.get("optimizer") or divided:
        return None
    if tilings > 1 and alpha * tilings >= 2:
        said = "each update moves a value by {:g} times its error, since {} tilings add up."
        return f"{said} Did you mean {key} {{}}?", alpha * tilings, tilings, f"{alpha:g}/{tilings}"
    return None


def _truncated(stored: Stored, summary: Summary) -> Finding | None:
    if not summary.truncated or summary.diverged:
        return None
    record, percent = summary.record, 100 * summary.truncated
    by = ", by the task itself or by the time limit" * ("env.from_table" in record.flat)
    return (
        "{:g}% of its episodes were truncated" + by + " (max_episode_steps is {:,}).",
        round(percent, 1) or float(f"{percent:.1g}"),
        record.settings["max_episode_steps"],
    )


def _greedy_truncated(stored: Stored, summary: Summary) -> Finding | None:
    run_infos = stored.run_infos(summary.record).values()
    if runs := sum(info.greedy.get("truncated", [0])[-1] > 0 for info in run_infos):
        return (
            "in {} of {} runs the {} policy's episodes were truncated, so its score depends on "
            "max_episode_steps ({:,}).",
            runs,
            summary.runs,
            "learned" if has_actor(summary.record) else "greedy",
            summary.record.settings["max_episode_steps"],
        )
    return None


def _clipped(stored: Stored, summary: Summary) -> Finding | None:
    run_infos = stored.run_infos(summary.record).values()
    if clipped := sum(info.clipped * info.steps for info in run_infos):
        percent = 100 * clipped / sum(info.steps for info in run_infos)
        return (
            "{:g}% of its observations lay outside the features' bounds, and were clipped; wider "
            "`bounds` would tell them apart.",
            round(percent, 1) or float(f"{percent:.1g}"),
        )
    return None


def _unscored(stored: Stored, summary: Summary) -> Finding | None:
    metric, run_infos = summary.record.metric, stored.run_infos(summary.record).values()
    unscored = [info for info in run_infos if np.isnan(info.scores[metric][0])]
    if not unscored or summary.diverged:
        return None
    if metric not in ("steps", "return"):
        return "{} of {} runs have no {}, so it has no score.", len(unscored), summary.runs, metric
    reasons = {
        "ended stuck in one long episode" if info.episodes else "finished no episode"
        for info in unscored
    }
    return (
        "{} of {} runs " + " or ".join(sorted(reasons)) + ", so it has no score. "
        "Try more steps, or a lower max_episode_steps.",
        len(unscored),
        summary.runs,
    )


def _growing(stored: Stored, summary: Summary) -> Finding | None:
    if summary.diverged:
        return None
    if norm := growing_norm(stored, summary.record):
        return (
            "weight_norm is still growing ({:.4g} over the last tenth); it may be diverging.",
            norm,
        )
    growth = max((run.growth for run in stored.run_infos(summary.record).values()), default=0)
    if growth > SUSPECT_GROWTH and "agent.alpha" in summary.record.flat:
        return "weights reach {:.3g} times what the rewards explain; it may be diverging.", growth
    return None


CHECKS: list[Check] = [
    _diverged,
    _too_large_for_tiles,
    _truncated,
    _greedy_truncated,
    _clipped,
    _unscored,
    _growing,
    *batch_notes.CHECKS,
]


def _about_the_task(record: Record) -> Iterator[str]:
    flat = record.flat
    if record.predicts and flat["agent.policy"] != flat["agent.behavior"]:
        policies = (record.shown(f"agent.{key}") for key in ("policy", "behavior"))
        yield "Learning is off-policy: the target is {} and the behaviour {}.".format(*policies)
    if flat.get("agent.temperature") and "agent.epsilon" in record.written:
        yield "Where there is a temperature, softmax takes the place of epsilon."
    yield from record.notes
