"""Every published value, checked at full size: `python -m benchmarks.verify`.

for check in checks_of("mc_sarsa"):
    for row in check.rows(Path("results/verify")):
        print(row.what, row.published, row.found)
"""

from benchmarks.verify import (
    average_reward,
    batch,
    mountain_car,
    networks,
    off_policy,
    off_policy_studies,
    policy_gradients,
    random_walks,
    tasks,
)
from benchmarks.verify.checks import Check

CHECKS = [
    check
    for topic in (
        mountain_car,
        random_walks,
        off_policy,
        off_policy_studies,
        networks,
        policy_gradients,
        batch,
        average_reward,
        tasks,
    )
    for check in vars(topic).values()
    if isinstance(check, Check)
]


def checks_of(spec: str) -> list[Check]:
    """The checks that belong to a bundled spec."""
    return [check for check in CHECKS if check.spec == spec]
