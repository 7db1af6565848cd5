"""The `data` of a spec."""

from typing import Literal

from rlexp.core import limits
from rlexp.core.parts import DataFile, Part, param, register
from rlexp.envs.policies import WrittenPolicy

Role = Literal["state", "action", "reward", "next_state", "terminated", "truncated", "episode"]


@register("transitions")
class Data(Part):
    """What a batch agent learns from: transitions that each run collects, or those of a file."""

    episodes: int | None = param(None, "Collect so many episodes", ge=1, le=limits.TRANSITIONS)
    steps: int | None = param(None, "Or so many steps", ge=1, le=limits.TRANSITIONS)
    behavior: WrittenPolicy | None = param(
        None, "The policy that acts: uniform (default), one that the task names, or {table: ...}"
    )
    file: DataFile | None = param(None, "Or read a CSV, an .npz or a Minari data set's folder")
    columns: dict[Role, list[str]] | None = param(
        None, "The file's own names, such as {state: [x, v], action: a}"
    )
