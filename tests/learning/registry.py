"""Small specs that cover every registered agent, kind of features and task."""

from typing import Literal, get_args, get_origin

from learning_kit import ACTIONS, STATES, label, matrix, random_numbers, random_policy, random_task

from rlexp.registry.catalogue import catalogue

PARTS = catalogue()
ONLINE = {
    "agent": {name: part for name, part in PARTS["agent"].items() if not part.learns_from_data},
    "features": {name: part for name, part in PARTS["features"].items() if part.differentiable},
    "env": {name: part for name, part in PARTS["env"].items() if part.playable},
}
EPISODIC, CONTINUING = random_task(0, ending=0.15), random_task(0)
SMALL = {"tiles": 2, "order": 2, "centers": 3, "groups": 3, "layers": [9, 5]}
SWITCHES = {
    "n": 3,
    "lambda": 0.8,
    "temperature": 0.5,
    "alpha_end": 0.001,
    "hash_size": 300,
    "buffer": 7,
    "critic_alpha": 0.05,
    "entropy": 0.1,
}
BY_ACTION = {"name": "matrix", "action_rows": random_numbers(2, STATES, ACTIONS, 11).tolist()}
SARSA = {"name": "sarsa", "alpha": 0.02, "gamma": 0.9}
DQN = {"name": "dqn", "alpha": 0.01, "warmup": 3, "target_every": 5, "double": True}
OWN_TASK = {"baird": "baird", "boyan": "boyan_chain"}
OWN_TASK |= dict.fromkeys(["matrix", "tabular", "random_binary"], EPISODIC)


def variants(kind, name, usual):
    """The part with its usual settings, and then with each of its mechanisms switched on."""
    declared = PARTS[kind][name].parameters()
    base = {"name": name} | {key: value for key, value in usual.items() if key in declared}
    yield base
    for key, param in declared.items():
        if key in SWITCHES:
            yield base | {key: SWITCHES[key]}
        elif key == "behavior":
            yield base | {key: random_policy(4)}
        elif param.type is bool:
            yield base | {key: not param.default}
        elif get_origin(param.type) is Literal and key != "schedule":
            needs = {"lambda": 0.8} if key == "trace" else {}
            others = [choice for choice in get_args(param.type) if choice != param.default]
            yield from (base | needs | {key: choice} for choice in others)


def agent_specs():
    """Every variant of every agent on tiles, and its main ones on each other kind of values."""
    tiles = {"name": "tiles", "tiles": 2, "tilings": 9}
    dense, network = matrix(random_numbers(1, STATES, 9)), {"name": "mlp", "layers": [9]}
    for name, part in ONLINE["agent"].items():
        env = EPISODIC if "gamma" in part.parameters() else CONTINUING
        for agent in variants("agent", name, {"alpha": 0.02, "gamma": 0.9}):
            if (name, agent.get("double")) == ("td", True) or part.preferred:  # presets come below
                continue
            kinds = {"sparse": tiles}
            if agent.keys() <= {"name", "alpha", "gamma", "n", "lambda", "buffer"}:
                kinds["dense"] = dense
                kinds |= {} if part.linear_only else {"network": network}
            if "lambda" in agent and not part.linear_only:
                kinds["lazy"] = tiles | {"hash_size": 300}
            for kind, features in kinds.items():
                yield f"{label(agent)}-{kind}", {"env": env, "features": features, "agent": agent}


def feature_specs():
    for name in ONLINE["features"]:
        agent = SARSA | {"name": "td"} if name == "boyan" else SARSA
        usual = SMALL | {"rows": random_numbers(1, STATES, 9).tolist()}
        for number, features in enumerate(variants("features", name, usual)):
            env = OWN_TASK.get(name, "puddle_world")
            yield f"{name}-{number}", {"env": env, "features": features, "agent": agent}
    drawn = {"env": "collision", "features": "random_binary"}
    yield "random_binary-errors", drawn | {"agent": {"name": "lstd"}}
    yield "random_binary-replay", drawn | {"agent": {"name": "td", "alpha": 0.1, "buffer": 7}}
    yield "action_rows", {"env": EPISODIC, "features": BY_ACTION, "agent": SARSA}


def optimizer_specs():
    kinds = {"sparse": "tiles", "float32": {"name": "mlp", "layers": [9], "precision": "float32"}}
    for name in PARTS["optimizer"]:
        for kind, features in kinds.items():
            spec = {"env": EPISODIC, "features": features, "optimizer": {"name": name, "clip": 2}}
            yield f"{name}-{kind}", spec | {"agent": SARSA | {"lambda": 0.5}}
    yield "dqn-float32", {"env": "cart_pole", "agent": DQN}


def task_specs():
    given = {"mdp": EPISODIC, "gymnasium": {"name": "FrozenLake-v1", "from_table": True}}
    for name in ONLINE["env"]:
        spec = {"env": given.get(name, name), "features": {"name": "fourier", "order": 1}}
        yield f"env-{name}", spec | {"agent": SARSA}
    car = {"env": {"name": "mountain_car", "continuous": True}, "features": "tiles"}
    for name in ("reinforce", "actor_critic"):
        yield f"env-gaussian-{name}", car | {"agent": {"name": name, "alpha": 0.002, "gamma": 0.9}}


def batch_specs():
    """Trees are left out: their cuts follow scikit-learn's version."""
    network, stepped = {"name": "mlp", "layers": [9]}, {"alpha": 0.02, "updates": 5}
    for name, part in PARTS["agent"].items():
        if part.learns_from_data or part.from_data:
            kinds = {"dense": matrix(random_numbers(1, STATES, 3))}
            kinds |= {} if part.linear_only else {"network": network}
            kinds |= {"neighbors": {"name": "neighbors", "k": 1}} if name == "fqi" else {}
            agent = next(variants("agent", name, stepped | {"gamma": 0.9}))
            for kind, features in kinds.items():
                spec = {"env": EPISODIC, "features": features, "agent": agent}
                yield f"batch-{name}-{kind}", spec | {"data": {"episodes": 30}, "iterations": 3}


BATCH_SPECS = dict(batch_specs())
SPECS = {
    name: spec | {"max_episode_steps": 9}
    for name, spec in (*agent_specs(), *feature_specs(), *optimizer_specs(), *task_specs())
}
