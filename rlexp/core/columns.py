"""The columns of a run's CSV, as the engine, an agent or an environment declares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Column:
    """A quantity that is logged in every row, and can be plotted, ranked and compared."""

    name: str
    label: str = ""  # for an axis; default: the name
    maximize: bool = True  # whether more of it is better
    aggregate: Literal["last", "sum", "mean"] = "last"  # over the steps since the last row
    log_scale: bool = False  # whether a log axis suits it
    depends_on: Sequence[str] = ()  # prefixes of the keys that change what it measures
    scored: bool = True  # False for those that only place or describe a row, such as `episode`


EPISODE = Column("episode", "Episode", scored=False)
STEP = Column("step", "Step", scored=False)
END = Column("end", "How the episode ended", scored=False)
SCORED_STEPS = Column("scored_steps", "Steps within the budget", scored=False)
RETURN = Column("return", "Return per episode", aggregate="sum")
REWARD = Column("reward", "Reward per step", aggregate="mean")
AVERAGE_REWARD = Column("average_reward", "Estimate of the average reward")
WEIGHT_NORM = Column(
    "weight_norm", "Norm of the weights", False, log_scale=True, depends_on=("features.",)
)
RMSVE = Column("rmsve", "RMS value error", False, log_scale=True)
RMS = Column("rms", "RMS error (unweighted)", False, log_scale=True)
RMSPBE = Column(
    "rmspbe", "RMS projected Bellman error", False, log_scale=True, depends_on=("features.",)
)
ERRORS = (RMSVE, RMS, RMSPBE, WEIGHT_NORM)


def steps_column(survival: bool) -> Column:
    """More steps are better in a task that rewards staying alive."""
    return Column("steps", "Steps per episode", survival, "sum", log_scale=not survival)
