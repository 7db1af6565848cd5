"""Stored runs are reused, so no run's numbers may change unless `NUMERICS` does.

After raising `NUMERICS`, or registering a part, record the numbers with

    python tests/learning/test_numerics_version.py

That adds what is missing, and never overwrites what a version already has.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from learning_kit import configure, play, weight_count
from registry import SPECS

from rlexp.registry.config import NUMERICS

RECORD = Path(__file__).with_name(f"numerics_{NUMERICS}.json")


def digest(name):
    """Two fixed projections of all of a small run's numbers.

    Control starts from unequal weights where it can: rounding, which differs between machines,
    could otherwise decide a tie between actions.
    """
    spec = SPECS[name] | {"steps": 40, "record_every": 10}
    if spec["features"]["name"] != "mlp":
        first = np.sin(np.arange(weight_count(**spec)) ** 2 + 1.0).tolist()
        spec["agent"] = spec["agent"] | {"init_weights": first}
    (run,) = play(configure(**spec))
    arrays = [array for _, array in sorted((run.columns | run.arrays).items())]
    numbers = np.nan_to_num(np.concatenate([a for a in arrays if a.dtype.kind != "U"]))
    return (np.cos(np.outer([1, 2], np.arange(len(numbers)))) @ numbers).tolist()


def recorded():
    return json.loads(RECORD.read_text()) if RECORD.exists() else {}


def test_numbers_are_those_of_this_version():
    known = recorded()
    assert not SPECS.keys() - known.keys(), f"record the new runs: python {__file__}"
    changed = [n for n in SPECS if digest(n) != pytest.approx(known[n], rel=1e-8, abs=1e-8)]
    assert not changed, "these runs changed: undo that, or raise NUMERICS and record them anew"


if __name__ == "__main__":
    known = recorded()
    if not (missing := [name for name in SPECS if name not in known]):
        raise SystemExit(f"Version {NUMERICS} is recorded already; raise NUMERICS first.")
    known |= {name: digest(name) for name in missing}
    lines = [f" {json.dumps(name)}: {numbers}" for name, numbers in known.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
