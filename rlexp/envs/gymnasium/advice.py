"""What a user should be told about a Gymnasium environment."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rlexp.envs.gymnasium.probe import Probe

TWINS = {  # native tasks with the same dynamics and observations
    "MountainCar-v0": "mountain_car",
    "CartPole-v0": "cart_pole",
    "CartPole-v1": "cart_pole",
    "CliffWalking-v1": "cliff_walking",
}


def twin_advice(id: str, time_limit: int | None, gamma: float | None) -> str:
    limit = f"`max_episode_steps: {time_limit}`, " if time_limit else ""
    return (
        f"{id} has a native twin that runs many times faster: `env: {TWINS[id]}`. To keep the task "
        f"the same, add whichever of these the spec does not set: {limit}`metric: return` and the "
        f"agent's `gamma: {gamma}`."
    )


def not_repeatable(id: str) -> str:
    return (
        f"{id} is not repeatable: the same seed and actions gave different steps, so running again "
        "gives other results. Take its random numbers from `self.np_random`, and call "
        "`super().reset(seed=seed)`; look also for the time of day, and for state kept in files."
    )


def probe_notes(id: str, probe: "Probe") -> list[str]:
    if not probe.repeatable:
        return [not_repeatable(id)]
    if not probe.side_by_side:
        return [
            f"The instances of {id} share state or a random generator, so its runs are stepped one "
            "at a time. Keeping all state on `self`, and drawing from `self.np_random`, is faster."
        ]
    if probe.changed:
        names = ", ".join(f"{owner.__name__}.{name}" for owner, name in probe.changed)
        return [
            f"{id} changes {names}, which all its instances share. That had no effect on a trial "
            f"of {len(probe.first.outcomes):,} steps; if it has later, runs are not independent."
        ]
    return []


def missing_info(id: str, names: Iterable[str], probe: "Probe") -> list[str]:
    given = ", ".join(map(str, probe.first.info)) or "nothing"
    return [
        f"In a short trial, the `info` of {id} never had {name!r} (it had {given}). A step without "
        "it counts as 0."
        for name in names
        if name not in probe.first.info
    ]
