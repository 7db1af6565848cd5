"""What the policies of several iterations earn. They are scored together, on the same episodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rlexp.agents.batch.base import BatchAgent
from rlexp.core.arrays import Floats
from rlexp.core.budget import Count
from rlexp.core.randomness import keys_for, run_keys
from rlexp.engine.fitting.following import Players, Steps, Working, follow
from rlexp.envs.base import Environment
from rlexp.envs.mdp import MDP
from rlexp.registry.config import Config

EPISODES = 10  # unless the spec's `evaluate` or the task's test states say otherwise
ENDLESS_STEPS = 1000  # an episode, in a task that never ends
MOST_EXACT = 20_000  # transitions of a task
NEGLIGIBLE = 1e-15  # a probability that an episode still goes on


def is_scored_exactly(env: Environment) -> bool:
    return env.mdp is not None and len(env.mdp.state) <= MOST_EXACT


def returns(config: Config, agent: BatchAgent, versions: Sequence[Floats]) -> Working[Floats]:
    """The mean return, discounted return and steps [3, versions] of an episode."""
    env = agent.problem.env
    limit = config.max_episode_steps or (not env.episodic and config.evaluate) or ENDLESS_STEPS
    if env.mdp and is_scored_exactly(env):
        which, states = np.indices((len(versions), env.mdp.states)).reshape(2, -1)
        tables = agent.policy_of(versions, which, states[None]).T.reshape(len(versions), -1)
        _, firsts, kinds = np.unique(
            [hash(table.tobytes()) for table in tables], return_index=True, return_inverse=True
        )
        return _expected(env.mdp, tables[firsts].T, agent.gamma_, limit)[:, kinds]

    tests = env.test_states
    episodes = (env.episodic and config.evaluate) or (EPISODES if tests is None else tests.shape[1])
    version, episode = np.indices((len(versions), episodes)).reshape(2, -1)
    players = Players(
        run_keys(keys_for(agent.clock.keys, "evaluation"), episode),
        agent.clock.run_keys.repeat(len(episode)),
        lambda player, observation: agent.policy_of(versions, version[player], observation),
        Count(1, "episodes") if env.episodic else Count(limit, "steps"),
    )
    rewards = np.zeros((3, len(episode)))

    def add_up(steps: Steps) -> None:
        rewards[:, steps.player[steps.step == 0]] = 0  # a player may have to begin again
        earned = steps.reward, agent.gamma_**steps.step * steps.reward, np.ones(1)
        for total, amounts in zip(rewards, earned, strict=True):
            np.add.at(total, steps.player, amounts)

    starts = None if tests is None else tests.take(episode, 1, mode="wrap")
    yield from follow(replace(config, max_episode_steps=limit), players, add_up, starts)
    means: Floats = rewards.reshape(3, len(versions), -1).mean(2)
    return means


def _expected(mdp: MDP, policies: Floats, gamma: float, limit: int) -> Floats:
    """Follows the distribution of the state under each column of `policies` [S × A, versions]."""
    from scipy import sparse

    pair, pairs = mdp.state * mdp.actions + mdp.action, mdp.states * mdp.actions
    reward = np.bincount(pair, mdp.probability * mdp.reward)
    moves = sparse.csr_array((mdp.probability, (mdp.next_state, pair)), (mdp.states + 1, pairs))
    # One product gives the next distribution, the step's reward and the probability of the step.
    outcomes = sparse.vstack([moves[:-1], sparse.csr_array([reward, np.ones(pairs)])], "csr")
    shares = mdp.start[:, None].repeat(policies.shape[1], 1)
    totals = np.zeros((3, policies.shape[1]))
    for step in range(limit):
        outcome = outcomes @ (shares.repeat(mdp.actions, 0) * policies)
        earned, alive = outcome[-2:] * (outcome[-1] > NEGLIGIBLE)
        totals += earned, gamma**step * earned, alive
        shares = outcome[:-2] * (alive > 0)
        if not alive.any():
            break
    return totals
