"""Every answer for every configuration of a spec, each worked out once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlexp.core.errors import InputError
from rlexp.registry import build
from rlexp.registry.config import Config, fingerprint
from rlexp.results.records import Record, swept_keys, varying_keys
from rlexp.solutions import control, policies, prediction
from rlexp.solutions.base import Answer, Question
from rlexp.solutions.optima import suits_a_grid
from rlexp.spec.entries import Spec

UNSET = {"agent.n": 1, "agent.lambda": 0, "agent.learns": "state_values"}  # as good as no key


@dataclass
class Solution:
    answers: dict[Record, list[Answer]] = field(default_factory=dict)

    @classmethod
    def of(cls, spec: Spec) -> "Solution":
        """Raises `InputError` only if nothing at all can be said."""
        solution = cls()
        known: dict[tuple[Question, str], Answer] = {}
        for entry in spec.entries:
            record = Record.of(entry)
            answers = solution.answers[record] = []
            for question in _questions(entry.config, entry.runs):
                key = question, _circumstances(question, record)
                if key not in known:
                    known[key] = question.answer(entry.config)
                answers.append(known[key])
        if not any(answer.facts for answer in known.values()):
            raise InputError("\n".join(dict.fromkeys(str(a.left_out) for a in known.values())))
        return solution

    def as_json(self) -> list[dict[str, Any]]:
        keys = swept_keys(list(self.answers))
        objects = []
        for record, answers in self.answers.items():
            found = {k: record.label if k == "label" else record.flat.get(k) for k in keys}
            for answer in answers:
                found |= answer.facts
            if gaps := [f"{a.question.title}: {a.left_out}" for a in answers if a.left_out]:
                found["left_out"] = gaps
            objects.append(_strict(found))
        return objects

    def titled(self) -> Iterator[tuple[str, Answer]]:
        """Each answer once, titled with the swept settings that it depends on."""
        askers: dict[Answer, Record] = {}
        for record, answers in self.answers.items():
            for answer in answers:
                askers.setdefault(answer, record)
        varying = varying_keys(list(self.answers))
        for answer, record in askers.items():
            keys = [k for k in varying if answer.question.depends_on(k) and record.shown(k)]
            subject = record.title(dict.fromkeys(["env.name", *keys]))
            yield f"{answer.question.title} ({subject})", answer


def _questions(config: Config, runs: int) -> Iterator[Question]:
    problem = build.problem(config)
    if not problem.env.mdp and not suits_a_grid(problem.env):
        yield Question("Exact answers", (), _unsolvable)
        return
    if problem.prediction:
        yield from prediction.questions(config, runs)
    yield from control.questions(config)
    yield from policies.questions(config)


def _unsolvable(config: Config) -> Iterator[str]:
    build.problem(config).env.check_true_values()  # which says why, if there is no table to use
    raise InputError(
        f"{config.env.get('id', config.env['name'])} cannot be solved: that needs a transition "
        "table, or episodes of discrete actions and deterministic dynamics in two bounded "
        "dimensions, as mountain_car has."
    )


def _circumstances(question: Question, record: Record) -> str:
    relevant = {k: v for k, v in record.flat.items() if question.depends_on(k)}
    return fingerprint({k: v for k, v in relevant.items() if v != UNSET.get(k)})


def _strict(value: Any) -> Any:
    """As strict JSON holds it: lists for arrays, and null for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # adding turns -0.0 into 0.0
    return value
