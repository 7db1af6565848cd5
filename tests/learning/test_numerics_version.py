"""Stored runs are reused, so no run's numbers may change unless its identity does.

After raising a part's `revision`, or registering a part, record the numbers with

    python tests/learning/test_numerics_version.py

That adds what is missing, and never overwrites what is there.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from learning_kit import configure, weight_count
from registry import BATCH_SPECS, SPECS

from rlexp.engine.runs import Lane
from rlexp.engine.start import start_batch
from rlexp.registry.config import NUMERICS

RECORD = Path(__file__).with_name(f"numerics_{NUMERICS}.json")


def digest(name):
    """A key for the record, and two fixed projections of all of a small run's numbers.

    Control starts from unequal weights where it can: rounding, which differs between machines,
    could otherwise decide a tie between actions.
    """
    spec = BATCH_SPECS.get(name) or SPECS[name] | {"steps": 40, "record_every": 10}
    if name in SPECS and configure(**spec).features["name"] != "mlp":
        first = np.sin(np.arange(weight_count(**spec)) ** 2 + 1.0).tolist()
        spec["agent"] = spec["agent"] | {"init_weights": first}
    config = configure(**spec)
    (run,) = [run for runs in start_batch([Lane(config, 0)]).blocks() for run in runs]
    arrays = [array for _, array in sorted((run.columns | run.arrays).items())]
    numbers = np.nan_to_num(np.concatenate([a.ravel() for a in arrays if a.dtype.kind not in "SU"]))
    parts = config.identity.values()
    revision = sum(part.get("revision", 0) for part in parts if isinstance(part, dict))
    key = name + " played out" * bool(config.plays_out) + f" revision {revision}" * bool(revision)
    return key, (np.cos(np.outer([1, 2], np.arange(len(numbers)))) @ numbers).tolist()


def recorded():
    return json.loads(RECORD.read_text()) if RECORD.exists() else {}


def tolerance(key):
    """Machines round differently, and float32 has half the digits."""
    return dict.fromkeys(("rel", "abs"), 1e-4 if "float32" in key else 1e-8)


def test_numbers_are_those_of_this_version():
    known, found = recorded(), dict(map(digest, SPECS | BATCH_SPECS))
    assert not found.keys() - known.keys(), f"record the new runs: python {__file__}"
    changed = [n for n in found if found[n] != pytest.approx(known[n], **tolerance(n))]
    assert not changed, "these runs changed: undo that, or raise their part's `revision`"


if __name__ == "__main__":
    known = recorded()
    kept = {key: known.get(key, numbers) for key, numbers in map(digest, SPECS | BATCH_SPECS)}
    lines = [f" {json.dumps(key)}: {numbers}" for key, numbers in kept.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
