description: >-
  Does divergence need approximation, bootstrapping and off-policy learning at once? This is the
  w-to-2w example of Sutton & Barto, Sections 11.2 and 11.3. Look for the error growing with all
  three, and falling to zero when any one is gone.
env:
  name: mdp
  start: [1, 0]
  transitions:  # in state 0, action 0 goes on and action 1 leaves; nothing pays
    - [0, 0, 1, 1, 0]
    - [0, 1, end, 1, 0]
    - [1, 0, end, 1, 0]
    - [1, 1, end, 1, 0]
features: {name: matrix, rows: [[1], [2]]}
agent:
  name: td
  alpha: 0.01
  init_weights: [1]
  policy: {table: [[1, 0], [1, 0]]}
  behavior: {table: [[0.1, 0.9], [1, 0]]}
cases:
  - {label: all three}
  - {label: no approximation, features: {name: tabular}, agent: {init_weights: [1, 2]}}
  - {label: no bootstrapping, agent: {name: mc}}
  - {label: on-policy, agent: {behavior: {table: [[1, 0], [1, 0]]}}}
runs: 30
steps: 5000
