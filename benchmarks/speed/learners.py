"""Each kind of learner at 1 to 3,000 runs, through the command line and through Python."""

import tempfile

import rlexp
from benchmarks.timing import rlexp_run, seconds, table

RUNS = 1, 30, 300, 3000
DQN = {"name": "dqn", "alpha": 0.001, "warmup": 100}
POLE = {"env": "cart_pole", "steps": 1000}
CAR = {"env": "mountain_car", "steps": 2000, "max_episode_steps": 200}
CHAIN = {"env": "chain_walk", "data": {"steps": 1000}, "iterations": 10}
ACTOR = {"name": "actor_critic", "alpha": 0.01}
LEARNERS = {
    "sarsa, tiles": CAR | {"agent": {"name": "sarsa", "alpha": 0.05}},
    "sarsa, tiles, adam": CAR | {"agent": {"name": "sarsa", "alpha": 0.05}, "optimizer": "adam"},
    "q_learning, tiles, replay": CAR
    | {"agent": {"name": "q_learning", "alpha": 0.1, "buffer": 500}},
    "dqn": POLE | {"agent": DQN},
    "dqn, layers of 256": POLE | {"agent": DQN, "features": {"layers": [256, 256]}, "steps": 200},
    "dqn, through Gymnasium": POLE | {"agent": DQN, "env": "CartPole-v1"},
    "qrc, mlp": POLE | {"agent": DQN | {"name": "qrc", "buffer": 500}, "features": "mlp"},
    "actor_critic, tiles": CAR | {"agent": ACTOR},
    "actor_critic, mlp": POLE | {"agent": ACTOR, "features": "mlp"},
    "reinforce, tiles": CAR | {"agent": ACTOR | {"name": "reinforce", "alpha": 1e-4}},
    "htd, collision": {"env": "collision", "agent": {"name": "htd", "alpha": 0.01}, "steps": 2000},
    "fqi, chain": CHAIN | {"agent": {"name": "fqi", "gamma": 0.9}},
    "lspi, chain": CHAIN | {"agent": {"name": "lspi", "gamma": 0.9}},
}


def _both_ways(spec):
    with tempfile.TemporaryDirectory() as folder:
        call = seconds(rlexp.run, spec, out=folder)
    return f"{rlexp_run(spec).seconds:.2f} / {call:.2f}"


def learners():
    rows = (
        (name, *(_both_ways(spec | {"runs": runs}) for runs in RUNS))
        for name, spec in LEARNERS.items()
    )
    title = "Seconds for short runs: `rlexp run`, and `rlexp.run` in a process that has its imports"
    table(title, ["", *(f"{runs:,} runs" for runs in RUNS)], rows)
