"""Prediction agents that are designed for off-policy learning."""

from dataclasses import replace
from typing import Any

from rlexp.agents.families import LAMBDA, GradientTDAgent
from rlexp.agents.prediction import EXPECTED, Prediction
from rlexp.agents.problem import Problem
from rlexp.agents.rules import gradient_td, gradient_traces, traces
from rlexp.agents.rules.base import Rule
from rlexp.agents.rules.one_step import ExpectedEmphatic
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.core.parts import Settings, param, register


class TracedPrediction(Prediction):
    lambda_: Floats = LAMBDA
    takes_optimizer = True

    def traced(self, *second: Any) -> tuple[Any, ...]:
        """The arguments of a rule that has a trace, and perhaps second weights."""
        z = self.trace_of(self.values)
        return self.values, self.optimizer, *second, z, self.discount, self.lambda_


class GradientCorrected(GradientTDAgent, TracedPrediction):
    lambda_: Floats = replace(LAMBDA, since="0.2.0")
    expected: bool = EXPECTED
    fixed_point = "td_solved"


@register("gtd2")
class GTD2(GradientCorrected):
    """GTD2: descends the projected Bellman error, so it is stable off-policy."""

    def make_rule(self) -> Rule:
        if self.lambda_.any():
            return gradient_traces.GTD2Lambda(*self.traced(self.second_weights()))
        return gradient_td.GTD2(self.values, self.optimizer, self.second_weights())


@register("tdc")
class TDC(GradientCorrected):
    """TD with gradient correction: TD and a term that makes it stable off-policy."""

    def make_rule(self) -> Rule:
        if self.lambda_.any():
            return gradient_traces.TDCLambda(*self.traced(self.second_weights()))
        return gradient_td.TDC(self.values, self.optimizer, self.second_weights())


@register("tdrc")
class TDRC(GradientCorrected):
    """TD with regularized corrections: TDC with a penalty on its second weights."""

    penalty: Floats = param(1.0, "The strength of the penalty; 0 gives TDC", ge=0)

    def make_rule(self) -> Rule:
        second = self.second_weights()
        if self.lambda_.any():
            return gradient_traces.TDRCLambda(*self.traced(second), penalty=self.penalty)
        return gradient_td.TDRC(self.values, self.optimizer, second, self.penalty)


@register("htd")
class HTD(GradientTDAgent, TracedPrediction):
    """Hybrid TD: plain TD on-policy, with a correction that grows as the policies differ."""

    fixed_point = "td_solved"

    def make_rule(self) -> Rule:
        traced = self.traced(self.second_weights())
        return gradient_traces.HTD(*traced, z_b=self.trace_of(self.values))


@register("etd")
class EmphaticTD(TracedPrediction):
    """Emphatic TD: reweights updates toward the states that the target policy leads to."""

    expected: bool = EXPECTED
    followon_decay: Floats | None = param(
        None, "The β of ETD(λ, β), which trades bias for variance; default: gamma", ge=0, le=1
    )
    fixed_point = "emphatic"

    def make_rule(self) -> Rule:
        if self.expected:
            return ExpectedEmphatic(self.values, self.optimizer, self.prediction.evaluation)
        return traces.Emphatic(*self.traced(), followon_decay=self.followon_decay)

    @classmethod
    def check(cls, settings: Settings, problem: Problem) -> None:
        super().check(settings, problem)
        if settings["expected"] and settings["followon_decay"] is not None:
            raise InputError("expected updates decay the followon trace by gamma", "followon_decay")


@register("tree_backup")
class TreeBackup(TracedPrediction):
    """Tree Backup: the trace decays by the target policy's probability, in place of the ratio."""

    def make_rule(self) -> Rule:
        return traces.TreeBackup(*self.traced(), policy=self.prediction.policy)


@register("vtrace")
class VTrace(TracedPrediction):
    """V-trace: the trace decays by the ratio, clipped at 1."""

    rho_max: Floats | None = param(
        None, "Clip the update's own ratio at this, which biases it toward the behaviour", gt=0
    )

    def make_rule(self) -> Rule:
        return traces.VTrace(*self.traced(), rho_max=self.rho_max)
