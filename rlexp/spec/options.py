"""The keys of a spec besides `env`, `features`, `agent` and `cases`."""

from rlexp.core import limits
from rlexp.core.parts import Part, param


class Heading(Part):
    """Keys of the whole spec."""

    title: str | None = param(None, "The experiment's name; default: the file's")
    description: str | None = param(None, "What it asks, for the report")
    plugins: list[str] = param([], "Python files or modules that register parts")


class Options(Part):
    """Keys that may also be set in a case."""

    runs: int = param(30, "Runs of each configuration", ge=1, le=limits.RUNS)
    episodes: int | None = param(None, "Each run's budget, in episodes", ge=1, le=limits.BUDGET)
    steps: int | None = param(None, "Each run's budget, in steps", ge=1, le=limits.BUDGET)
    iterations: int | None = param(
        None, "A batch agent's budget; default: 50, or 20 for lspi", ge=1, le=limits.ROWS
    )
    seed: int = param(0, "With the run's number, decides all that is random", ge=0, lt=2**63)
    max_episode_steps: int | None = param(
        None, "The time limit; default: the task's own, else 10,000", ge=1, le=limits.BUDGET
    )
    record_every: int | None = param(
        None, "Episodes or steps between rows; default: about 1,000 rows", ge=1, le=limits.BUDGET
    )
    snapshots: list[str] = param(
        [], "When to save weights: counts as in the budget, or like `428 steps`", max_length=1000
    )
    evaluate: int = param(
        0,
        "Play the greedy policy for so many episodes (steps, if the task never ends) at each "
        "snapshot and at the end",
        ge=0,
        le=limits.ROWS,
    )
    visits: bool = param(False, "Count the visits to each part of the state space")
    metric: str | None = param(None, "The column to score; default: the task's")
    score_range: tuple[float, float] | None = param(
        None, "The worst and best score, which become 0 and 1 in comparisons across tasks"
    )
    label: str | None = param(None, "A case's name in tables and legends")


HEADING = {key.replace("title", "name"): value for key, value in Heading.parameters().items()}
NOT_SWEPT = {"runs", "metric", "score_range", "label", *HEADING}
