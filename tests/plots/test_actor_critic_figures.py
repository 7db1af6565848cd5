"""The critic beside the policy shows what the run's agent says."""

import numpy as np
import pytest

import rlexp

CRITIC = {"name": "actor_critic", "alpha": 0.05}
SMALL = {"runs": 1, "episodes": 2, "max_episode_steps": 60}


@pytest.mark.parametrize("continuous", [False, True])
def test_maps_of_probabilities_or_of_the_mean_action(continuous, tmp_path):
    spec = {"env": {"name": "mountain_car", "continuous": continuous}, "agent": CRITIC} | SMALL
    results = rlexp.run(spec, out=tmp_path, workers=1)
    axes = results.plot("policy").axes
    images = [image.get_array() for one in axes for image in one.images]
    assert axes[0].name == "3d" and len(images) == (2 if continuous else 3)
    middle = [-1.2 + 1.7 * 48.5 / 120, 0.14 * 0.5 / 120]  # of the cell in row 60, column 48
    asked = results.policy(middle) if continuous else results.probabilities(middle)
    assert [image[60, 48] for image in images[: len(asked)]] == pytest.approx(asked)
    assert abs(asked[0] - (0 if continuous else 1 / 3)) > 1e-3


def test_lines_with_and_without_a_critic(tmp_path):
    agents = [{"agent": CRITIC}, {"agent": {"name": "reinforce", "alpha": 0.001}}]
    spec = {"env": "short_corridor", "features": "tabular", "cases": agents} | SMALL
    results = rlexp.run(spec, out=tmp_path, workers=1)
    critic, first, blank, second = results.plot("policy").axes
    np.testing.assert_allclose(critic.lines[0].get_ydata(), results.values([0, 1, 2], 0))
    assert not blank.lines
    for row, axes in enumerate((first, second)):
        drawn = np.transpose([line.get_ydata() for line in axes.lines])
        np.testing.assert_allclose(drawn, results.probabilities([0, 1, 2], row))
