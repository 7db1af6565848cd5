description: >-
  Which lambda is best for TD on the 19-state random walk? This is the TD(lambda) panel of Figure
  12.6 of Sutton & Barto. Look for the lowest error near lambda 0.8, and for long traces needing
  small step sizes.
env: {name: random_walk, states: 19}
features: tabular
agent: {name: td, trace: accumulating}
cases:  # beyond these step sizes the error leaves the figure
  - agent: {lambda: [0, 0.4], alpha: [0.05, 0.2, 0.4, 0.6, 0.8, 0.9]}
  - agent: {lambda: 0.8, alpha: [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]}
  - agent: {lambda: 0.9, alpha: [0.05, 0.1, 0.2, 0.3]}
  - agent: {lambda: 0.975, alpha: [0.02, 0.05, 0.1]}
runs: 100
episodes: 10
metric: rms
