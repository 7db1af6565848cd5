description: >-
  Can an exact least-squares fit after every backup still diverge? This is after Example 11.1 of
  Sutton & Barto: two states, valued w and 2w. Each fit multiplies w by 1.2 gamma, so look for the
  error shrinking at gamma 0.8 and growing at 0.9.
env:
  name: mdp
  start: [0.5, 0.5]
  transitions:  # action 0 leads to state 0 and action 1 to state 1, for no reward
    - [0, 0, 0, 1, 0]
    - [0, 1, 1, 1, 0]
    - [1, 0, 0, 1, 0]
    - [1, 1, 1, 1, 0]
features: {name: matrix, rows: [[1], [2]]}
agent:
  name: td
  expected: true
  alpha: 1/2.5  # one over the mean squared feature: each update is then the exact fit
  gamma: [0.8, 0.9]
  policy: {table: [[0, 1], [0, 1]]}
  behavior: uniform
  init_weights: [1]
runs: 1
steps: 50
