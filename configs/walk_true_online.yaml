description: >-
  What do true online traces gain on the 19-state random walk? This is the left panel of Figure 12.8
  of Sutton & Barto. Look for a slightly lower error than in walk_lambda, and for no divergence at
  any of these step sizes.
env: {name: random_walk, states: 19}
features: tabular
agent:
  name: td
  alpha: [0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1]
  lambda: [0, 0.4, 0.8, 0.9, 0.975]
  trace: true_online
runs: 100
episodes: 10
metric: rms
