description: >-
  Where do the true values, their projection and TD's fixed point lie? This is after Figure 11.3 of
  Sutton & Barto: two features span a plane among the values of three states. Look for Monte Carlo
  ending at the projection, and TD at another point of the plane.
env:
  name: mdp
  start: [1, 0, 0]
  transitions:  # state, action, next state, probability, reward
    - [0, 0, 1, 1, 2]
    - [1, 0, 2, 1, -3]
    - [2, 0, 0, 0.5, 2]
    - [2, 0, end, 0.5, 2]
features: {name: matrix, rows: [[1, 0], [0.5, 0.5], [0, 1]]}
agent: {alpha: 0.005, gamma: 0.9}
cases:
  - {label: Monte Carlo, agent: {name: mc, visit: every}}
  - {label: TD(0), agent: td}
runs: 30
episodes: 2000
snapshots: {from: 20, to: 2000, num: 100}
