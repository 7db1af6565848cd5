description: >-
  Can Q-learning cross a lake on which most moves slip? The task is Gymnasium's FrozenLake-v1. Look
  for the share of crossings rising to about 0.7 as exploration fades.
env: {name: FrozenLake-v1, from_table: true}
features: tabular
agent: {name: q_learning, alpha: 0.2, alpha_end: 0.02, epsilon: 1, epsilon_end: 0, decay_over: 2000}
runs: 30
episodes: 3000
