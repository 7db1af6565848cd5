description: >-
  What do Sarsa and Q-learning learn from actions that are purely random? Both take the same steps
  on a walk of five states. Look for Q-learning's weights reaching the optimal action values, since
  it is off-policy, and for Sarsa's settling at the lower values of the random policy.
env: {name: random_walk, states: 5, controlled: true}
features: tabular
agent:
  name: [sarsa, q_learning]
  alpha: 0.2
  alpha_end: 0.005
  schedule: inverse
  gamma: 0.9
  epsilon: 1
runs: 10
episodes: 1000
snapshots: {from: 20, to: 1000, num: 50}
