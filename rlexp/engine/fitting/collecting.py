"""Each run's own data, collected under the behaviour policy."""

from collections.abc import Sequence

import numpy as np

from rlexp.core import limits
from rlexp.core.budget import Count, Unit
from rlexp.core.errors import RunError
from rlexp.core.randomness import keys_for, run_keys
from rlexp.data.transitions import Transitions
from rlexp.engine.fitting.following import Players, Steps, Working, follow
from rlexp.engine.runs import Lane
from rlexp.envs.policies import fixed_policy
from rlexp.registry import build
from rlexp.registry.config import Config

# A run's data is shared among players that step together. Changing these changes the data.
MANY_PLAYERS, FEW_PLAYERS = 1000, 16
SHORTEST_SHARE = 4  # in time limits, since the last episode of each share is truncated
USUAL_LIMIT = 10_000


def collect(lanes: Sequence[Lane]) -> Working[list[Transitions]]:
    config = lanes[0].config
    assert config.data
    behavior = fixed_policy(build.problem(config).env, config.data["behavior"], "behavior")
    shares, unit = _shares(config)
    own = run_keys([lane.config.seed for lane in lanes], [lane.run for lane in lanes])
    keys = run_keys(keys_for(own, "data")[:, None], np.arange(len(shares))).ravel()
    budget = Count(max(shares), unit)
    players = Players(keys, own.repeat(len(shares)), lambda _, seen: behavior(seen), budget)
    share, lengths = np.tile(shares, len(lanes)), np.zeros(len(keys), int)
    by_run = lengths.reshape(len(lanes), -1)

    def within_shares(steps: Steps) -> Steps:
        count = steps.step if unit == "steps" else steps.episode
        steps = steps.only(np.flatnonzero(count < share[steps.player]))
        np.maximum.at(lengths, steps.player, steps.step + 1)
        if by_run.sum(1).max() > limits.TRANSITIONS:
            raise RunError(
                f"a run's data has passed the limit of {limits.TRANSITIONS:,} transitions; collect "
                "fewer episodes, or lower `max_episode_steps`"
            )
        return steps

    steps = Steps.joined((yield from follow(config, players, within_shares)))
    steps.last[steps.step + 1 == lengths[steps.player]] = True
    rows = np.split(steps.player.argsort(kind="stable"), by_run.sum(1).cumsum()[:-1])
    return [_transitions(steps.only(own)) for own in rows]


def _shares(config: Config) -> tuple[list[int], Unit]:
    """How much each of a run's players collects."""
    assert config.data
    env, limit = build.problem(config).env, config.max_episode_steps or USUAL_LIMIT
    most = MANY_PLAYERS if env.resumable and not env.space.grid else FEW_PLAYERS
    episodes, steps = config.data["episodes"], config.data["steps"]
    players = min(episodes or steps // (SHORTEST_SHARE * limit) or 1, most)
    shares = [((episodes or steps) + player) // players for player in range(players)]
    if episodes and not env.episodic:
        return [share * limit for share in shares], "steps"
    return shares, "episodes" if episodes else "steps"


def _transitions(steps: Steps) -> Transitions:
    following = np.where(steps.terminated, steps.observation, steps.next_observation)
    return Transitions(
        steps.observation, steps.action, steps.reward, following, steps.terminated, steps.last
    )
