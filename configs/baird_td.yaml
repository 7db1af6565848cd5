description: >-
  Can off-policy TD diverge when zero weights would be exact? This is Figure 11.2 of Sutton & Barto.
  Look for the weights growing without bound, even when expected updates remove all noise.
env: baird
features: baird
agent: {name: td, alpha: 0.01}
cases:
  - {label: sampled, runs: 30}
  - {label: expected, agent: {expected: true}, runs: 1}
steps: 1000
snapshots: {from: 10, to: 1000, num: 100}
