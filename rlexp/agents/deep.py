"""Control agents that are meant for networks."""

from typing import ClassVar

from rlexp.agents.control import Control, Maximizing, QLearning
from rlexp.agents.replay import Replaying
from rlexp.agents.rules import minibatch
from rlexp.core.arrays import Floats
from rlexp.core.parts import Settings, param, preset, register
from rlexp.envs.base import Environment


@register("dqn")
class DQN(QLearning):
    """Deep Q-network (Mnih et al. 2015): `q_learning` with replay and target weights.

    Unless the spec says otherwise, it has `adam`, and an `mlp` of 64 and 64 units in float32
    with an `init_scale` of 3.
    """

    gamma: Floats | None = preset(QLearning.gamma, 0.99)
    buffer: int | None = preset(QLearning.buffer, 50_000)
    batch_size: int | None = preset(QLearning.batch_size, 64)
    warmup: int | None = preset(QLearning.warmup, 1000)
    update_every: int | None = preset(QLearning.update_every, 4)
    target_every: int | None = preset(QLearning.target_every, 250)

    preferred: ClassVar[dict[str, Settings]] = {
        "features": {"name": "mlp", "layers": [64, 64], "precision": "float32", "init_scale": 3},
        "optimizer": {"name": "adam"},
    }


@register("qrc")
class QRC(Replaying, Maximizing, Control):
    """Q-learning with regularized corrections (Ghiassian et al. 2020), on any features."""

    beta: Floats | None = param(None, "The step size of the second weights; default: alpha", gt=0)
    penalty: Floats = param(1.0, "The strength of their penalty; 0 gives QC", ge=0)
    takes_optimizer = True

    def minibatch_rule(self) -> minibatch.MinibatchTD:
        second = self.make_optimizer(self.values.last_layer_zeros())
        return minibatch.QRC(
            self.values, self.optimizer, self.targets(), second, self.beta, self.penalty
        )

    @classmethod
    def defaults(cls, settings: Settings, env: Environment) -> Settings:
        """Online, it learns from a buffer of the one latest transition."""
        return super().defaults(settings | {"updates": settings["updates"] or 1}, env)
