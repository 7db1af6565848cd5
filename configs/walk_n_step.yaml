description: >-
  How many steps should TD look ahead on the 19-state random walk? This is Figure 7.2 of Sutton &
  Barto. Look for n = 4 beating both one step and long returns.
env: {name: random_walk, states: 19}
features: tabular
agent:
  name: td
  alpha: [0.02, 0.07, 0.135, 0.25, 0.37, 0.6, 0.82, 1]
  n: [1, 2, 4, 8, 16, 64]
runs: 100
episodes: 10
metric: rms
