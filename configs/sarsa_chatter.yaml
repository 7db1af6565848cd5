description: >-
  What does it mean that linear Sarsa chatters? The task is after Gordon (1996): two paths, whose
  middle states share one weight. Look for the reward swinging between the paths for ever with the
  shared weight, and settling on the cheaper path with a table.
env:
  name: mdp
  start: [1, 0, 0]
  transitions:  # action 0 leads to the path that costs 2, and action 1 to the one that costs 1
    - [0, 0, 1, 1, 0]
    - [0, 1, 2, 1, 0]
    - [1, 0, 0, 1, -2]
    - [1, 1, 0, 1, -2]
    - [2, 0, 0, 1, -1]
    - [2, 1, 0, 1, -1]
agent: {name: sarsa, alpha: 0.1, gamma: 0.5, epsilon: 0.1}
cases:
  - {label: table, features: tabular}
  - label: shared weight
    features:
      name: matrix
      action_rows:
        - [[1, 0, 0], [0, 1, 0]]
        - [[0, 0, 1], [0, 0, 1]]
        - [[0, 0, 1], [0, 0, 1]]
runs: 1
steps: 20000
record_every: 100
