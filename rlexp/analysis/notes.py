"""What a careful reader should know about a set of results."""

from collections.abc import Callable, Iterator

import numpy as np

from rlexp.analysis.greedy import greedy_scores
from rlexp.analysis.summary import Summary, summarize
from rlexp.envs.gymnasium.task import NATIVE_TWINS
from rlexp.results.records import Record, naming_keys
from rlexp.results.stored import Stored

MOST_NAMED = 3  # configurations in one kind of note
SUSPECT_GROWTH = 100  # less can come of small features


def notes(stored: Stored) -> list[str]:
    keys, summaries = naming_keys(stored.records), summarize(stored)
    found = incomplete(stored)
    checks: list[Callable[[Summary], str | None]] = [
        _diverged,
        _too_large_for_tiles,
        _cut,
        lambda summary: _greedy_cut(stored, summary.record),
        lambda summary: _unscored(stored, summary),
        lambda summary: _growing(stored, summary),
    ]
    for check in checks:
        said = [f"{s.record.title(keys)}: {note}" for s in summaries if (note := check(s))]
        found += said[:MOST_NAMED]
        if len(said) > MOST_NAMED:
            found[-1] += f" Likewise {len(said) - MOST_NAMED} more."
    return found + list(
        dict.fromkeys(n for record in stored.records for n in _about_the_task(record))
    )


def unfinished(stored: Stored) -> str:
    """A sentence, if runs are missing."""
    done = sum(len(stored.run_infos(record)) for record in stored.records)
    asked = sum(record.runs for record in stored.records)
    return f"Unfinished: {done:,} of {asked:,} runs are there." if done < asked else ""


def incomplete(stored: Stored) -> list[str]:
    """Runs that are missing, or whose files are not as they were written."""
    found = [missing] if (missing := unfinished(stored)) else []
    if damaged := [path for record in stored.records for path in stored.damaged(record)]:
        others = f" and {len(damaged) - 1} more" * (len(damaged) > 1)
        found.append(f"Left out as damaged: {damaged[0]}{others}. Running the spec redoes them.")
    return found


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


def _diverged(summary: Summary) -> str | None:
    if summary.diverged:
        return f"{summary.diverged} of {summary.runs} runs diverged, so it has no score."
    return None


def _too_large_for_tiles(summary: Summary) -> str | None:
    record = summary.record
    tilings, alpha = record.flat.get("features.tilings", 1), record.flat.get("agent.alpha", 0)
    if tilings > 1 and alpha * tilings >= 2 and "/" not in record.shown("agent.alpha"):
        return (
            f"each update moves a value by {alpha * tilings:g} times its error, since {tilings} "
            f"tilings add up. Did you mean alpha {record.shown('agent.alpha')}/{tilings}?"
        )
    return None


def _cut(summary: Summary) -> str | None:
    if summary.truncated and not summary.diverged:
        share = f"{summary.truncated:.1%}" if summary.truncated >= 0.001 else "a few"
        cap = summary.record.settings["max_episode_steps"]
        who = ", by the task itself or by the cap" * ("env.from_table" in summary.record.flat)
        return f"{share} of its episodes were cut{who} (max_episode_steps is {cap:,})."
    return None


def _greedy_cut(stored: Stored, record: Record) -> str | None:
    if not record.settings["evaluate"]:
        return None
    shares = greedy_scores(stored, record, "truncated")[:, -1]
    if cut := np.count_nonzero(shares > 0):
        cap = record.settings["max_episode_steps"]
        return (
            f"in {cut} of {len(shares)} runs the greedy policy's episodes were cut, so its score "
            f"depends on max_episode_steps ({cap:,})."
        )
    return None


def _unscored(stored: Stored, summary: Summary) -> str | None:
    metric, run_infos = summary.record.metric, stored.run_infos(summary.record).values()
    unscored = [info for info in run_infos if np.isnan(info.scores[metric][0])]
    if not unscored or summary.diverged:
        return None
    some = f"{len(unscored)} of {summary.runs} runs"
    if metric not in ("steps", "return"):
        return f"{some} have no {metric}, so it has no score."
    reasons = {
        "ended stuck in one long episode" if info.episodes else "finished no episode"
        for info in unscored
    }
    return (
        f"{some} {' or '.join(sorted(reasons))}, so it has no score. "
        "Try more steps, or a lower max_episode_steps."
    )


def _growing(stored: Stored, summary: Summary) -> str | None:
    if summary.diverged:
        return None
    if norm := growing_norm(stored, summary.record):
        return (
            f"weight_norm is still growing ({norm:.4g} over the last tenth); it may be diverging."
        )
    growth = max((run.growth for run in stored.run_infos(summary.record).values()), default=0)
    if growth > SUSPECT_GROWTH and "agent.alpha" in summary.record.flat:
        return f"weights reach {growth:.3g} times what the rewards explain; it may be diverging."
    return None


def _about_the_task(record: Record) -> Iterator[str]:
    flat = record.flat
    if record.predicts and flat["agent.policy"] != flat["agent.behavior"]:
        policies = (record.shown(f"agent.{key}") for key in ("policy", "behavior"))
        yield "Learning is off-policy: the target is {} and the behaviour {}.".format(*policies)
    if flat.get("agent.temperature") and "agent.epsilon" in record.written:
        yield "Where there is a temperature, softmax takes the place of epsilon."
    if (twin := NATIVE_TWINS.get(flat["env.name"])) and not flat["env.from_table"]:
        yield f"{flat['env.name']} has a native twin that runs many times faster: `env: {twin}`."
