"""Building the parts that a spec chooses, so that a part's complaint gets its line and key."""

from collections.abc import Iterator
from contextlib import contextmanager

from rlexp.core.errors import InputError, describe
from rlexp.envs.base import Environment, UnknownEnvironment
from rlexp.features.base import Features
from rlexp.registry import build
from rlexp.registry.catalogue import catalogue
from rlexp.registry.plugins import Plugins
from rlexp.spec import spelling
from rlexp.spec.bounds import bounds_notes
from rlexp.spec.sweeps import Choice
from rlexp.spec.user_code import plugins_used


class Refusal(InputError):
    """An error whose message already says where in the spec it lies."""


@contextmanager
def blaming(kind: str, choice: Choice) -> Iterator[None]:
    """Add the place and the key to a part's complaint."""
    try:
        yield
    except Refusal:
        raise
    except InputError as error:
        key = (error.key or "").rpartition(".")[2]
        node = choice.nodes.get(key)
        if node and error.item is not None:
            node = node.children()[error.item]
        place = [node.where if node else choice.where, ".".join(filter(None, [kind, key]))]
        raise Refusal(": ".join([*filter(None, place), str(error)])) from None
    except (Exception, SystemExit) as error:  # a plugin's own
        raise Refusal(f"{choice.where}: {kind}: {describe(error)}") from error


def make_env(env: Choice, plugins: Plugins) -> Environment:
    with blaming("env", env):
        try:
            return build.environment(env.settings, plugins_used(plugins, env=env))
        except UnknownEnvironment as error:
            advice = spelling.suggestion(env.settings["id"], catalogue(plugins)["env"])
            raise InputError(f"{error} Nor is it one of rlexp's own; {advice}") from None


def make_features(features: Choice, env: Choice, plugins: Plugins) -> Features:
    task = make_env(env, plugins)
    with blaming("features", features):
        used = plugins_used(plugins, env=env, features=features)
        made = build.features(features.settings, task, used)
        if made.by_action and made.of_every_state.shape[1] != len(task.actions):
            raise InputError(f"each state needs {len(task.actions)} vectors", "action_rows")
        bounds_notes(task, made)
        return made
