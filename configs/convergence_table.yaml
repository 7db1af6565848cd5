description: >-
  Which control methods settle with tabular, linear and nonlinear values? This is the convergence
  table of Stanford's CS234, Lecture 5, on a lake that does not slip. Look for all nine finding the
  goal: most have no guarantee, but failure takes a task like sarsa_chatter's or q_divergence's.
env: {name: FrozenLake-v1, kwargs: {is_slippery: false}, from_table: true}
agent: {name: [mc_control, sarsa, q_learning], gamma: 0.9, epsilon: 1, epsilon_end: 0}
cases:
  - {label: tabular, features: tabular, agent: {alpha: 0.05}}
  - label: linear
    features: {name: fourier, order: 2}  # 9 features for 16 states
    agent: {alpha: 0.03}
  - {label: nonlinear, features: mlp, agent: {alpha: 0.003}}
runs: 20
episodes: 2000
