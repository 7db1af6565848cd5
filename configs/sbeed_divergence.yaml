description: >
  SBEED settles where fitted Q-iteration diverges. The second state's feature is twice the first's,
  so a least-squares fit to the value of going on overshoots, and each iteration multiplies the
  error. The data is what the uniform policy sees in its first two steps.
env:
  name: mdp
  start: [1, 0]
  transitions:
    - [0, 0, 1, 1, 0]
    - [0, 1, end, 1, 0.5]
    - [1, 0, 1, 0.9, 0]
    - [1, 0, end, 0.1, 1]
    - [1, 1, 1, 1, 0]
max_episode_steps: 2
data: {episodes: 300}
features: {name: matrix, rows: [[1], [2]]}
agent:
  name: [fqi, sbeed]
  gamma: 0.99
  alpha: 0.05
  temperature: 0.01
  updates: 50
iterations: 25
metric: rms
runs: 10
