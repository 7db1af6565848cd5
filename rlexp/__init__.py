"""Fast, careful experiments in reinforcement learning with value-function approximation.

    results = rlexp.run("mc_sarsa")
    results.summary

The names here are imported on first use, so that the command line starts quickly.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# MKL then rounds alike at every address. It reads this when NumPy is imported.
os.environ.setdefault("MKL_CBWR", "AUTO")

_HOMES = {
    "api.running": ("run", "sweep", "tune", "load", "load_policy", "check"),
    "api.reporting": ("aggregate", "compare", "report"),
    "api.solving": ("solve",),
    "api.results": ("Results",),
    "core.errors": ("InputError", "RunError"),
    "core.parts": ("param", "register"),
    "core.arrays": ("Floats",),
    "core.products": ("vecdot",),
    "core.spaces": ("Space",),
    "envs.base": ("Environment",),
    "envs.finite": ("FiniteTask",),
    "features.base": ("Features", "SparseFeatures", "Bounded"),
    "agents.control": ("Control",),
    "agents.prediction": ("Prediction",),
    "agents.rules.base": ("Step",),
    "agents.base": ("Agent", "Transition"),
    "agents.settings": ("Discounted", "StepSized"),
    "agents.exploration": ("Exploration",),
    "approximators.base": ("Approximator", "Forward"),
    "approximators.directions": ("Direction", "Gradient", "DenseGradient"),
    "approximators.optimizers": ("Optimizer",),
    "core.columns": ("Column",),
    "agents.families": ("Continuing",),
}
__all__ = [
    "Agent",
    "Approximator",
    "Bounded",
    "Column",
    "Continuing",
    "Control",
    "DenseGradient",
    "Direction",
    "Discounted",
    "Environment",
    "Exploration",
    "Features",
    "FiniteTask",
    "Floats",
    "Forward",
    "Gradient",
    "InputError",
    "Optimizer",
    "Prediction",
    "Results",
    "RunError",
    "Space",
    "SparseFeatures",
    "Step",
    "StepSized",
    "Transition",
    "aggregate",
    "check",
    "compare",
    "load",
    "load_policy",
    "param",
    "register",
    "report",
    "run",
    "solve",
    "sweep",
    "tune",
    "vecdot",
]

if TYPE_CHECKING:
    from rlexp.agents.base import Agent, Transition
    from rlexp.agents.control import Control
    from rlexp.agents.exploration import Exploration
    from rlexp.agents.families import Continuing
    from rlexp.agents.prediction import Prediction
    from rlexp.agents.rules.base import Step
    from rlexp.agents.settings import Discounted, StepSized
    from rlexp.api.reporting import aggregate, compare, report
    from rlexp.api.results import Results
    from rlexp.api.running import check, load, load_policy, run, sweep, tune
    from rlexp.api.solving import solve
    from rlexp.approximators.base import Approximator, Forward
    from rlexp.approximators.directions import DenseGradient, Direction, Gradient
    from rlexp.approximators.optimizers import Optimizer
    from rlexp.core.arrays import Floats
    from rlexp.core.columns import Column
    from rlexp.core.errors import InputError, RunError
    from rlexp.core.parts import param, register
    from rlexp.core.products import vecdot
    from rlexp.core.spaces import Space
    from rlexp.envs.base import Environment
    from rlexp.envs.finite import FiniteTask
    from rlexp.features.base import Bounded, Features, SparseFeatures


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rlexp.{home}"), name)
    raise AttributeError(f"module 'rlexp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
