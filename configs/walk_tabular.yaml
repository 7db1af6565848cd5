description: >-
  With one weight for each state, do Monte Carlo and TD reach the true values? The task is the
  five-state walk of Sutton & Barto, Example 6.2. Look for both errors falling toward zero as the
  step size does.
env: {name: random_walk, states: 5}
features: tabular
agent:
  name: [mc, td]
  alpha: 0.2
  alpha_end: 5e-4
  schedule: inverse
runs: 30
episodes: 5000
