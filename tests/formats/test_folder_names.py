"""Finished runs are found by their folder's name, so the names of 0.1.0 must never change."""

import pytest

from rlexp.spec.load import load_spec

NAMES = {
    "mc_sarsa": "mountain_car-tiles-sarsa-alpha0.0125-f09114cc7e",
    "mc_traces": "mountain_car-tiles-sarsa-alpha0.025-38cd922ee8",
    "mc_cost_to_go": "mountain_car-tiles-sarsa-alpha0.0375-852f561cbd",
    "mc_prediction": "mountain_car-tiles-mc-alpha0.0025-b9d53c37f7",
    "acrobot": "acrobot-tiles-sarsa-alpha0.01875-7a8c05d845",
    "cliff": "cliff_walking-tabular-sarsa-alpha0.5-0effef84dd",
    "puddle_world": "puddle_world-tiles-sarsa-alpha0.0375-e2dd56f9ca",
    "access_control": "access_control-tabular-differential_sarsa-alpha0.01-f2c0ca6261",
    "two_loops": "two_loops-tabular-q_learning-alpha0.1-8d713e764f",
    "baird_tdc": "baird-baird-tdc-alpha0.005-8ad67484b0",
    "boyan_batch": "boyan_chain-boyan-mc-alpha0.05-883eb85530",
    "walk_bases": "random_walk-fourier-mc-alpha5e_05-5919ddf432",
    "walk_true_online": "random_walk-tabular-td-alpha0.05-73bc34d1dd",
    "deadly_triad": "mdp-matrix-td-alpha0.01-a2b2d8c76f",
}


@pytest.mark.parametrize("spec", NAMES)
def test_a_bundled_spec_keeps_the_name_of_its_first_folder(spec):
    assert load_spec(spec).entries[0].config.name == NAMES[spec]
