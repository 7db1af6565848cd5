description: >-
  Which n is best for TD with twenty groups of states? This is Figure 9.2 (right) of Sutton & Barto.
  Look for the lowest error at n = 4, as with a table on the short walk.
env: {name: random_walk, states: 1000, jump: 100}
features: {name: aggregation, groups: 20}
agent:
  name: td
  alpha: [0.02, 0.07, 0.14, 0.25, 0.41, 0.6, 0.82, 1]
  n: [1, 2, 4, 8, 16, 64]
runs: 100
episodes: 10
metric: rms
