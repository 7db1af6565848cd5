description: >-
  What does it cost to learn without an oracle for the true values? The task is Example 9.1 of
  Sutton & Barto. Look for the oracle reaching the best possible error, Monte Carlo nearing it
  through noise, and TD settling higher, at its own fixed point.
env: {name: random_walk, states: 1000, jump: 100}
features: {name: aggregation, groups: 10}
agent: {schedule: inverse}
cases:
  - {label: oracle, agent: {name: oracle, alpha: 0.05, alpha_end: 0.001}}
  - {label: Monte Carlo, agent: {name: mc, visit: every, alpha: 0.01, alpha_end: 3e-4}}
  - {label: TD(0), agent: {name: td, alpha: 0.2, alpha_end: 0.005}}
runs: 30
episodes: 1000
