description: >-
  Which control methods settle with tabular, linear and nonlinear values? This is the convergence
  table of Stanford's CS234, Lecture 5, on one small task. Look for the three tabular methods
  settling on the best policy, and for linear Q-learning diverging. The other five chatter: they
  earn less, and their greedy action in state 1 never stops changing. The network has one hidden
  unit, so it too must confuse the states.
env:
  name: mdp
  start: [1, 0, 0]
  transitions:
    - [0, 0, 0, 0.95, 0]  # state 0 is a wait, whichever action is taken
    - [0, 0, 1, 0.05, 10]
    - [0, 1, 0, 0.95, 0]
    - [0, 1, 1, 0.05, 10]
    - [1, 0, 2, 1, 2]     # action 0 pays once, and costs more if it is taken again
    - [1, 1, end, 1, 0]
    - [2, 0, end, 1, -3]
    - [2, 1, end, 1, 0]
agent: {name: [mc_control, sarsa, q_learning], alpha: 0.03, epsilon: 0.5}
cases:
  - {label: tabular, features: tabular}
  - label: linear
    features:
      name: matrix
      action_rows:
        - [[1, 0, 0], [2, 0, 0]]  # w and 2w, as in q_divergence
        - [[0, 1, 0], [0, 0, 1]]  # states 1 and 2 look the same
        - [[0, 1, 0], [0, 0, 1]]
  - {label: nonlinear, features: {name: mlp, layers: [1]}}
runs: 30
episodes: 1000
snapshots: {from: 10, to: 1000, num: 100}
