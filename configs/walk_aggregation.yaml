description: >-
  Where do Monte Carlo and TD end up with ten groups of states? These are Figures 9.1 and 9.2 (left)
  of Sutton & Barto, with many short runs and a falling step size in place of one long run. Look
  for Monte Carlo's steps following the true values, and for TD's staying nearer to zero.
env: {name: random_walk, states: 1000, jump: 100}
features: {name: aggregation, groups: 10}
agent: {schedule: inverse}
cases:
  - {label: Monte Carlo, agent: {name: mc, visit: every, alpha: 0.01, alpha_end: 1.5e-4}}
  - {label: TD(0), agent: {name: td, alpha: 0.2, alpha_end: 0.003}}
runs: 30
episodes: 2000
