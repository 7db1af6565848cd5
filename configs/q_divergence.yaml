description: >-
  Can linear Q-learning diverge where Greedy-GQ does not? This is the w-to-2w example of Sutton &
  Barto, Section 11.2, as a choice between two actions. Nothing pays, so w should be 0. Look for
  Q-learning's weight growing without bound, and Greedy-GQ's falling to zero.
env:
  name: mdp
  start: [1]
  transitions:  # one state, to which both actions return
    - [0, 0, 0, 1, 0]
    - [0, 1, 0, 1, 0]
features: {name: matrix, action_rows: [[[1], [2]]]}
agent:
  name: [q_learning, greedy_gq]
  alpha: 0.01
  beta: 0.05
  gamma: 0.99
  epsilon: 1
  init_weights: [1]
runs: 30
steps: 5000
metric: weight_norm
